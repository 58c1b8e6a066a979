"""The one outbound HTTP client, and the edge where its failures get names."""

import logging
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from ipaddress import ip_network
from ssl import SSLContext
from urllib.parse import urlsplit

import httpcore
import httpx
from django.conf import settings

from playground import simulator
from playground.base.endings import Ending, ExchangeEnded
from playground.base.environment import SettingError, read_text
from playground.connections.address_guard import AddressGuard, GuardedTransport
from playground.connections.failures import root_cause
from playground.connections.inflating import Inflater
from playground.connections.proxy_settings import ProxySettings
from playground.connections.proxy_transport import ProxyTransport
from translators.providers import origin_of

logger = logging.getLogger(__name__)

CONNECT_TIMEOUT_S = 10
LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)
_EVERYWHERE = (ip_network("0.0.0.0/0"), ip_network("::/0"))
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


def build_client(backend: httpcore.AsyncNetworkBackend | None = None) -> httpx.AsyncClient:
    """Redirects are never followed, since that could carry a key to another host."""
    context = _load_certificates()
    guard = AddressGuard(settings.ALLOWED_PRIVATE) if settings.TEAM_MODE else None
    direct = httpx.AsyncHTTPTransport(context, limits=LIMITS)
    if guard or backend:
        direct = GuardedTransport(guard or AddressGuard(_EVERYWHERE), context, LIMITS, backend)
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
    timeout = httpx.Timeout(settings.PROVIDER_STALL_TIMEOUT_S, connect=CONNECT_TIMEOUT_S)

    async def trace(step: str, details: object) -> None:
        if on_sending and step.endswith("send_request_body.started"):
            on_sending()

    with naming_failures(urlsplit(url).netloc):
        extensions = {"timeout": timeout.as_dict(), "trace": trace}
        request = httpx.Request(method, url, headers=headers, content=content, extensions=extensions)
        response = await client.send(request, stream=True)
        try:
            yield response
        finally:
            await response.aclose()


@contextmanager
def naming_failures(host: str) -> Iterator[None]:
    """Raise httpx's errors as `ExchangeEnded`."""
    try:
        yield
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
    inflater = Inflater(response.headers.get("content-encoding", ""))
    assert isinstance(response.stream, httpx.AsyncByteStream)
    async for raw in response.stream:
        for chunk in inflater.feed(raw):
            yield chunk
