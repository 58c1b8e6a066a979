"""The ASGI application: pages, static files, websockets, taps, and the engine that runs while they are served."""

import os
from typing import Any

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "playground.settings")
pages = get_asgi_application()


def _build_application() -> Any:
    # These import models, which needs the setup that get_asgi_application() has just done.
    from channels.auth import AuthMiddlewareStack
    from channels.routing import ProtocolTypeRouter, URLRouter
    from django.conf import settings
    from django.db import Error
    from servestatic import ServeStaticASGI

    from playground.access.team_mode import settle_mode
    from playground.base import database
    from playground.base.asgi_messages import Receive, Scope, Send
    from playground.base.assets import STATIC_DIR
    from playground.base.tuning import tune_interpreter
    from playground.engine.engine import engine
    from playground.engine.sweeping import sweep
    from playground.mcp.client import close_all
    from playground.pages.accounts.sockets import LoginWatch
    from playground.pages.sessions.consumer import websocket_urlpatterns
    from playground.pages.support.gate import Gate
    from playground.taps.application import Taps
    from playground.taps.intake import intake

    async def lifespan(scope: Scope, receive: Receive, send: Send) -> None:
        tune_interpreter()
        try:
            await database.write(settle_mode)
        except Error as error:
            # Some servers carry on after an exception here, and would then serve in the wrong mode.
            await send({"type": "lifespan.startup.failed", "message": f"Cannot open the database: {error}"})
            return
        await receive()
        if not settings.REDIS_URL:
            # This is the only process, so whatever is still active was left by one that died.
            await database.write(sweep, 0)
        async with engine.running(), intake.running():
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await close_all()
        await send({"type": "lifespan.shutdown.complete"})

    routes = {
        "http": ServeStaticASGI(pages, STATIC_DIR, settings.STATIC_URL, immutable_file_test=lambda path, url: True),
        "websocket": AuthMiddlewareStack(LoginWatch(URLRouter(websocket_urlpatterns))),
        "lifespan": lifespan,
    }
    return Gate(Taps(ProtocolTypeRouter(routes)))


application = _build_application()
