"""The ASGI application behind every tap's address."""

import re
from collections.abc import Awaitable, Callable
from urllib.parse import unquote

from django.conf import settings
from django.db import Error

from playground.base.asgi_messages import Receive, Scope, Send, send_error
from playground.taps.directory import Directory
from playground.taps.forwarding import forward, upstream_url
from playground.taps.intake import intake
from playground.taps.models import PREFIX
from playground.taps.passage import Passage

# It answers once all that has passed the tap with this token is stored.
SETTLED_PREFIX = "/tap-settled/"
_ADDRESS = re.compile(f"({PREFIX}|{SETTLED_PREFIX})([^/]*)(.*)", re.DOTALL)
_NO_WEBSOCKETS = "A Toolwire tap carries HTTP only. Turn off your SDK's websocket mode, or connect it directly."
_NO_PAGES = "A Toolwire tap is a base URL for programs. It does not answer browsers or web pages."
_NO_TAP = "There is no such Toolwire tap. It may have been closed, or its recording deleted."


class Taps:
    """Takes the requests for taps, and passes the others on."""

    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self._application, self._directory = application, Directory()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (address := _ADDRESS.fullmatch((scope.get("raw_path") or b"").decode("latin-1"))):
            await self._application(scope, receive, send)
        elif scope["type"] != "websocket":
            await self._serve(scope, receive, send, *address.groups())
        elif "websocket.http.response" in scope.get("extensions", {}):
            await send_error(send, 501, _NO_WEBSOCKETS, "websocket.http")
        else:
            await send({"type": "websocket.close", "reason": _NO_WEBSOCKETS})

    async def _serve(self, scope: Scope, receive: Receive, send: Send, prefix: str, token: str, path: str) -> None:
        if _is_from_browser(scope):
            return await send_error(send, 403, _NO_PAGES)
        if "#" in path or ".." in re.split(r"[/\\;]", unquote(path)):
            return await send_error(send, 400, "A path through a Toolwire tap cannot hold `..` or `#`.")
        try:
            tap = await self._directory.find(token)
        except Error:
            return await send_error(send, 503, "Toolwire cannot look this tap up, because its database has failed.")
        if tap is None:
            return await send_error(send, 404, _NO_TAP)
        if prefix == SETTLED_PREFIX:
            await intake.settle(tap.session_id)
            await send({"type": "http.response.start", "status": 204})
            return await send({"type": "http.response.body"})
        url = upstream_url(tap, path, scope["query_string"].decode("latin-1"))
        passage = Passage(tap, scope["method"], url, list(scope["headers"]))
        intake.take(passage)
        return await forward(intake.client, passage, receive, send)


def _is_from_browser(scope: Scope) -> bool:
    """A browser would show the upstream's answer as a page of ours, and hand it our cookies."""
    headers = dict(scope["headers"])
    # Over plain HTTP to another machine, a browser marks a link or an image by nothing but its name.
    is_page_load = scope["method"] in ("GET", "HEAD") and headers.get(b"user-agent", b"").startswith(b"Mozilla/")
    has_login = settings.SESSION_COOKIE_NAME.encode() in headers.get(b"cookie", b"")
    return b"origin" in headers or b"sec-fetch-site" in headers or is_page_load or has_login
