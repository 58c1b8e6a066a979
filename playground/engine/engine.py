"""Owns the work in flight in this process, on the server's event loop."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import Error
from django.utils import timezone

from playground.base import database
from playground.base.bus import SessionChanged, Signal, StopRequested, bus
from playground.base.collecting import collect_set_aside
from playground.connections.outbound import build_client
from playground.engine.deleting import delete_abandoned
from playground.engine.journal import Journal
from playground.engine.live_recorder import LiveRecorder
from playground.engine.planning import Job
from playground.engine.sending import SHUTDOWN, send
from playground.engine.sweeping import HEARTBEAT_S, beat, sweep
from playground.runs.models import Exchange, Run
from playground.storage.pieces import SessionGone

logger = logging.getLogger(__name__)

T = TypeVar("T")

CLEAR_EVERY_S = 600


@dataclass(frozen=True)
class Owner:
    session_id: str
    run_id: int
    lane_id: str

    def is_named_by(self, stop: StopRequested) -> bool:
        in_run = stop.session_id == self.session_id and stop.run_id in (None, self.run_id)
        return in_run and stop.lane_id in (None, self.lane_id)


class Engine:
    client: httpx.AsyncClient
    _loop: asyncio.AbstractEventLoop
    _journal: Journal

    def __init__(self) -> None:
        self._tasks: dict[asyncio.Task[Any], Owner] = {}
        self._sending: set[int] = set()
        bus.listen(self._obey)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._loop, self._journal, self.client = asyncio.get_running_loop(), Journal(), build_client()
        async with database.serving():
            # With no other process, whatever was hidden before this one started has been abandoned.
            started_at = None if settings.REDIS_URL else timezone.now()
            chores = (
                bus.serve(),
                self._journal.serve(),
                _repeat(self._beat),
                _repeat(lambda: database.work(sweep, sending=self._sending)),
                _repeat(lambda: database.work(delete_abandoned, started_at), CLEAR_EVERY_S),
            )
            services = [asyncio.create_task(chore) for chore in chores]
            await asyncio.sleep(0)
            try:
                yield
            finally:
                await _cancel(list(self._tasks))
                await _cancel(services)
                await self.client.aclose()

    @property
    def is_idle(self) -> bool:
        return not self._tasks and not self._sending

    def launch(self, run: Run, lane_id: str, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        """Start a lane's work, from any thread. Stopping the lane or its run cancels it."""
        self.launch_as(Owner(run.session_id, run.id, lane_id), work)

    def launch_as(self, owner: Owner, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        # A fresh context, because the view's own is tied to a thread that ends with its request.
        self._loop.call_soon_threadsafe(self._start, owner, work, context=Context())

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """Run something on the engine's loop from a view's thread."""
        return Context().run(asyncio.run_coroutine_threadsafe, work, self._loop).result()

    async def perform(self, job: Job) -> Exchange:
        """Send a planned exchange, and return it once it has ended and been saved."""
        with self.recording(job.exchange, job.endpoint.secrets) as recorder:
            await send(job, self.client, recorder)
        return job.exchange

    @contextmanager
    def recording(self, exchange: Exchange, secrets: Sequence[str]) -> Iterator[LiveRecorder]:
        """For a saved exchange whose response this process is about to get. It has a heartbeat meanwhile."""
        bus.publish(SessionChanged(exchange.run.session_id))
        self._sending.add(exchange.id)
        try:
            yield LiveRecorder(exchange, self._journal, secrets)
        finally:
            self._sending.discard(exchange.id)

    def _start(self, owner: Owner, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        task = asyncio.create_task(work())
        self._tasks[task] = owner
        task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        bus.publish(SessionChanged(self._tasks.pop(task).session_id))
        if not task.cancelled() and (error := task.exception()):
            logger.error("A lane failed inside Toolwire", exc_info=error)

    def _obey(self, signal: Signal) -> None:
        if isinstance(signal, StopRequested):
            for task, owner in self._tasks.items():
                if owner.is_named_by(signal) and not task.cancelling():
                    # Later, so that a task made in this same turn of the loop has begun and can record its stop.
                    self._loop.call_soon(task.cancel)

    async def _beat(self) -> None:
        collect_set_aside(is_idle=self.is_idle)
        await database.write(beat, list(self._sending))


async def _repeat(chore: Callable[[], Awaitable[None]], every_s: float = HEARTBEAT_S) -> None:
    """Each chore has a task of its own, so that a slow or failing one never stops the heartbeat."""
    await asyncio.sleep(HEARTBEAT_S)
    while True:
        try:
            await chore()
        except Error as error:
            logger.warning("The database failed: %s", error)
        except (SessionGone, ObjectDoesNotExist):
            logger.debug("A session was deleted during a chore.")
        except Exception:
            logger.exception("A chore failed inside Toolwire")
        await asyncio.sleep(every_s)


async def _cancel(tasks: list[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel(SHUTDOWN)
    await asyncio.gather(*tasks, return_exceptions=True)


engine = Engine()
