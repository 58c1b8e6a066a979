"""Passes one request to a tap's upstream, and its response back, unchanged and chunk by chunk."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

import httpx

from playground import simulator
from playground.base.asgi_messages import Receive, Send, send_error
from playground.base.endings import Ending, ExchangeEnded
from playground.connections.outbound import CONNECT_TIMEOUT_S, naming_failures
from playground.taps.models import Tap
from playground.taps.passage import Headers, Passage
from playground.taps.variables import SDKS

# These describe one connection, so each side of the tap has its own.
_HOP_BY_HOP = {
    b"connection", b"expect", b"host", b"keep-alive", b"proxy-authenticate", b"proxy-authorization",
    b"proxy-connection", b"te", b"trailer", b"transfer-encoding", b"upgrade",
}  # fmt: skip
# The app has its own limits on waiting, and hangs up when they pass.
_TIMEOUTS = httpx.Timeout(None, connect=CONNECT_TIMEOUT_S).as_dict()


def upstream_url(tap: Tap, path: str, query: str) -> str:
    """`path` is empty or starts with a slash, so it cannot change the host."""
    base, _, own_query = tap.upstream.partition("?")
    sdk = next((sdk for sdk in SDKS if sdk.provider == tap.provider), None)
    path = sdk.path_after(base, path) if sdk else path
    joined = "&".join(filter(None, (own_query, query)))
    return f"{simulator.BASE_URL if tap.scenario else base.rstrip('/')}{path}{'?' * bool(joined)}{joined}"


async def forward(client: httpx.AsyncClient, passage: Passage, receive: Receive, send: Send) -> None:
    """If the upstream breaks, this returns with the response unfinished, which makes the server drop the app too."""
    body = _RequestBody(passage, receive)
    try:
        async with asyncio.timeout(None) as hang_up:
            watcher = asyncio.create_task(_watch_for_hang_up(passage, receive, hang_up))
            try:
                await _relay(client, passage, body, send)
            finally:
                watcher.cancel()
    except (TimeoutError, ConnectionAbortedError):
        passage.end(Ending.CANCELLED, "The app hung up.")
    except ExchangeEnded as ended:
        with suppress(ConnectionAbortedError):
            await body.drain()
        passage.end(ended.ending, ended.detail)
        if passage.status is None:
            await send_error(send, 502, f"The Toolwire tap could not reach its upstream. {ended.detail}")
    finally:
        passage.end(Ending.INTERRUPTED, "The server was shut down.")


class _RequestBody(httpx.AsyncByteStream):
    def __init__(self, passage: Passage, receive: Receive) -> None:
        self._passage, self._receive = passage, receive

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while not self._passage.has_request.is_set():
            message = await self._receive()
            if message["type"] != "http.request":
                raise ConnectionAbortedError
            self._passage.add_to_request(data := message.get("body", b""))
            if not message.get("more_body"):
                self._passage.has_request.set()
            if data:
                yield data

    async def drain(self) -> None:
        """The upstream may answer or fail before it has read the request, which is still to be recorded."""
        async for _ in self:
            pass


async def _relay(client: httpx.AsyncClient, passage: Passage, body: _RequestBody, send: Send) -> None:
    with naming_failures(passage.url.split("/", 3)[2]):
        response = await client.send(_request_for(passage, body), stream=True)
        try:
            await body.drain()
            passage.status, passage.response_headers = response.status_code, _end_to_end(response.headers.raw)
            await send({"type": "http.response.start", "status": passage.status, "headers": passage.response_headers})
            assert isinstance(response.stream, httpx.AsyncByteStream)
            async for data in response.stream:
                await send({"type": "http.response.body", "body": data, "more_body": True})
                passage.add_to_response(data)
            passage.end(Ending.FINISHED)
            await send({"type": "http.response.body"})
        finally:
            await asyncio.shield(response.aclose())


def _request_for(passage: Passage, body: _RequestBody) -> httpx.Request:
    url, extensions = httpx.URL(passage.url), dict[str, object](timeout=_TIMEOUTS)
    # httpx would quote some characters that the app did not.
    if (target := "/" + "".join(passage.url.split("/", 3)[3:])) != url.raw_path.decode():
        extensions["target"] = target.encode("latin-1")
    headers = [(b"host", url.netloc), *_end_to_end(passage.request_headers)]
    if any(name == b"transfer-encoding" for name, _ in passage.request_headers):
        headers.append((b"transfer-encoding", b"chunked"))
    if passage.tap.scenario:
        headers.append((simulator.SCENARIO_HEADER.encode(), passage.tap.scenario.encode()))
    return httpx.Request(passage.method, url, headers=headers, stream=body, extensions=extensions)


def _end_to_end(headers: Headers) -> Headers:
    named = (name for header, value in headers if header.lower() == b"connection" for name in value.split(b","))
    dropped = _HOP_BY_HOP | {name.strip().lower() for name in named}
    return [(name, value) for name, value in headers if name.lower() not in dropped]


async def _watch_for_hang_up(passage: Passage, receive: Receive, hang_up: asyncio.Timeout) -> None:
    await passage.has_request.wait()
    await receive()
    if passage.ending is None:
        hang_up.reschedule(0)
