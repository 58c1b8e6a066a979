"""Lists a server's tools and calls them. Nothing raises but cancellation, and the SDK is imported on first use."""

import asyncio
import sys
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from playground.mcp.masking import MASKED, credentials_of, mask_value, secrets_of
from playground.mcp.monitor import Call
from playground.mcp.values import Listing, Message, Outcome, Server
from translators.text import well_formed
from translators.values import JsonObject

if TYPE_CHECKING:
    from playground.mcp.peer import Peer

__all__ = ["Listing", "Message", "Outcome", "call_tool", "close_all", "list_tools"]

_POOL = "playground.mcp.pool"


async def list_tools(server: Server, *, afresh: bool = False) -> Listing:
    """With `afresh`, a program that no call is using is started again first, so that edits to its code show."""
    if server.problem:
        return Listing(failure=server.problem)
    await _load_sdk()
    from playground.mcp import asking, pool

    call = Call([])
    answer, peer = await pool.ask(server, asking.list_pages, call, afresh=afresh)
    # No message is shown, so only what is masked in the definitions counts.
    call.notes = [note for note in call.notes if note != MASKED]
    tools = await _masked(answer["tools"], credentials_of(server), call) if answer else ()
    version = (peer.session and peer.session.protocol_version) or ""
    return Listing(tools=tools, protocol_version=version, **_report(call, peer))


async def call_tool(server: Server, name: str, arguments: JsonObject, log: list[Message] | None = None) -> Outcome:
    """Messages are appended to `log` as they pass. Cancelling this tells the server to stop."""
    if server.problem:
        return Outcome(failure=server.problem)
    await _load_sdk()
    from playground.mcp import asking, pool

    call = Call([] if log is None else log)
    answer, peer = await pool.ask(server, partial(asking.run_tool, name, arguments), call, afresh=False)
    result = answer and await _masked(answer, secrets_of(server), call)
    return Outcome(result=result, messages=tuple(call.log), **_report(call, peer))


async def close_all() -> None:
    """End the programs and connections of this event loop."""
    if _POOL in sys.modules:
        await _load_sdk()
        await import_module(_POOL).close_all()


async def _load_sdk() -> None:
    """It takes most of a second, which streams must not wait for."""
    if not hasattr(sys.modules.get(_POOL), "close_all"):
        await asyncio.to_thread(import_module, _POOL)


async def _masked(value: Any, secrets: list[str], call: Call) -> Any:
    masked = await asyncio.to_thread(mask_value, value, secrets)
    if masked is not value:
        call.note(MASKED)
    return masked


def _report(call: Call, peer: "Peer") -> dict[str, Any]:
    monitor = peer.monitor
    return {
        "elapsed_ms": call.elapsed_ms,
        "failure": monitor.mask(well_formed(call.failure)),
        "stderr": monitor.stderr,
        "notes": (*monitor.notes, *map(monitor.mask, call.notes)),
    }
