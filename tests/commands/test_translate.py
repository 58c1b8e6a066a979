import json

import pytest

from tests.commands.running import toolwire
from tests.simulator.exchanges import WEATHER, asking, respond
from translators.registry import DIALECTS
from translators.requests import encode_request
from translators.target import Target

MCP_LISTING = json.dumps({"tools": [{"name": "weather.get", "inputSchema": WEATHER.parameters}]}).encode()


def request_in(dialect, **settings):
    return encode_request(asking(), Target(dialect, model="m", max_tokens=99, **settings))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_request_is_printed_as_the_library_encodes_it(dialect):
    outcome = toolwire("translate", "-", "--to", dialect, "--model", "m", stdin=request_in("anthropic").content)
    assert (outcome.code, json.loads(outcome.out)) == (0, request_in(dialect).body)
    assert "Read as a request in anthropic." in outcome.err


def test_a_curl_command_keeps_its_model_and_loses_its_key():
    sent = request_in("gemini")
    command = (
        f"curl 'https://generativelanguage.googleapis.com/v1{sent.path}&key=hidden-123' -d '{sent.content.decode()}'"
    )
    outcome = toolwire("translate", "-", "--to", "gemini-interactions", "--json", stdin=command.encode())
    printed = json.loads(outcome.out)
    assert (printed["from"], printed["body"]["model"], printed["body"]["stream"]) == ("gemini", "m", True)
    assert printed["url"].startswith("https://generativelanguage.googleapis.com/v1/interactions")
    assert "hidden" not in outcome.out + outcome.err


def test_a_file_of_tools_gets_a_request_and_a_loss_report(tmp_path):
    path = tmp_path / "tools.json"
    path.write_bytes(MCP_LISTING.decode().encode("utf-16"))
    outcome = toolwire("translate", path, "--to", "anthropic", "--strict")
    (tool,) = json.loads(outcome.out)["tools"]
    assert (outcome.code, tool["strict"]) == (0, True)
    assert "keyword-described" in outcome.err
    assert "at weather.get, /properties/days/maximum" in outcome.err


def test_fields_that_only_the_source_has_are_named():
    source = request_in("openai-chat", extra_body={"logprobs": True}).content
    same, other = (toolwire("translate", "-", "--to", to, stdin=source) for to in ("openai-chat", "gemini"))
    assert json.loads(same.out) == json.loads(source)
    assert "logprobs" not in other.out
    assert "Left out, as only openai-chat has them: logprobs." in other.err


def test_from_and_provider_override_the_defaults():
    source = b'{"model": "m", "messages": [{"role": "user", "content": "Hi"}]}'
    flags = ["--from", "cohere", "--to", "openai-chat", "--provider", "groq", "--json"]
    printed = json.loads(toolwire("translate", "-", *flags, stdin=source).out)
    assert (printed["from"], printed["url"]) == ("cohere", "https://api.groq.com/openai/v1/chat/completions")


def test_an_error_finding_gives_exit_code_1():
    messages = [{"role": "user", "content": "Hi"}, {"role": "tool", "tool_call_id": "c\x1b[2J", "content": "ok"}]
    outcome = toolwire("translate", "-", "--to", "anthropic", stdin=json.dumps({"messages": messages}).encode())
    assert outcome.code == 1
    assert "orphan-result" in outcome.err
    assert "\x1b" not in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("stdin", "complaint"),
    [
        (b'{"messages": [\n}', "line 2, column 1"),
        (b"{}", "No tools were found"),
        (respond(asking(), Target("gemini", model="single-call")).content, "toolwire decode"),
    ],
    ids=["broken", "no tools", "response"],
)
def test_bad_input_gives_exit_code_2(stdin, complaint):
    outcome = toolwire("translate", "-", "--to", "gemini", stdin=stdin)
    assert (outcome.code, outcome.out) == (2, "")
    assert complaint in outcome.err


def test_a_captures_beta_header_is_kept():
    body = '{"model": "claude-sonnet-5-6", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}'
    command = f"curl https://api.anthropic.com/v1/messages -H 'anthropic-beta: some-feature' -d '{body}'"
    outcome = toolwire("translate", "-", "--to", "anthropic", "--json", stdin=command.encode())
    assert json.loads(outcome.out)["headers"]["anthropic-beta"] == "some-feature"
