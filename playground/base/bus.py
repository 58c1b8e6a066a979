"""Signals between the parts of a process, and between processes.

Inside a process a signal is a function call on the event loop. The channel layer drops messages under load, so it
carries only wake-ups, stops and what is soon said again, once per process; content is read from the database.
"""

import asyncio
import logging
from collections.abc import Callable
from contextvars import Context
from dataclasses import asdict, dataclass, replace
from typing import Any

from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)

GROUP = "toolwire"
RETRY_S = 1
REJOIN_S = 5
RECANCEL_S = 0.1
MAX_UNSENT = 1000
# In place of a session's id.
EVERY_SESSION = "*"
LAYER_DOWN = "Redis cannot be reached. Runs go on and are saved, but they may show late, and Stop may not reach them."
LAYER_UP = "Redis is back."


@dataclass(frozen=True)
class SessionChanged:
    session_id: str


@dataclass(frozen=True)
class BytesStored:
    session_id: str
    exchange_id: int
    status: int | None
    offset: int
    # None when the signal came from another process.
    data: bytes | None


@dataclass(frozen=True)
class StopRequested:
    session_id: str
    run_id: int | None = None
    lane_id: str | None = None


@dataclass(frozen=True)
class Alert:
    """Something that viewers must be told although it could not be stored."""

    session_id: str
    message: str
    is_error: bool = True


@dataclass(frozen=True)
class Watching:
    """How many link holders one process is serving. Said again every few seconds while there are any."""

    session_id: str
    process: str
    count: int


@dataclass(frozen=True)
class Presenting:
    session_id: str
    # What the presenter's page shows, as a query string; None when the presentation has ended.
    position: str | None


@dataclass(frozen=True)
class TapsChanged:
    session_id: str


Signal = SessionChanged | BytesStored | StopRequested | TapsChanged | Alert | Watching | Presenting
_SIGNALS: dict[str, type[Signal]] = {kind.__name__: kind for kind in Signal.__args__}


class Bus:
    def __init__(self) -> None:
        self._listeners: list[Callable[[Signal], None]] = []
        self._loop: asyncio.AbstractEventLoop | None = None
        self._unsent: asyncio.Queue[Signal] | None = None
        self._layer_is_up = True

    def listen(self, listener: Callable[[Signal], None]) -> None:
        self._listeners.append(listener)

    def publish(self, signal: Signal) -> None:
        """Safe in any thread. With no server running, nobody is listening."""
        if self._loop is not None:
            self._loop.call_soon_threadsafe(self._send, signal, context=Context())

    async def serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            if layer := get_channel_layer():
                await self._relay(layer)
            await asyncio.Future()
        finally:
            self._loop = self._unsent = None

    def _send(self, signal: Signal) -> None:
        self._deliver(signal)
        if self._unsent is not None and not self._unsent.full():
            self._unsent.put_nowait(replace(signal, data=None) if isinstance(signal, BytesStored) else signal)

    def _deliver(self, signal: Signal) -> None:
        for listener in self._listeners:
            listener(signal)

    async def _relay(self, layer: Any) -> None:
        channel = await layer.new_channel()
        unsent = self._unsent = asyncio.Queue(MAX_UNSENT)

        async def send() -> None:
            signals = [await unsent.get(), *(unsent.get_nowait() for _ in range(unsent.qsize()))]
            batch = [[type(signal).__name__, asdict(signal)] for signal in signals]
            await layer.group_send(GROUP, {"type": "signals", "sender": channel, "signals": batch})

        async def receive() -> None:
            message = await layer.receive(channel)
            for name, fields in message["signals"] if message["sender"] != channel else ():
                self._deliver(_SIGNALS[name](**fields))

        async def rejoin() -> None:
            # A restarted Redis has forgotten its groups.
            await layer.group_add(GROUP, channel)
            self._note_layer(is_up=True)
            await asyncio.sleep(REJOIN_S)

        tasks = [asyncio.create_task(self._keep_trying(step)) for step in (send, receive, rejoin)]
        try:
            await asyncio.wait(tasks)
        finally:
            # redis-py can swallow a cancellation that comes as a write completes, and the step then goes on for good.
            while running := [task for task in tasks if task.cancel()]:
                await asyncio.wait(running, timeout=RECANCEL_S)

    async def _keep_trying(self, step: Callable[[], Any]) -> None:
        while True:
            try:
                await step()
            except Exception as error:
                if self._layer_is_up:
                    logger.warning("The channel layer failed: %s", error)
                self._note_layer(is_up=False)
                await asyncio.sleep(RETRY_S)

    def _note_layer(self, *, is_up: bool) -> None:
        if is_up != self._layer_is_up:
            self._layer_is_up = is_up
            self._deliver(Alert(EVERY_SESSION, LAYER_UP if is_up else LAYER_DOWN, is_error=not is_up))


bus = Bus()
