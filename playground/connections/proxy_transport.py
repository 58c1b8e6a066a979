"""Sends each request through its proxy, or straight on if it has none. A proxy that fails is never gone round."""

import asyncio
from ssl import SSLContext
from typing import Any

import httpcore
import httpx
from socksio import SOCKSError

from playground.base.endings import Ending, ExchangeEnded
from playground.connections.address_guard import AddressGuard
from playground.connections.failures import root_cause
from playground.connections.proxy_settings import ProxySettings


class ProxyTransport(httpx.AsyncBaseTransport):
    def __init__(
        self, direct: httpx.AsyncBaseTransport, guard: AddressGuard | None, context: SSLContext, limits: httpx.Limits
    ) -> None:
        self._direct, self._guard, self._settings = direct, guard, ProxySettings()
        self._proxied = {
            scheme: httpx.AsyncHTTPTransport(context, limits=limits, proxy=proxy.address)
            for scheme, proxy in self._settings.by_scheme.items()
        }

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if not (proxy := self._settings.proxy_for(request.url)):
            return await self._direct.handle_async_request(request)
        if self._guard:
            try:
                await self._guard.admit(request.url.raw_host.decode(), by_proxy=True)
            except httpcore.ConnectError as error:
                raise httpx.ConnectError(str(error)) from error
        way = f"{request.url.netloc.decode()} through the proxy in {proxy.source}"
        try:
            return await _send_with_handshake_limit(self._proxied[request.url.scheme], request)
        except (httpx.ConnectTimeout, TimeoutError):
            cause = "there was no answer in time"
        except (httpx.ConnectError, httpx.ProxyError) as error:
            cause = root_cause(error)
        except SOCKSError:
            cause = "it does not answer as a SOCKS5 proxy"
        except (httpx.NetworkError, httpx.RemoteProtocolError) as error:
            raise ExchangeEnded(Ending.BROKEN, f"The connection to {way} broke: {root_cause(error)}.") from error
        raise ExchangeEnded(Ending.UNREACHABLE, f"Could not connect to {way}: {cause}.")

    async def aclose(self) -> None:
        for transport in (*self._proxied.values(), self._direct):
            await transport.aclose()


async def _send_with_handshake_limit(transport: httpx.AsyncBaseTransport, request: httpx.Request) -> httpx.Response:
    """httpcore gives a SOCKS handshake no timeout, and leaves its socket open if it fails."""
    callers_trace, limit_s = request.extensions.get("trace"), request.extensions.get("timeout", {}).get("connect")
    streams: list[httpcore.AsyncNetworkStream] = []

    async def trace(step: str, details: dict[str, Any]) -> None:
        if step == "socks.setup_socks5_connection.started":
            streams.append(details["stream"])
            deadline.reschedule(limit_s and asyncio.get_running_loop().time() + limit_s)
        elif step == "socks.setup_socks5_connection.complete":
            deadline.reschedule(None)
        elif step == "socks.setup_socks5_connection.failed":
            await streams.pop().aclose()
        if callers_trace:
            await callers_trace(step, details)

    request.extensions = {**request.extensions, "trace": trace}
    async with asyncio.timeout(None) as deadline:
        return await transport.handle_async_request(request)
