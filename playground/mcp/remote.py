"""Streamable HTTP. The SDK speaks it through httpx2; each request is handed on to our own outbound client."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import httpx
import httpx2
from mcp.client.streamable_http import streamable_http_client

from playground.base.endings import ExchangeEnded
from playground.base.limits import MAX_MCP_BYTES
from playground.connections.outbound import (
    COMMON_HEADERS,
    CONNECT_TIMEOUT_S,
    build_client,
    naming_failures,
    read_chunks,
)
from playground.mcp.monitor import TOO_MUCH, Call, Monitor, current_call
from playground.mcp.values import Server
from translators.framing.sse import SseSplitter

# A call has a time limit of its own.
_TIMEOUT = httpx.Timeout(None, connect=CONNECT_TIMEOUT_S).as_dict()
_UNDONE_HEADERS = (b"content-encoding", b"content-length")


@asynccontextmanager
async def reach_url(server: Server, monitor: Monitor) -> AsyncIterator[tuple[Any, Any]]:
    """Yield the two streams that the SDK's client takes. The SDK follows redirects within the origin only."""
    headers = {**COMMON_HEADERS, **server.headers}
    async with (
        await asyncio.to_thread(build_client) as outbound,
        httpx2.AsyncClient(transport=_Bridge(outbound, server, monitor), headers=headers, trust_env=False) as client,
        streamable_http_client(
            server.url, http_client=client, max_sse_event_size=None, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


class _Bridge(httpx2.AsyncBaseTransport):
    def __init__(self, outbound: httpx.AsyncClient, server: Server, monitor: Monitor) -> None:
        self._outbound, self._server, self._monitor = outbound, server, monitor

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        call = current_call.get()
        # The stream for a server's own messages is opened during the handshake, but is no part of it.
        if call not in self._monitor.calls or not (request.method == "POST" or "last-event-id" in request.headers):
            call = None
        with _failing(self._server, call):
            content, extensions = await request.aread(), {"timeout": _TIMEOUT}
            ours = httpx.Request(
                request.method, str(request.url), headers=request.headers.raw, content=content, extensions=extensions
            )
            response = await self._outbound.send(ours, stream=True)
        if call:
            call.refusal = _explain(response, self._server)
            call.is_forgotten = response.status_code in (400, 404) and "mcp-session-id" in request.headers
            if response.status_code == httpx.codes.UNAUTHORIZED:
                call.fail(call.refusal)
        headers = [(name, value) for name, value in response.headers.raw if name.lower() not in _UNDONE_HEADERS]
        body = _Body(response, self._server, self._monitor, call)
        return httpx2.Response(response.status_code, headers=headers, stream=body)


class _Body(httpx2.AsyncByteStream):
    """Logs each message before the SDK sees it, and ends at one that is too large."""

    def __init__(self, response: httpx.Response, server: Server, monitor: Monitor, call: Call | None) -> None:
        self._response, self._server, self._monitor, self._call = response, server, monitor, call

    async def __aiter__(self) -> AsyncIterator[bytes]:
        is_stream = _kind_of(self._response) == "text/event-stream"
        splitter, body, size = SseSplitter(), bytearray(), 0
        # A stream that has begun may be resumed, so its breaking is left to the SDK.
        with _failing(self._server, None if is_stream else self._call):
            async for chunk in read_chunks(self._response):
                size += len(chunk)
                if size - splitter.offset > MAX_MCP_BYTES:
                    (self._call.fail if self._call else self._monitor.end)(TOO_MUCH)
                    raise httpx2.ReadError(TOO_MUCH)
                if not is_stream:
                    body += chunk
                for frame in splitter.feed(chunk) if is_stream else ():
                    if frame.data:
                        await self._monitor.received(frame.data, self._call)
                    else:
                        self._monitor.count_unasked(frame.end - frame.start)
                yield chunk
        if body and self._call and _kind_of(self._response) == "application/json":
            await self._monitor.received(bytes(body), self._call)

    async def aclose(self) -> None:
        await self._response.aclose()


@contextmanager
def _failing(server: Server, call: Call | None) -> Iterator[None]:
    try:
        with naming_failures(server.place):
            yield
    except ExchangeEnded as error:
        if call:
            call.fail(error.detail)
        raise httpx2.NetworkError(error.detail) from None


def _kind_of(response: httpx.Response) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


def _explain(response: httpx.Response, server: Server) -> str:
    status, challenge = response.status_code, response.headers.get("www-authenticate", "").lower()
    opening = f"{server.place} answered HTTP {status}"
    if status in (401, 403):
        if "resource_metadata" in challenge or (challenge.startswith("bearer") and not server.headers):
            advice = "If it also takes a token, give a valid one in an Authorization header."
            return f"{opening}: it wants an OAuth sign-in, which Toolwire does not do. {advice}"
        return f"{opening}. {'Check the headers.' if server.headers else 'It may need a key, in a header.'}"
    if response.has_redirect_location:
        return f"{opening}, a redirect that is not followed, so that headers stay here. Use the final address."
    if status in (404, 405):
        advice = "Check the address, which often ends in /mcp. The older HTTP+SSE transport (/sse) is not supported."
        return f"{opening}. {advice}"
    if not response.is_success:
        return f"{opening}."
    if status != 202 and _kind_of(response) not in ("application/json", "text/event-stream"):
        return f"{opening} with neither JSON nor an event stream. Check the address, which often ends in /mcp."
    return ""
