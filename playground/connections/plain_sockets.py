"""httpcore's network on asyncio's own streams, for taps.

Its usual one, on anyio, pauses the socket and opens a cancel scope for every read. That is a fifth of the cost of
passing a chunk on. Reads and writes here have no timeout, since a tap sets none.
"""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ssl import SSLContext

import httpcore


@contextmanager
def _raising(failure: type[Exception], timeout: type[Exception] | None = None) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise (timeout or failure)(error) from error
    # uvloop reports a write to a closed socket as a RuntimeError.
    except (OSError, RuntimeError) as error:
        raise failure(error) from error


class _Stream(httpcore.AsyncNetworkStream):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            return await self._reader.read(max_bytes)
        except OSError as error:
            raise httpcore.ReadError(error) from error

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer:
            with _raising(httpcore.WriteError):
                self._writer.write(buffer)
                await self._writer.drain()

    async def aclose(self) -> None:
        self._writer.transport.abort()

    async def start_tls(
        self, ssl_context: SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.AsyncNetworkStream:
        with _raising(httpcore.ConnectError, httpcore.ConnectTimeout):
            async with asyncio.timeout(timeout):
                await self._writer.start_tls(ssl_context, server_hostname=server_hostname)
        return self

    def get_extra_info(self, info: str) -> object:
        """An idle connection that is readable has been closed by the other side."""
        return (self._reader.at_eof() or self._writer.is_closing()) if info == "is_readable" else None


class PlainBackend(httpcore.AsyncNetworkBackend):
    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        with _raising(httpcore.ConnectError, httpcore.ConnectTimeout):
            async with asyncio.timeout(timeout):
                return _Stream(*await asyncio.open_connection(host, port))
