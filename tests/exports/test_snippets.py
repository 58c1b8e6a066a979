"""Every snippet is run, against a simulator on a loopback socket."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product
from unittest import mock

import pytest

from playground.exports.request import NEUTRAL_KEY_VARIABLE
from playground.exports.snippets import SNIPPET_KINDS, write_snippet
from tests.exports.certificates import self_signed
from tests.simulator.exchanges import WEATHER, ask, asking, decode, loopback_simulator
from tests.support.dialects import WITH_SDK
from translators.errors import InputError
from translators.parts import ToolResult
from translators.pointers import resolve_pointer
from translators.providers import key_header, provider_of, request_url
from translators.registry import DIALECTS
from translators.requests import encode_request
from translators.specification import BEARER
from translators.target import Target
from translators.tool import Tool

HOSTILE = (
    'It\'s "quoted" \'\'\'""" $(touch ran) `touch ran` ${HOME} $HOME !! %s {x} \\ \\n @file */\n'
    "EOF\nnext\tline\r\x1b[0m\x00 é 東京 😀 \u2028\u202e"
)
KEY = "key-from-the-environment"
BIG = Tool(
    name="count",
    description=HOSTILE,
    parameters={"type": "object", "properties": {"n": {"type": "integer", "enum": [2**64 + 1]}}, "required": ["n"]},
)
PROGRAMS = {"curl": ("sh", "curl"), "typescript": ("node", "node")}
every_kind = pytest.mark.parametrize("kind", SNIPPET_KINDS)


@pytest.fixture(scope="module")
def server():
    with loopback_simulator() as running:
        yield running


@pytest.fixture(scope="module")
def tls_server(tmp_path_factory):
    """botocore sends a bearer key over HTTPS only."""
    context, certificate = self_signed(tmp_path_factory.mktemp("tls"))
    with loopback_simulator(context) as running:
        yield *running, {"AWS_CA_BUNDLE": str(certificate)}


@pytest.fixture
def run(server, tls_server, tmp_path, monkeypatch):
    """Write a snippet for a request, run it, and return the snippet with what the server received."""
    monkeypatch.chdir(tmp_path)

    def run_snippet(kind, sent, target, *, suffix="", headers=None, environment=None, may_fail=False):
        base_url, served, trust = tls_server if (kind, target.dialect) == ("sdk", "bedrock-converse") else (*server, {})
        url = request_url(base_url + suffix, sent.path, target)
        snippet = write_snippet(kind, url=url, headers=sent.headers | (headers or {}), body=sent.content, target=target)
        if environment is None:
            environment = {next(iter(provider_of(target).key_variables), NEUTRAL_KEY_VARIABLE): KEY}
        served.clear()
        try:
            execute(kind, snippet, tmp_path, environment | trust)
        except Exception:
            # SDKs raise on the 404 for an unknown model, after the request has arrived.
            if not (may_fail and served):
                raise
        assert not (tmp_path / "ran").exists()
        assert KEY not in snippet
        assert len(served) == 1
        return snippet, served[0]

    return run_snippet


def execute(kind, snippet, folder, variables):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "AWS_EC2_METADATA_DISABLED": "true", **variables}
    if kind == "sdk":
        # In this process, since importing an SDK takes longer than all the rest.
        with mock.patch.dict(os.environ, environment, clear=True):
            exec(snippet, {})
        return
    program, needed = PROGRAMS.get(kind, (sys.executable, sys.executable))
    if not shutil.which(needed):
        pytest.skip(f"the {kind} snippet needs {needed}, which is not installed")
    script = folder / ("request.mjs" if kind == "typescript" else "request")
    script.write_bytes(snippet.encode())
    result = subprocess.run([program, script], env=environment, capture_output=True, timeout=60)
    assert (result.returncode, bool(result.stdout)) == (0, True), result.stderr


def second_turn(target):
    conversation = asking(f"Weather in Paris? {HOSTILE}", [WEATHER, BIG], system=HOSTILE)
    reply = ask(conversation, target)
    return encode_request(
        conversation.after(reply, [ToolResult(call_id=reply.tool_calls[0].id, content=HOSTILE)]), target
    )


