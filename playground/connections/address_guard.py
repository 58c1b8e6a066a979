"""In team mode, members must not reach the server's own network through it.

A name is resolved once, and the socket is opened to the address that was checked, so a name that changes its
answer gains nothing.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from ssl import SSLContext

import httpcore
import httpx

from playground.base.endings import Ending, ExchangeEnded
from playground.base.environment import Network

Resolver = Callable[[str], Awaitable[list[str]]]

# How long one address may take before the next is tried, as when IPv6 is announced but broken.
FALLBACK_S = 2
_NAT64 = IPv6Network("64:ff9b::/96")


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class AddressGuard:
    def __init__(self, allowed: Sequence[Network | str], resolver: Resolver = resolve) -> None:
        self._names = {place for place in allowed if isinstance(place, str)}
        self._networks = [place for place in allowed if not isinstance(place, str)]
        self._resolver = resolver

    async def admit(self, host: str, *, by_proxy: bool = False) -> list[str]:
        """Return what may be dialled to reach the host, or raise."""
        if host.lower().removesuffix(".") in self._names:
            return [host]
        try:
            addresses = await self._resolver(host)
        except OSError as error:
            raise httpcore.ConnectError(error) from error
        admitted = [address for address in addresses if self._admits(_unwrap(ip_address(address)))]
        # A proxy chooses among the addresses itself, so each one must pass.
        if admitted and (admitted == addresses or not by_proxy):
            return admitted
        raise ExchangeEnded(
            Ending.UNSENT,
            f"{host} is a private, loopback or link-local address, which team mode refuses. "
            f"The operator can allow it by adding {host} to TOOLWIRE_ALLOW_PRIVATE.",
        )

    def _admits(self, address: IPv4Address | IPv6Address) -> bool:
        is_site_local = isinstance(address, IPv6Address) and address.is_site_local
        is_public = address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)
        return is_public or any(address in network for network in self._networks)


def _unwrap(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Some IPv6 addresses are another spelling of an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


class _GuardedBackend(httpcore.AsyncNetworkBackend):
    def __init__(self, guard: AddressGuard, backend: httpcore.AsyncNetworkBackend) -> None:
        self._guard, self._backend = guard, backend

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        *others, last = await self._guard.admit(host)
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._backend.connect_tcp(address, port, FALLBACK_S, local_address, socket_options)
        return await self._backend.connect_tcp(last, port, timeout, local_address, socket_options)


class GuardedTransport(httpx.AsyncHTTPTransport):
    def __init__(
        self,
        guard: AddressGuard,
        context: SSLContext,
        limits: httpx.Limits,
        backend: httpcore.AsyncNetworkBackend | None = None,
    ) -> None:
        # httpx has no argument for a network backend, so its pool is built here.
        self._pool = httpcore.AsyncConnectionPool(
            ssl_context=context,
            max_connections=limits.max_connections,
            max_keepalive_connections=limits.max_keepalive_connections,
            keepalive_expiry=limits.keepalive_expiry,
            network_backend=_GuardedBackend(guard, backend or httpcore.AnyIOBackend()),
        )
