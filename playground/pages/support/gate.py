"""The outermost check: other machines stay out of local mode, and other web pages stay out of both modes."""

from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from playground.base.asgi_messages import Receive, Scope, Send
from playground.base.environment import is_loopback


class Gate:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self._application = application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (refusal := _find_refusal(scope)):
            await self._application(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            status, message = refusal
            await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"text/plain")]})
            await send({"type": "http.response.body", "body": message.encode()})


def _find_refusal(scope: Scope) -> tuple[int, str] | None:
    # `serve` binds to loopback, but another ASGI server may not have.
    if not settings.TEAM_MODE and not is_loopback((scope.get("client") or ["localhost"])[0]):
        return 403, "Toolwire is in local mode: it serves this machine only. TOOLWIRE_PUBLIC_URL turns on team mode."
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    host, origin = headers.get(b"host", ""), headers.get(b"origin")
    if not _is_our_host(split_domain_port(host)[0]):
        return 400, "Toolwire does not answer to this host name. If it should, set TOOLWIRE_PUBLIC_URL to its address."
    # Browsers leave it out only where another page cannot read the answer or change anything.
    if origin is not None and not _is_our_origin(origin, host):
        return 403, "Toolwire does not answer requests from other web pages."
    return None


def _is_our_host(name: str) -> bool:
    if validate_host(name, settings.HOST_NAMES):
        return True
    # Unlike a name, an address cannot be pointed at this server by a stranger.
    try:
        ip_address(name.strip("[]"))
    except ValueError:
        return False
    return "*" in settings.ALLOWED_HOSTS


def _is_our_origin(origin: str, host: str) -> bool:
    # The port counts: another local app is a foreign page too.
    try:
        return origin in settings.CSRF_TRUSTED_ORIGINS or urlsplit(origin).netloc == host
    except ValueError:
        return False
