"""For the parts of the server that speak ASGI themselves, without Django."""

import json
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Scope]]
Send = Callable[[Scope], Awaitable[None]]


async def send_error(send: Send, status: int, message: str, kind: str = "http") -> None:
    """In the shape that most SDKs can quote. `kind` is `websocket.http` for a refused upgrade."""
    body = json.dumps({"error": {"message": message, "type": "toolwire_error"}}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": f"{kind}.response.start", "status": status, "headers": headers})
    await send({"type": f"{kind}.response.body", "body": body})
