"""The two things that are asked of a server. Results are taken as they came, also those that the SDK refuses."""

from contextlib import suppress

from mcp import types
from mcp.client.session import ClientSession
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from playground.mcp.monitor import Call
from playground.mcp.peer import Peer, first_fault
from translators.limits import MAX_NESTING, MAX_TOOLS, nests_too_deep
from translators.values import JsonObject


class Unusable(Exception):
    """The server answered, but not with what was asked for."""


async def list_pages(peer: Peer, session: ClientSession, call: Call) -> JsonObject:
    tools: list[JsonObject] = []
    cursors: list[str | None] = [None]
    while True:
        try:
            await session.list_tools(params=types.PaginatedRequestParams(cursor=cursors[-1]))
        except ValidationError as error:
            call.note(f"Clients on the official SDK refuse this list: {first_fault(error)}.")
        page = call.result or {}
        if not isinstance(listed := page.get("tools"), list):
            raise Unusable("The server's answer to tools/list has no list of `tools`.")
        tools += (tool for tool in listed if isinstance(tool, dict))
        if len(tools) > MAX_TOOLS:
            raise Unusable(f"The server lists more than the limit of {MAX_TOOLS:,} tools.")
        if (cursor := page.get("nextCursor")) in (None, ""):
            peer.has_listed = True
            return _checked({"tools": tools})
        if not isinstance(cursor, str):
            raise Unusable("The server's `nextCursor` is not a string.")
        if cursor in cursors or len(cursors) > MAX_TOOLS:
            raise Unusable("The server's list never ends: `nextCursor` keeps naming another page, or the same one.")
        cursors.append(cursor)


async def run_tool(name: str, arguments: JsonObject, peer: Peer, session: ClientSession, call: Call) -> JsonObject:
    if peer.is_stateless_http and not peer.has_listed:
        # A schema may ask for arguments to be repeated in headers, which the SDK learns from a listing.
        with peer.carrying(listing := Call([])), suppress(MCPError, Unusable):
            await list_pages(peer, session, listing)
    try:
        await session.call_tool(name, arguments, progress_callback=_ignore, allow_input_required=True)
    except ValidationError as error:
        if call.result is None:
            raise
        call.note(f"Clients on the official SDK refuse this result: {first_fault(error)}.")
    result = call.result or {}
    if result.get("resultType") == "input_required":
        raise Unusable("The tool asks its client for more input, which Toolwire cannot give.")
    return _checked(result)


def _checked(result: JsonObject) -> JsonObject:
    if nests_too_deep(result):
        raise Unusable(f"The server's answer nests past the limit of {MAX_NESTING} levels.")
    return result


async def _ignore(progress: float, total: float | None, message: str | None) -> None:
    """Giving a callback is what asks for progress. The notifications are logged as they pass."""
