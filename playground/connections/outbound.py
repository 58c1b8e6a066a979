"""The one outbound HTTP client, and the edge where its failures get names."""

import logging
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from ssl import SSLContext
from urllib.parse import urlsplit

import httpx
from django.conf import settings

from playground import simulator
from playground.base.endings import Ending, ExchangeEnded
from playground.base.environment import SettingError, read_text
from playground.connections.address_guard import AddressGuard, GuardedTransport
from playground.connections.failures import root_cause
from playground.connections.proxy_settings import ProxySettings
from playground.connections.proxy_transport import ProxyTransport
from translators.providers import origin_of

logger = logging.getLogger(__name__)

CONNECT_TIMEOUT_S = 10
INFLATE_STEP_BYTES = 64 * 1024
LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)
COMMON_HEADERS = {"user-agent": f"toolwire/{version('toolwire')}", "accept": "*/*", "accept-encoding": "gzip"}


def check_outbound_settings() -> None:
    """For a command to call first, since the client is built where a mistake would end in a traceback."""
    for warning in ProxySettings().warnings:
        logger.warning(warning)
    if read_text("SSL_CERT_FILE"):
        _load_certificates()


def _load_certificates() -> SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise SettingError("SSL_CERT_FILE names no readable file of PEM certificates. Correct or unset it.") from error


def build_client() -> httpx.AsyncClient:
    """Redirects are never followed, since that could carry a key to another host."""
    context = _load_certificates()
    guard = AddressGuard(settings.ALLOWED_PRIVATE) if settings.TEAM_MODE else None
    direct = GuardedTransport(guard, context, LIMITS) if guard else httpx.AsyncHTTPTransport(context, limits=LIMITS)
    return httpx.AsyncClient(
        mounts={origin_of(simulator.BASE_URL): simulator.SimulatorTransport(settings.SIMULATOR_PACE)},
        transport=ProxyTransport(direct, guard, context, LIMITS),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        follow_redirects=False,
    )


@asynccontextmanager
async def open_response(
    client: httpx.AsyncClient,
    method: str,
    url: str,
    headers: dict[str, str],
    content: bytes | None = None,
    on_sending: Callable[[], None] | None = None,
) -> AsyncIterator[httpx.Response]:
    """Send exactly these headers. Any failure, also while the body is read, is raised as `ExchangeEnded`."""
    host = urlsplit(url).netloc
    timeout = httpx.Timeout(settings.PROVIDER_STALL_TIMEOUT_S, connect=CONNECT_TIMEOUT_S)

    async def trace(step: str, details: object) -> None:
        if on_sending and step.endswith("send_request_body.started"):
            on_sending()

    try:
        extensions = {"timeout": timeout.as_dict(), "trace": trace}
        request = httpx.Request(method, url, headers=headers, content=content, extensions=extensions)
        response = await client.send(request, stream=True)
        try:
            yield response
        finally:
            await response.aclose()
    except httpx.ConnectTimeout as error:
        raise ExchangeEnded(Ending.UNREACHABLE, f"{host} did not answer within {CONNECT_TIMEOUT_S} s.") from error
    except httpx.TimeoutException as error:
        waited = f"{settings.PROVIDER_STALL_TIMEOUT_S:g} s"
        raise ExchangeEnded(Ending.TIMED_OUT, f"{host} sent nothing for {waited}.") from error
    except httpx.ConnectError as error:
        raise ExchangeEnded(Ending.UNREACHABLE, f"Could not connect to {host}: {root_cause(error)}.") from error
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError) as error:
        raise ExchangeEnded(Ending.UNSENT, "The address or a header is not valid HTTP.") from error
    except httpx.HTTPError as error:
        raise ExchangeEnded(Ending.BROKEN, f"The connection to {host} broke: {root_cause(error)}.") from error


async def read_chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    """Yield the body as it arrives. httpx would inflate each read whole, which a compression bomb exploits."""
    encoding = response.headers.get("content-encoding", "identity").strip().lower()
    if encoding not in {"", "identity", "gzip", "x-gzip", "deflate"}:
        raise ExchangeEnded(Ending.BROKEN, f"The reply is compressed as {encoding!r}, which was not asked for.")
    inflater = None if encoding in {"", "identity"} else zlib.decompressobj(zlib.MAX_WBITS | 32)
    assert isinstance(response.stream, httpx.AsyncByteStream)
    async for raw in response.stream:
        for chunk in _inflate(inflater, raw) if inflater else (raw,):
            yield chunk


def _inflate(inflater: "zlib._Decompress", raw: bytes) -> Iterator[bytes]:
    try:
        while not inflater.eof and (chunk := inflater.decompress(raw, INFLATE_STEP_BYTES)):
            yield chunk
            raw = inflater.unconsumed_tail
    except zlib.error as error:
        raise ExchangeEnded(Ending.BROKEN, f"The reply's compression is damaged ({error}).") from error
