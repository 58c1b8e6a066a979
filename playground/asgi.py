"""The ASGI application: pages, static files, websockets, and the engine that runs while they are served."""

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

    from playground.accounts.founding import settle_mode
    from playground.accounts.sockets import LoginWatch
    from playground.assets import STATIC_DIR
    from playground.live.consumer import websocket_urlpatterns
    from playground.runs import database
    from playground.runs.engine import lifespan
    from playground.tuning import tune_interpreter
    from playground.web.gate import Gate, Receive, Scope, Send

    async def start(scope: Scope, receive: Receive, send: Send) -> None:
        tune_interpreter()
        try:
            await database.write(settle_mode)
        except Error as error:
            # Some servers carry on after an exception here, and would then serve in the wrong mode.
            await send({"type": "lifespan.startup.failed", "message": f"Cannot open the database: {error}"})
        else:
            await lifespan(scope, receive, send)

    routes = {
        "http": ServeStaticASGI(pages, STATIC_DIR, settings.STATIC_URL, immutable_file_test=lambda path, url: True),
        "websocket": AuthMiddlewareStack(LoginWatch(URLRouter(websocket_urlpatterns))),
        "lifespan": start,
    }
    return Gate(ProtocolTypeRouter(routes))


application = _build_application()
