"""The client against servers that we did not write, in both protocol eras and over both transports."""

import asyncio
import json

import pytest

from playground.mcp.client import Outcome, call_tool, list_tools
from tests.support.mcp import MODERN, TIME, at_url, everything, program, serving
from tests.support.services import free_port

pytestmark = pytest.mark.usefixtures("closing")


@pytest.fixture(params=["stdio", "http"])
def old(request):
    return program(*everything()) if request.param == "stdio" else at_url(request.getfixturevalue("everything_url"))


@pytest.fixture(params=["stdio", "http"])
def modern(request):
    return program(*MODERN) if request.param == "stdio" else at_url(request.getfixturevalue("modern_url"))


def methods(messages):
    return [(each.direction, json.loads(each.text).get("method")) for each in messages]


async def test_the_time_server_lists_and_runs_its_tools():
    server = program(*TIME)
    listing = await list_tools(server)
    assert [tool["name"] for tool in listing.tools] == ["get_current_time", "convert_time"]
    arguments = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    outcome = await call_tool(server, "convert_time", arguments)
    assert (outcome.failure, outcome.notes) == ("", ())
    assert "T21:00:00+09:00" in outcome.result["content"][0]["text"]
    assert methods(outcome.messages) == [("sent", "tools/call"), ("received", None)]
    assert json.loads(outcome.messages[1].text)["result"] == outcome.result
    assert Outcome.model_validate_json(outcome.model_dump_json()) == outcome


async def test_a_handshake_era_server_gives_tools_images_and_each_call_its_own_progress(old):
    listing = await list_tools(old)
    assert (listing.failure, listing.protocol_version) == ("", "2025-11-25")
    assert "outputSchema" in next(tool for tool in listing.tools if tool["name"] == "get-structured-content")
    image = await call_tool(old, "get-tiny-image", {})
    assert "image" in [part["type"] for part in image.result["content"]]
    calls = [call_tool(old, "trigger-long-running-operation", {"duration": 0.2, "steps": steps}) for steps in (2, 3)]
    counts = [
        methods(each.messages).count(("received", "notifications/progress")) for each in await asyncio.gather(*calls)
    ]
    assert counts == [2, 3]


async def test_a_stateless_server_runs_tools_that_were_never_listed(modern):
    assert (await call_tool(modern, "locate", {"region": "eu"})).result["structuredContent"] == {"result": "eu"}
    wrong = await call_tool(modern, "add", {"a": "one"})
    assert (wrong.failure, wrong.result["isError"]) == ("", True)
    assert (await list_tools(modern)).protocol_version == "2026-07-28"


async def test_cancelling_stops_the_tool_and_keeps_the_log(modern):
    log = []
    task = asyncio.create_task(call_tool(modern, "slow", {}, log))
    async with asyncio.timeout(60):
        while len(log) < 2:
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        while (await call_tool(modern, "count_stopped", {})).result["structuredContent"] != {"result": 1}:
            await asyncio.sleep(0.01)
    told = [("sent", "notifications/cancelled")] if modern.is_program else []
    assert methods(log) == [("sent", "tools/call"), ("received", "notifications/progress"), *told]


async def test_a_restarted_http_server_gets_a_new_session():
    port = free_port()
    for _ in range(2):
        with serving(everything("streamableHttp"), port) as url:
            outcome = await call_tool(at_url(url), "get-sum", {"a": 1, "b": 2})
            assert (outcome.failure, outcome.result["content"][0]["text"]) == ("", "The sum of 1 and 2 is 3.")
    assert "Could not connect" in (await call_tool(at_url(url), "get-sum", {"a": 1, "b": 2})).failure


async def test_a_wrong_path_is_explained(everything_url):
    assert "HTTP 404. Check the address" in (await list_tools(at_url(everything_url + "x"))).failure
