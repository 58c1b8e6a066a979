"""HTTP servers that misbehave, played on loopback."""

import gzip
import itertools
import json

import pytest

from playground.mcp.client import call_tool, list_tools
from tests.support.mcp import at_url
from tests.support.provider import RESET, Script

pytestmark = pytest.mark.usefixtures("closing")
JSON = {"content-type": "application/json"}
TOKEN = "tok-4f9a1c77e2b05d36"


def speaking(on_call):
    """A handshake-era server with no sessions. `on_call(request, reply)` gives the script for a call."""

    def script(request):
        message = json.loads(request.body)

        def reply(**fields):
            return json.dumps({"jsonrpc": "2.0", "id": message["id"], **fields}).encode()

        if "id" not in message:
            return Script(status=202)
        if message["method"] == "initialize":
            about = {"protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}}
            return Script([reply(result=about)], headers=JSON)
        return on_call(request, reply) if message["method"] == "tools/call" else Script(status=400)

    return script


async def test_headers_are_sent_and_masked_where_they_are_echoed(provider):
    def echo(request, reply):
        body = reply(result={"content": [{"type": "text", "text": request.headers["authorization"]}]})
        return Script([gzip.compress(body)], headers=JSON | {"content-encoding": "gzip"})

    provider.scripts.append(speaking(echo))
    outcome = await call_tool(at_url(provider.url, authorization=f"Bearer {TOKEN}"), "echo", {})
    assert outcome.result["content"][0]["text"] == "Bearer " + "*" * len(TOKEN)
    assert len(outcome.messages) == 2
    assert TOKEN not in outcome.model_dump_json()


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        (lambda: Script(itertools.repeat(b"x" * 100_000), headers=JSON), "more than the limit of 10 MB"),
        (lambda: Script(itertools.repeat(b"data: " + b"x" * 100_000 + b"\n")), "more than the limit of 10 MB"),
        (lambda: Script(itertools.repeat(b"event: x\ndata: " + b"x" * 100_000 + b"\n\n")), "more than the limit"),
        (lambda: Script(itertools.repeat(b": " + b"x" * 100_000 + b"\n\n")), "more than the limit"),
        (lambda: Script([b"{", RESET], headers=JSON), "broke"),
        (lambda: Script([b": working\n\n", RESET]), "closed the connection before it answered"),
        (lambda: Script([b'{"a": 1}'], headers=JSON), "not a JSON-RPC message"),
        (lambda: Script([b"Bad gateway"], status=502), "answered HTTP 502."),
        (lambda: Script([b"<html>"], headers={"content-type": "text/html"}), "neither JSON nor an event stream"),
    ],
)
async def test_a_bad_answer_gets_a_plain_message_and_the_call_is_not_repeated(provider, script, failure):
    provider.scripts.append(speaking(lambda request, reply: script()))
    outcome = await call_tool(at_url(provider.url), "echo", {})
    assert (failure in outcome.failure, outcome.result) == (True, None), outcome.failure
    assert sum(b'"tools/call"' in request.body for request in provider.received) == 1


async def test_a_refusal_on_a_kept_connection_is_not_taken_for_a_lost_session(provider):
    error = {"code": -32602, "message": "No."}
    provider.scripts.append(speaking(lambda request, reply: Script([reply(error=error)], 400, JSON)))
    for _ in range(2):
        assert (await call_tool(at_url(provider.url), "echo", {})).failure.endswith("HTTP 400. It said: No.")
    assert sum(b'"tools/call"' in request.body for request in provider.received) == 2


async def test_a_wish_for_oauth_is_named_and_not_followed(provider):
    challenge = f'Bearer resource_metadata="{provider.url}/.well-known/oauth-protected-resource"'
    provider.answer(status=401, headers={"www-authenticate": challenge})
    assert "wants an OAuth sign-in, which Toolwire does not do" in (await list_tools(at_url(provider.url))).failure
    assert len(provider.received) == 1


async def test_a_redirect_to_another_host_is_not_followed(provider):
    provider.answer(status=307, headers={"location": provider.url.replace("127.0.0.1", "localhost") + "/elsewhere"})
    assert "a redirect that is not followed" in (await list_tools(at_url(provider.url, key=TOKEN))).failure
    assert not [request for request in provider.received if "elsewhere" in request.path]


async def test_team_mode_guards_the_address(provider, settings):
    settings.TEAM_MODE, settings.ALLOWED_PRIVATE = True, []
    assert "TOOLWIRE_ALLOW_PRIVATE" in (await list_tools(at_url(provider.url))).failure
    assert provider.received == []