def as_the_snippet_admits(body, snippet):
    """Apply to a body the changes that the snippet's comments own up to."""
    body = json.loads(json.dumps(body))
    for pointer in re.findall(r"^#   (/.*)", snippet, re.MULTILINE):
        parent, _, key = pointer.rpartition("/")
        del resolve_pointer(body, parent)[key]
    if "adds an empty /generationConfig" in snippet:
        body["generationConfig"] = {}
    if "adds /stream" in snippet:
        body["stream"] = False
    if "leaves out empty message fields" in snippet:
        body["messages"] = [{key: value for key, value in each.items() if value} for each in body["messages"]]
    return body


@pytest.mark.parametrize(
    ("kind", "dialect", "stream"),
    [
        *product(["curl"], DIALECTS, [True]),
        *product(["httpx", "typescript"], ["openai-chat", "anthropic", "gemini", "bedrock-converse"], [True]),
        *product(["sdk"], WITH_SDK, [True, False]),
    ],
)
def test_the_server_receives_what_the_lane_sent(run, kind, dialect, stream):
    target = Target(dialect, model="reasoning", stream=stream, max_tokens=30_000, extra_body={"new field": [1.5, None]})
    sent = second_turn(target)
    snippet, received = run(kind, sent, target, headers={"X-Title": "It's $(touch ran)"})
    assert json.loads(received.body) == as_the_snippet_admits(sent.body, snippet)
    assert received.response.status_code == 200
    assert received.path.endswith(sent.path)
    header, prefix = BEARER if "as a bearer token" in snippet else key_header(target)
    assert received.headers[header] == prefix + KEY
    assert received.headers["x-title"] == "It's $(touch ran)"
    assert all(received.headers[name] == value for name, value in sent.headers.items())
    if kind in ("curl", "typescript"):
        assert received.body == sent.content


@pytest.mark.parametrize("dialect", ["openai-chat", "openai-responses", "anthropic", "gemini-interactions", "cohere"])
def test_these_sdks_lose_nothing(dialect):
    target = Target(dialect, model="reasoning", extra_body={"extra": 1})
    sent = second_turn(target)
    url = request_url("https://example.com", sent.path, target)
    assert "cannot send" not in write_snippet("sdk", url=url, headers=sent.headers, body=sent.content, target=target)


@every_kind
@pytest.mark.parametrize("dialect", ["openai-chat", "gemini", "bedrock-converse"])
def test_hostile_models_and_addresses_stay_text(run, kind, dialect):
    target = Target(dialect, model="a'b\"$(touch ran)`touch ran`${x}\n{1,2} é")
    sent = encode_request(asking(HOSTILE), target)
    snippet, received = run(kind, sent, target, suffix="/it's/$(touch${IFS}ran)/[1-2]/v1", may_fail=True)
    assert json.loads(received.body) == as_the_snippet_admits(sent.body, snippet)
    assert received.path.endswith(sent.path)
    assert target.model in decode(received.response.content, target, status=404).error.message


@every_kind
def test_credentials_become_variables(run, kind):
    target = Target("openai-chat", provider="azure", model="single-call")
    headers = {"api-key": "typed-secret", "Helicone-Auth": "Bearer typed-secret"}
    environment = {"AZURE_OPENAI_API_KEY": KEY, "HEADER_HELICONE_AUTH": "Bearer other"}
    suffix = "/v1?api-version=1&key=typed-secret"
    sent = encode_request(asking(), target)
    snippet, received = run(kind, sent, target, suffix=suffix, headers=headers, environment=environment)
    assert "typed-secret" not in snippet
    assert (received.headers["api-key"], received.headers["helicone-auth"]) == (KEY, "Bearer other")
    assert received.path == "/v1/chat/completions?api-version=1"


@every_kind
def test_a_custom_host_needs_no_key_and_gets_no_vendors_key(run, kind):
    target = Target("openai-chat", provider="custom", model="single-call")
    _, received = run(kind, encode_request(asking(), target), target, environment={"OPENAI_API_KEY": KEY})
    assert received.headers.get("authorization") in (None, "Bearer unused")


