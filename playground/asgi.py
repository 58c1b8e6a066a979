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
    from servestatic import ServeStaticASGI

    from playground.live.consumer import websocket_urlpatterns
    from playground.runs.engine import lifespan
    from playground.web.gate import Gate

    routes = {
        "http": ServeStaticASGI(pages, root=settings.STATICFILES_DIRS[0], prefix=settings.STATIC_URL, max_age=0),
        "websocket": AuthMiddlewareStack(URLRouter(websocket_urlpatterns)),
        "lifespan": lifespan,
    }
    return Gate(ProtocolTypeRouter(routes))


application = _build_application()
