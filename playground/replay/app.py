"""The ASGI app that plays recorded answers, chunk for chunk."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from uvicorn.protocols.http.h11_impl import H11Protocol

from playground.base.asgi_messages import Receive, Scope, Send
from playground.base.endings import ExchangeEnded
from playground.replay.answers import Answer
from playground.replay.requests import RequestBody
from translators.registry import DEFAULT_DIALECT, DIALECTS, simulation_of
from translators.replay import Matcher, Miss, dialect_at
from translators.simulation.prompt import ProviderError
from translators.simulation.wire import json_bytes

_HANG_UP = "toolwire.hang_up"
# SDKs retry 408, 409, 429 and 5xx.
_MISS_STATUS = 400
_LONGEST_SHOWN_PATH = 200


class _Protocol(H11Protocol):
    """ASGI has no way to drop a connection before a response, as a provider that cannot be reached does."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = {**self.app_state, _HANG_UP: transport.close}


# What the app needs of uvicorn. It refuses a websocket itself, and names the reason.
SERVER_OPTIONS = {"http": _Protocol, "ws": "none", "lifespan": "off", "log_level": "error", "timeout_keep_alive": 600}


@dataclass
class ReplayApp:
    matcher: Matcher[Answer]
    # Takes a line about each request that got no recorded answer.
    report: Callable[[str], None]
    keeps_pace: bool = False
    answered: int = 0
    missed: int = 0
    refused: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = asyncio.get_running_loop().time()
        if answer := await self._answer(scope, receive):
            # The server takes what is sent after the app has hung up, so nothing else would end a paced answer.
            gone = asyncio.ensure_future(_until_gone(receive))
            try:
                await self._play(answer, send, began, gone)
                if answer.breaks or answer.status is None:
                    scope["state"][_HANG_UP]()
                    await gone
            finally:
                gone.cancel()

    async def _answer(self, scope: Scope, receive: Receive) -> Answer | None:
        """None if the app hung up first."""
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        path = scope["raw_path"].decode("latin-1")
        if refusal := self._refusal(scope["method"], path, headers):
            self.refused += 1
            return self._error(scope, *refusal)
        try:
            body, has_more = RequestBody(headers.get("content-encoding", "")), True
            while has_more:
                if (message := await receive())["type"] == "http.disconnect":
                    return None
                body.feed(message["body"])
                has_more = message["more_body"]
            found = self.matcher.take(path, bytes(body), headers)
        except ExchangeEnded as ended:
            found = Miss(ended.detail)
        if isinstance(found, Miss):
            self.missed += 1
            return self._error(scope, _MISS_STATUS, found.message)
        self.answered += 1
        return found

    def _refusal(self, method: str, path: str, headers: dict[str, str]) -> tuple[int, str] | None:
        if "websocket" in headers.get("upgrade", "").lower():
            return 400, "Websockets cannot be replayed. Set the SDK to use HTTP."
        if "origin" in headers:
            return 403, "Web pages cannot call a replay, and this request has an Origin header."
        if method != "POST" or not (dialect_at(path) or self.matcher.has_route(path)):
            return 404, "This is not a call to a model, and a recording holds only those."
        return None

    def _error(self, scope: Scope, status: int, reason: str) -> Answer:
        path = scope["raw_path"].decode("latin-1")
        self.report(f"{scope['method']} {path[:_LONGEST_SHOWN_PATH]}: {reason}")
        simulation = simulation_of(dialect_at(path) or DIALECTS[DEFAULT_DIALECT])
        error = ProviderError(f"Toolwire replay: {reason}", status=status)
        own = simulation.error_headers(error) if simulation.error_headers else {}
        headers = {"content-type": "application/json", "x-should-retry": "false", **own}
        pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
        return Answer(status, pairs, json_bytes(simulation.write_error(error)))

    async def _play(self, answer: Answer, send: Send, began: float, gone: asyncio.Future[None]) -> None:
        async def reach(at_ms: float | None) -> None:
            if self.keeps_pace and at_ms and (left_s := began + at_ms / 1000 - asyncio.get_running_loop().time()) > 0:
                await asyncio.wait([gone], timeout=left_s)

        if answer.status is not None:
            await reach(answer.wait_ms)
            await send({"type": "http.response.start", "status": answer.status, "headers": answer.headers})
            start = 0
            for length, at_ms in answer.chunks:
                await reach(at_ms)
                if length:
                    await send(
                        {"type": "http.response.body", "body": answer.body[start : start + length], "more_body": True}
                    )
                start += length
        await reach(answer.duration_ms)
        if answer.status is not None and not answer.breaks:
            await send({"type": "http.response.body"})


async def _until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
