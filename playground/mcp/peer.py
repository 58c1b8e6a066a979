"""One live connection to a server, through the SDK. A task of its own holds it open, so that calls can share it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import Context
from importlib.metadata import version
from typing import Any, Self

from django.conf import settings
from mcp import Client, types
from mcp.client.session import ClientSession
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from playground.connections.failures import root_cause
from playground.mcp.monitor import Call, Monitor, current_call
from playground.mcp.programs import ProgramEnded, run_program
from playground.mcp.remote import reach_url
from playground.mcp.values import Server

MAX_START_S = 60
# A program is kept for as long as Toolwire runs.
IDLE_HTTP_S = 600
CLOSING_S = 5
_WORDS_CHARACTERS = 1_000

# The SDK logs what servers send, with tracebacks. Each such fault is reported to the user instead.
for _name in ("mcp", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Peer:
    def __init__(self, server: Server, *, asks_era: bool = True) -> None:
        self.server, self.monitor, self.asks_era = server, Monitor(server), asks_era
        self.session: ClientSession | None = None
        self.has_listed = False
        self._opened = asyncio.Event()
        self._idle: asyncio.TimerHandle | None = None
        # A fresh context, because the connection outlives the call that asked for it.
        self.task = asyncio.create_task(self._hold(), context=Context())

    @property
    def is_usable(self) -> bool:
        return not self.monitor.ended.done()

    @property
    def is_stateless_http(self) -> bool:
        return not self.server.is_program and self.session is not None and self.session.discover_result is not None

    async def opened(self) -> ClientSession | None:
        """None if it could not be opened. The calls that wait for it have then been told why."""
        await self._opened.wait()
        return self.session if self.is_usable else None

    @contextmanager
    def carrying(self, call: Call) -> Iterator[None]:
        self.monitor.calls.append(call)
        token = current_call.set(call)
        if self._idle:
            self._idle.cancel()
        try:
            yield
        finally:
            current_call.reset(token)
            self.monitor.calls.remove(call)
            if not self.server.is_program and not self.monitor.calls:
                self._idle = asyncio.get_running_loop().call_later(IDLE_HTTP_S, self.close)

    def close(self) -> None:
        self.monitor.end("Toolwire closed its connection to the server.")

    async def _hold(self) -> None:
        handshake = Call([])
        try:
            async with asyncio.timeout(None) as closing, AsyncExitStack() as stack:
                self.monitor.ended.add_done_callback(lambda _: _hurry(closing))
                # Entered apart from the client, so that a failed start is reported before the program is cleared away.
                transport = (run_program if self.server.is_program else reach_url)(self.server, self.monitor)
                streams = await stack.enter_async_context(transport)
                await self._shake_hands(stack, streams, handshake)
                self._opened.set()
                await asyncio.shield(self.monitor.ended)
        except ProgramEnded as error:
            self.monitor.end(str(error))
        except Exception as error:
            self.monitor.end(explain(error, handshake))
        finally:
            self.close()
            self._opened.set()

    async def _shake_hands(self, stack: AsyncExitStack, streams: tuple[Any, Any], handshake: Call) -> None:
        client = Client(
            self._logged(*streams),
            client_info=types.Implementation(name="toolwire", version=version("toolwire")),
            mode="auto" if self.asks_era else "legacy",
            log_level="debug",
            validate_tool_results=False,
            middleware=[_keep_result],
            cache=None,
        )
        limit_s = min(MAX_START_S, settings.MCP_TIMEOUT_S)
        with self.carrying(handshake):
            try:
                async with asyncio.timeout(limit_s) as handshake.deadline:
                    self.session = (await stack.enter_async_context(client)).session
            except TimeoutError:
                self.monitor.end(handshake.failure or f"The server did not answer the handshake within {limit_s:g} s.")
            except Exception as error:
                handshake.deadline = None
                self.monitor.end(handshake.failure or f"The handshake failed. {explain(error, handshake)}")
            finally:
                handshake.deadline = None

    @asynccontextmanager
    async def _logged(self, incoming: Any, outgoing: Any) -> AsyncIterator[tuple[Any, Any]]:
        yield incoming, _LoggedWriter(outgoing, self)


class _LoggedWriter:
    def __init__(self, stream: Any, peer: Peer) -> None:
        self._stream, self._peer = stream, peer

    async def send(self, item: SessionMessage) -> None:
        message = item.message
        is_request = isinstance(message, types.JSONRPCRequest)
        # There, the SDK cancels by closing the request's stream, and sends no notification.
        if is_request or not self._peer.is_stateless_http:
            text = message.model_dump_json(by_alias=True, exclude_unset=True)
            self._peer.monitor.sent(text, getattr(message, "id", None) if is_request else None)
        await self._stream.send(item)

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


async def _keep_result(message: Any, call_next: Any) -> Any:
    result = await call_next(message)
    if (call := current_call.get()) and not message.is_notification:
        call.result = result
    return result


def _hurry(closing: asyncio.Timeout) -> None:
    """A server that does not answer the farewell is not waited for."""
    with suppress(RuntimeError):
        closing.reschedule(asyncio.get_running_loop().time() + CLOSING_S)


def explain(error: BaseException, call: Call) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ValidationError):
        return f"The server's answer does not follow the protocol: {first_fault(error)}."
    if not isinstance(error, MCPError):
        return f"{root_cause(error)[:_WORDS_CHARACTERS]}."
    words = error.message[:_WORDS_CHARACTERS]
    # Where the server gave no JSON-RPC error, the SDK makes one up.
    is_the_servers = bool(call.log) and call.log[-1].direction == "received" and '"error"' in call.log[-1].text
    if call.refusal:
        return call.refusal + (f" It said: {words}" if is_the_servers and '"jsonrpc"' in call.log[-1].text else "")
    if isinstance(error, ConnectionClosedError):
        return "The server closed the connection before it answered."
    if error.code == types.PARSE_ERROR and not is_the_servers:
        return "The server's answer is not a JSON-RPC message."
    return f"The server answered with error {error.code}: {words}"


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"at /{'/'.join(map(str, fault['loc']))}, {fault['msg'][:1].lower()}{fault['msg'][1:]}"
