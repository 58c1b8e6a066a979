import pytest

from translators.redaction import is_secret_header, redact_url
from translators.redaction.names import is_credential_header

KEY = "made0up0key0for0tests"


def test_credential_headers():
    assert all(map(is_credential_header, ["Authorization", "X-Api-Key", "api-key", "Cookie", "x-amz-security-token"]))
    assert not any(map(is_credential_header, ["content-type", "anthropic-version", "x-ratelimit-remaining-tokens"]))


@pytest.mark.parametrize(
    ("url", "stripped"),
    [
        ("https://a.example/m:generate?api-version=2024-10-21", "https://a.example/m:generate?api-version=2024-10-21"),
        ("https://me:p@ss@a.example/?%6Bey=1&sig=2", "https://a.example/"),
        (f"https://a.example/s/{KEY}{KEY}/mcp?x={KEY}{KEY}", "https://a.example/s/REMOVED/mcp"),
        ("http://[oops", "http://[oops"),
    ],
)
def test_redact_url(url, stripped):
    assert redact_url(url) == stripped


@pytest.mark.parametrize("name", ["x-bf-vk", "x-portkey-config", "helicone-auth", "x-nobody-has-heard-of-this"])
def test_a_gateways_own_header_is_secret_whatever_its_name(name):
    assert is_secret_header(name, "team-blue-7")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Content-Type", "application/json"),
        ("anthropic-beta", "interleaved-thinking-2025-05-14"),
        ("x-stainless-runtime-version", "3.11.7 final"),
        ("x-retries", "3"),
    ],
)
def test_an_ordinary_header_is_not_secret(name, value):
    assert not is_secret_header(name, value)
