"""The open connections, and one question's way through them: time limit, second tries, and what went wrong."""

import asyncio
from collections.abc import Awaitable, Callable

from django.conf import settings
from mcp.client.session import ClientSession

from playground.mcp.asking import Unusable
from playground.mcp.monitor import Call
from playground.mcp.peer import Peer, explain
from playground.mcp.values import Server
from translators.values import JsonObject

Question = Callable[[Peer, ClientSession, Call], Awaitable[JsonObject]]

_peers: list[Peer] = []


async def ask(server: Server, question: Question, call: Call, *, afresh: bool) -> tuple[JsonObject | None, Peer]:
    """With no answer, `call.failure` says why."""
    peer = _find(server)
    if peer and afresh and not peer.monitor.calls:
        peer.close()
        # A program may hold a port or a lock that its successor needs.
        await asyncio.wait([peer.task])
        peer = _find(server)
    was_open = peer is not None
    peer = peer or _open(server)
    answer = await _ask_once(peer, question, call)
    # Older servers die of the question about their protocol era, before anything was asked of them.
    died_unasked = peer.session is None and peer.asks_era and peer.monitor.has_died
    # A restarted server refuses the old session without running anything.
    was_forgotten = was_open and call.is_forgotten
    if answer is None and (died_unasked or was_forgotten):
        peer.close()
        call.failure, call.refusal = "", ""
        call.request_ids.clear()
        peer = _find(server) or _open(server, asks_era=not died_unasked)
        answer = await _ask_once(peer, question, call)
    return answer, peer


async def close_all() -> None:
    ours = _on_this_loop()
    for peer in ours:
        peer.close()
    await asyncio.gather(*(peer.task for peer in ours), return_exceptions=True)


async def _ask_once(peer: Peer, question: Question, call: Call) -> JsonObject | None:
    with peer.carrying(call):
        if (session := await peer.opened()) is None:
            call.fail(peer.monitor.ended.result())
            return None
        try:
            async with asyncio.timeout(settings.MCP_TIMEOUT_S) as call.deadline:
                answer = await question(peer, session, call)
            return None if call.failure else answer
        except TimeoutError:
            failure = f"The server did not answer within {settings.MCP_TIMEOUT_S:g} s. TOOLWIRE_MCP_TIMEOUT sets that."
        except Unusable as error:
            failure = str(error)
        except Exception as error:
            failure = explain(error, call)
        finally:
            call.deadline = None
    call.fail(failure)
    return None


def _on_this_loop() -> list[Peer]:
    return [peer for peer in _peers if peer.task.get_loop() is asyncio.get_running_loop()]


def _find(server: Server) -> Peer | None:
    """A server whose headers were edited is no longer equal, and gets a new connection."""
    return next((each for each in _on_this_loop() if each.server == server and each.is_usable), None)


def _open(server: Server, *, asks_era: bool = True) -> Peer:
    peer = Peer(server, asks_era=asks_era)
    _peers.append(peer)
    peer.task.add_done_callback(lambda _: _peers.remove(peer))
    return peer
