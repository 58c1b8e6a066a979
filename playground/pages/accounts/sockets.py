"""Closes a websocket once the login that opened it has ended, by signing out or by a new password."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.db import Error

from playground.base import database
from playground.base.asgi_messages import Receive, Scope, Send
from playground.pages.live.viewer import TRY_AGAIN

RECHECK_S = 5


class LoginWatch:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self._application = application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        watch = asyncio.create_task(_close_after_login(scope, send))
        try:
            await self._application(scope, receive, send)
        finally:
            watch.cancel()


async def _close_after_login(scope: Scope, send: Send) -> None:
    while scope["user"].is_authenticated:
        await asyncio.sleep(RECHECK_S)
        with suppress(Error):
            if not await database.work(_is_signed_in, scope["session"].session_key):
                # The page connects again with the cookie it has now, and is judged by that.
                with suppress(OSError, RuntimeError):
                    await send({"type": "websocket.close", "code": TRY_AGAIN})
                return


def _is_signed_in(login_key: str) -> bool:
    login = import_module(settings.SESSION_ENGINE).SessionStore(login_key)
    user = User.objects.filter(id=login.get(SESSION_KEY), is_active=True).first()
    return user is not None and login.get(HASH_SESSION_KEY) == user.get_session_auth_hash()
