import pytest
from ollama._client import _parse_host

from playground.taps.variables import SDKS, sdks_in
from translators.errors import InputError

BY_VARIABLE = {sdk.variable: sdk for sdk in SDKS}
BEDROCK = BY_VARIABLE["AWS_ENDPOINT_URL_BEDROCK_RUNTIME"]


def test_with_nothing_set_each_sdk_has_its_usual_base_url():
    assert {sdk.variable: sdk.upstream({}) for sdk in sdks_in({})} == {
        "OPENAI_BASE_URL": "https://api.openai.com/v1",
        "ANTHROPIC_BASE_URL": "https://api.anthropic.com",
        "GOOGLE_GEMINI_BASE_URL": "https://generativelanguage.googleapis.com",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "https://bedrock-runtime.us-east-1.amazonaws.com",
        "OLLAMA_HOST": "http://localhost:11434",
        "CO_API_URL": "https://api.cohere.com",
        "CO_BASE_URL": "https://api.cohere.com",
        "GROQ_BASE_URL": "https://api.groq.com",
    }


def test_a_value_that_is_set_wins():
    environ = {"OPENAI_BASE_URL": " http://gateway:81/ai/v1/ ", "VLLM_BASE_URL": "http://gpu/v1", "CO_API_URL": ""}
    upstreams = {sdk.variable: sdk.upstream(environ) for sdk in sdks_in(environ)}
    assert [upstreams[name] for name in environ] == [
        "http://gateway:81/ai/v1",
        "http://gpu/v1",
        "https://api.cohere.com",
    ]


@pytest.mark.parametrize("value", ["0.0.0.0:11434", "gpu", ":9", "[::1]", "gpu/in/", "https://gpu:8/in", "http://gpu"])
def test_ollamas_host_is_read_as_its_sdk_reads_it(value):
    assert BY_VARIABLE["OLLAMA_HOST"].upstream({"OLLAMA_HOST": value}) == _parse_host(value).removesuffix(":80")


def test_bedrock_follows_the_region_and_the_general_endpoint(tmp_path):
    (tmp_path / "config").write_text("[default]\nregion = us-west-2\n[profile work]\nregion = ap-south-1\n")
    configured = {"AWS_CONFIG_FILE": f"{tmp_path}/config"}
    assert ".us-west-2." in BEDROCK.upstream(configured)
    assert ".ap-south-1." in BEDROCK.upstream(configured | {"AWS_PROFILE": "work"})
    assert BEDROCK.upstream({"AWS_REGION": "eu-west-3"}) == "https://bedrock-runtime.eu-west-3.amazonaws.com"
    assert BEDROCK.upstream({"AWS_REGION": "eu-west-3", "AWS_ENDPOINT_URL": "http://mock:4566"}) == "http://mock:4566"
    with pytest.raises(InputError, match="AWS region"):
        BEDROCK.upstream({"AWS_REGION": "example.com/"})


@pytest.mark.parametrize("value", ["gateway/v1", "ftp://gateway", "http://gateway:port", "http://["])
def test_a_value_that_is_no_url_names_its_variable(value):
    with pytest.raises(InputError, match="OPENAI_BASE_URL is not a URL"):
        BY_VARIABLE["OPENAI_BASE_URL"].upstream({"OPENAI_BASE_URL": value})


@pytest.mark.parametrize(
    ("upstream", "asked", "sent"),
    [
        ("https://api.anthropic.com", "/messages", "/v1/messages"),
        ("https://api.anthropic.com", "/v1/messages", "/v1/messages"),
        ("https://api.anthropic.com/v1", "/messages", "/messages"),
        ("http://gateway", "/messages", "/messages"),
    ],
)
def test_the_version_is_added_only_where_the_sdk_would_have_added_it(upstream, asked, sent):
    assert BY_VARIABLE["ANTHROPIC_BASE_URL"].path_after(upstream, asked) == sent