@every_kind
def test_a_body_longer_than_a_command_line_is_sent(run, kind):
    target = Target("openai-chat", model="single-call")
    sent = encode_request(asking(HOSTILE * 2_000), target)
    assert json.loads(run(kind, sent, target)[1].body) == sent.body


@pytest.mark.parametrize("kind", ["curl", "httpx", "typescript"])
@pytest.mark.parametrize("extra", [{"b": 1, "2": 2}, {"__proto__": {"a": 1}}, {"half": "\ud83d"}])
def test_values_that_a_language_would_change_are_kept(run, kind, extra):
    target = Target("openai-chat", model="single-call")
    sent = encode_request(asking(), target)
    body = sent.body | {"metadata": extra}
    _, received = run(kind, replace(sent, content=json.dumps(body).encode()), target)
    assert list(json.loads(received.body)["metadata"].items()) == list(extra.items())


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"kind": "perl"}, "no snippet kind"),
        ({"url": "--config=x"}, "starting with http"),
        ({"url": "https://example.com/\nx"}, "starting with http"),
        ({"url": "https://example.com/other"}, "cannot send to the path /other"),
        ({"headers": {"x-a": "1\r\nx-b: 2"}}, "header 'x-a'"),
        ({"body": b'{\n"a":'}, "line 2"),
        ({"body": b"[]"}, "not a JSON object"),
    ],
)
def test_what_cannot_be_written_is_refused(change, complaint):
    request = {"kind": "sdk", "url": "https://example.com/v1/responses", "headers": {}, "body": b"{}"}
    with pytest.raises(InputError, match=complaint):
        write_snippet(**request | change, target=Target("openai-responses"))


@every_kind
@pytest.mark.parametrize(
    ("provider", "base_url", "is_usual"),
    [
        ("openai", "https://api.openai.com/v1", True),
        ("openai", "https://API.openai.com/v1", True),
        ("openai", "http://localhost:4000/v1", True),
        ("openai", "https://simulator.invalid/v1", True),
        ("bedrock", "https://bedrock-runtime.us-gov-west-1.amazonaws.com", True),
        ("openai", "https://elsewhere.example/v1", False),
        ("openai", "http://api.openai.com/v1", False),
        ("openai", "https://api.openai.com.elsewhere.example/v1", False),
        ("openai", "https://api.openai.com@elsewhere.example/v1", False),
        ("openai", "https://localhost.elsewhere.example/v1", False),
        ("openai", "https://api.x.ai/v1", False),
        ("azure", "https://anyones.openai.azure.com/openai/v1", False),
        ("bedrock", "https://bedrock-runtime.s3.amazonaws.com", False),
    ],
)
def test_the_usual_key_is_read_only_for_an_address_that_no_stranger_holds(kind, provider, base_url, is_usual):
    """These snippets are only written, never run."""
    target = Target("openai-chat", provider)
    snippet = write_snippet(kind, url=f"{base_url}/chat/completions", headers={}, body=b"{}", target=target)
    named = (provider_of(target).key_variables[0] in snippet, "KEY_FOR_THIS_HOST" in snippet)
    assert named == (is_usual, not is_usual)


def test_a_request_that_signed_in_with_another_header_gets_no_empty_key():
    url, headers = "https://vertex.example/v1/models/m:generateContent", {"authorization": "[hidden]"}
    snippet = write_snippet("curl", url=url, headers=headers, body=b"{}", target=Target("gemini"))
    assert '-H "authorization: $HEADER_AUTHORIZATION"' in snippet
    assert "${KEY_FOR_THIS_HOST:+" in snippet


def test_a_dialect_with_no_sdk_points_to_the_other_snippets(monkeypatch):
    monkeypatch.setattr("translators.registry.find_spec", lambda module: None)
    with pytest.raises(InputError, match="Cohere Chat v2 has no official SDK"):
        write_snippet("sdk", url="https://host.test/v2/chat", headers={}, body=b"{}", target=Target("cohere"))
