"""The outermost check: other machines stay out of local mode, and other web pages stay off the websockets."""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from playground.environment import is_loopback

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Scope]]
Send = Callable[[Scope], Awaitable[None]]


class Gate:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self._application = application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not (_client_is_welcome(scope) and _is_same_origin(scope)):
            await send({"type": "websocket.close"})
        elif scope["type"] == "http" and not _client_is_welcome(scope):
            await send({"type": "http.response.start", "status": 403, "headers": [(b"content-type", b"text/plain")]})
            await send(
                {"type": "http.response.body", "body": b"Toolwire is in local mode: it serves this machine only."}
            )
        else:
            await self._application(scope, receive, send)


def _client_is_welcome(scope: Scope) -> bool:
    # `serve` binds to loopback, but another ASGI server may not have.
    return settings.TEAM_MODE or is_loopback((scope.get("client") or ["localhost"])[0])


def _is_same_origin(scope: Scope) -> bool:
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    host, origin = headers.get(b"host", ""), headers.get(b"origin")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    # Browsers always send an Origin. The port counts: another local app is a foreign page too.
    try:
        return origin is None or origin in settings.CSRF_TRUSTED_ORIGINS or urlsplit(origin).netloc == host
    except ValueError:
        return False
