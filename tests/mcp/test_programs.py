"""Programs that misbehave."""

import asyncio
import json
import os
from pathlib import Path

import pytest

from playground.mcp.client import call_tool, close_all, list_tools
from playground.mcp.masking import MASKED
from tests.support.mcp import AWKWARD, is_running, program

pytestmark = pytest.mark.usefixtures("closing")
SERVER = program(*AWKWARD)


async def said(name, server=SERVER):
    return json.loads((await call_tool(server, name, {})).result["content"][0]["text"])


async def test_all_pages_come_as_written_even_those_that_the_sdk_refuses(tmp_path):
    tools = [{"inputSchema": {"type": "object"}, "name": f"t{number}", "x-own": None} for number in range(11)]
    tools[7] = {"name": "bad", "inputSchema": {"type": "array"}, "annotations": 5}
    (tmp_path / "tools").write_text(json.dumps(tools))
    listing = await list_tools(program(*AWKWARD, "--tools", str(tmp_path / "tools")))
    assert json.dumps(listing.tools) == json.dumps(tools)
    assert listing.notes[0].startswith("Clients on the official SDK refuse this list: at /tools/2/")


async def test_a_list_past_the_limit_is_refused(tmp_path):
    (tmp_path / "tools").write_text(json.dumps([{"name": "t"}] * 1001))
    assert "limit of 1,000 tools" in (await list_tools(program(*AWKWARD, "--tools", str(tmp_path / "tools")))).failure


@pytest.mark.parametrize(
    ("command", "failure", "stderr"),
    [
        (("/no/such/program",), "Cannot start program: there is no such program.", ""),
        ((__file__,), f"Cannot start {Path(__file__).name}: Permission denied.", ""),
        ((*AWKWARD, "broken"), "The program exited with code 1.", "ModuleNotFoundError: No module named 'weather'"),
        ((*AWKWARD, "circular"), "The server's list never ends", ""),
    ],
)
async def test_a_failed_listing_says_why(command, failure, stderr):
    listing = await list_tools(program(*command))
    assert (listing.failure[: len(failure)], listing.stderr, listing.tools) == (failure, stderr, ())


async def test_a_server_that_dies_of_the_question_about_its_era_is_still_reached():
    assert (await list_tools(program(*AWKWARD, "brittle"))).protocol_version == "2025-06-18"


async def test_hanging_ends_at_the_time_limit_and_the_server_is_told(settings):
    await list_tools(SERVER)
    settings.MCP_TIMEOUT_S = 0.2
    assert "did not answer the handshake within 0.2 s" in (await list_tools(program(*AWKWARD, "mute"))).failure
    outcome = await call_tool(SERVER, "slow", {})
    assert "did not answer within 0.2 s" in outcome.failure
    settings.MCP_TIMEOUT_S = 60
    assert await said("cancelled") == [json.loads(outcome.messages[0].text)["id"]]


async def test_one_program_serves_calls_at_once_and_is_started_again_after_dying():
    first, second, *met = await asyncio.gather(said("pid"), said("pid"), said("meet"), said("meet"))
    assert (first, met) == (second, [{}, {}])
    waiting, dying = await asyncio.gather(call_tool(SERVER, "slow", {}), call_tool(SERVER, "die", {}))
    assert (dying.failure, dying.stderr, dying.result) == ("The program exited with code 3.", "Out of cheese.", None)
    assert waiting.failure == dying.failure
    assert await said("pid") != first


async def test_a_death_is_seen_while_a_child_holds_the_pipes_and_the_child_goes_too():
    child = await said("child")
    assert (await call_tool(SERVER, "die", {})).failure == "The program exited with code 3."
    await close_all()
    assert not is_running(child)


async def test_a_stubborn_program_is_ended():
    pid = await said("pid", program(*AWKWARD, "stubborn"))
    await close_all()
    assert not is_running(pid)


async def test_noise_is_noted_and_does_no_harm():
    outcome = await call_tool(program(*AWKWARD, "noisy"), "babble", {"a": None})
    assert outcome.result["content"][0]["text"] == '{"a": null}'
    assert "3 lines that are not JSON-RPC on standard output, starting with 'Server listening'" in outcome.notes[0]


async def test_too_much_is_refused_and_the_next_call_works():
    assert (await call_tool(SERVER, "flood", {})).failure == "The server sent more than the limit of 10 MB."
    chatty = await call_tool(SERVER, "chatter", {"count": 1500})
    assert (len(chatty.messages), chatty.failure) == (1001, "")
    assert chatty.notes == ("Only the first 1,000 messages and the answer were kept.",)


async def test_wrong_answers_are_kept_or_explained():
    assert (await call_tool(SERVER, "nope", {})).failure == "The server answered with error -32602: Unknown tool: nope"
    assert (await call_tool(SERVER, "not_rpc", {})).failure.startswith("The answer is not JSON-RPC")
    malformed = await call_tool(SERVER, "malformed", {})
    assert (malformed.result, malformed.failure) == ({"content": "a string"}, "")
    assert "refuse this result" in malformed.notes[0]


async def test_arguments_that_json_cannot_hold_fail_that_call_alone():
    pid = await said("pid")
    assert (await call_tool(SERVER, "echo", {"half": "\ud800"})).failure
    assert await said("pid") == pid


async def test_the_environment_is_minimal_and_its_credentials_never_show(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-the-child")
    outcome = await call_tool(program(*AWKWARD, TOKEN='quite"secret-Value', TZ="America/New_York"), "environment", {})
    seen = outcome.result["structuredContent"]
    assert (seen["TOKEN"], seen["TZ"], seen["PATH"]) == ("*" * 18, "America/New_York", os.environ["PATH"])
    assert seen.keys() <= {"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LC_CTYPE", "TOKEN", "TZ"}
    assert "secret-Value" not in outcome.model_dump_json()
    assert outcome.notes == (MASKED,)
