import pytest

from tests.translators.requests.samples import call, codes, one_call
from translators.errors import InputError
from translators.model_lists import model_list_url
from translators.profiles import resolve_profile
from translators.providers import PROVIDERS, Provider, key_header, request_url
from translators.registry import DIALECTS
from translators.requests import encode_request
from translators.target import Target

LOCAL = "http://127.0.0.1:21500"
GOOGLE = "https://generativelanguage.googleapis.com"


def url_of(base, target):
    return request_url(base, encode_request(one_call(call("a1")), target).path, target)


@pytest.mark.parametrize(
    ("dialect", "provider", "expected"),
    [
        ("openai-responses", "openai", "https://api.openai.com/v1/responses"),
        ("anthropic", "anthropic", "https://api.anthropic.com/v1/messages"),
        ("anthropic", "openrouter", "https://openrouter.ai/api/v1/messages"),
        ("gemini", "google", f"{GOOGLE}/v1/models/a%3A0:streamGenerateContent?alt=sse"),
        ("gemini-interactions", "google", f"{GOOGLE}/v1/interactions"),
        ("openai-chat", "google", f"{GOOGLE}/v1beta/openai/chat/completions"),
        ("bedrock-converse", "bedrock", "https://bedrock-runtime.{region}.amazonaws.com/model/a%3A0/converse-stream"),
        ("cohere", "cohere", "https://api.cohere.com/v2/chat"),
        ("openai-chat", "deepseek", "https://api.deepseek.com/chat/completions"),
        ("ollama", "ollama", "http://localhost:11434/api/chat"),
        ("openai-chat", "ollama", "http://localhost:11434/v1/chat/completions"),
    ],
)
def test_the_usual_addresses(dialect, provider, expected):
    assert url_of(PROVIDERS[provider].base_url, Target(dialect, provider, "a:0")) == expected


@pytest.mark.parametrize("provider", ["llamacpp", "custom", "ollama"])
@pytest.mark.parametrize("typed", ["", "/", "/v1", "/v1/ ", "/v1/chat/completions", "/v1#top"])
def test_one_base_serves_every_dialect_however_it_is_typed(provider, typed):
    dialects = ("openai-chat", "openai-responses", "anthropic", "ollama")
    paths = [url_of(LOCAL + typed, Target(dialect, provider)).removeprefix(LOCAL) for dialect in dialects]
    assert paths == ["/v1/chat/completions", "/v1/responses", "/v1/messages", "/api/chat"]


@pytest.mark.parametrize(
    ("base", "target", "expected"),
    [
        (
            "/deployments/d?api-version=1",
            Target("openai-chat", "azure"),
            "/deployments/d/chat/completions?api-version=1",
        ),
        (
            "/v1beta?x=1&alt=json",
            Target("gemini", model="models/m"),
            "/v1beta/models/m:streamGenerateContent?x=1&alt=sse",
        ),
        ("/gateway/anthropic", Target("anthropic", "custom"), "/gateway/anthropic/v1/messages"),
        ("/v1", Target("openai-chat", "deepseek", strict=True), "/beta/chat/completions"),
        ("", Target("gemini", model="../x?y", stream=False), "/v1/models/..%2Fx%3Fy:generateContent"),
    ],
)
def test_unusual_bases(base, target, expected):
    assert url_of(LOCAL + base, target) == LOCAL + expected


@pytest.mark.parametrize(
    ("dialect", "provider", "expected"),
    [
        ("openai-chat", None, ("authorization", "Bearer ")),
        ("anthropic", None, ("x-api-key", "")),
        ("anthropic", "openrouter", ("authorization", "Bearer ")),
        ("gemini", "custom", ("x-goog-api-key", "")),
        ("openai-chat", "google", ("authorization", "Bearer ")),
        ("openai-responses", "azure", ("api-key", "")),
    ],
)
def test_key_headers(dialect, provider, expected):
    assert key_header(Target(dialect, provider)) == expected


def test_every_row_resolves_in_every_dialect():
    for provider in PROVIDERS.values():
        assert set(provider.dialects) <= set(DIALECTS)
        assert provider.key_variables or not provider.needs_key
        for dialect in DIALECTS:
            assert resolve_profile(Target(dialect, provider.id)).ignored_overrides == ()


@pytest.mark.parametrize(("target", "named"), [(Target("soap"), "openai-chat"), (Target("gemini", "acme"), "custom")])
def test_an_unknown_name_lists_the_known_ones(target, named):
    with pytest.raises(InputError, match=named):
        resolve_profile(target)


def test_a_new_compatible_provider_is_one_row(monkeypatch):
    traits = {"openai-chat": {"call_id_pattern": r"\w{9}", "max_tokens_field": "limits.output"}}
    row = Provider("quay", "Quay", ("openai-chat",), "https://quay.test/v3", ("QUAY_KEY",), traits=traits)
    monkeypatch.setitem(PROVIDERS, row.id, row)
    target = Target("openai-chat", "quay", "m", max_tokens=5)
    sent = encode_request(one_call(call("a1")), target)
    assert request_url(row.base_url, sent.path, target) == "https://quay.test/v3/chat/completions"
    assert model_list_url(row.base_url, target) == "https://quay.test/v3/models"
    assert key_header(target) == ("authorization", "Bearer ")
    assert sent.body["limits"] == {"output": 5}
    assert codes(sent.findings) == ["id-aliased"]
    assert "Quay" in sent.findings[0].message
