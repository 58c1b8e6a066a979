"""Records a response while it arrives: its chunks are timed, stored and shown, and then its result is saved."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter

from django.db import Error

from playground.base import database
from playground.base.bus import Alert, SessionChanged, bus
from playground.base.endings import Ending
from playground.engine.journal import Journal, Track, describe_loss
from playground.engine.recorder import Recorder, record_from_storage, save_result
from playground.runs.models import Chunk, Exchange, State
from playground.runs.progress import Progress
from translators.limits import MEGABYTE

logger = logging.getLogger(__name__)

MAX_PENDING_BYTES = MEGABYTE
SAVE_ATTEMPTS = 5


class LiveRecorder:
    """For a saved exchange, on the event loop. Only its coroutines wait for the database."""

    def __init__(self, exchange: Exchange, journal: Journal, secrets: Sequence[str]) -> None:
        self._exchange, self._journal = exchange, journal
        self._track = Track(exchange)
        self._recorder = Recorder(exchange, secrets, self._append)
        self._began: float | None = None

    def on_loss(self, callback: Callable[[], object] | None) -> None:
        """Call this if no more of the response can be stored."""
        self._track.on_loss = callback

    def start_clock(self) -> None:
        self._began = perf_counter()

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self._recorder.begin(status, headers)

    @property
    def progress(self) -> Progress:
        return self._recorder.progress

    def feed(self, data: bytes, at_ms: float | None = None) -> None:
        """Raise `ExchangeEnded` at the limit of a reply. `at_ms` is for a caller that keeps the time itself."""
        self._recorder.feed(Chunk(data, self._elapsed_ms() if at_ms is None else at_ms))

    async def keep_up(self) -> None:
        """Wait if the response is far ahead of the database."""
        if self._track.pending_bytes > MAX_PENDING_BYTES:
            await self._journal.flush()

    async def end(self, ending: Ending, detail: str = "") -> None:
        await self.close(ending, detail, self._elapsed_ms())
        await self.save()

    async def close(self, ending: Ending, detail: str, at_ms: float | None, *, may_be_whole: bool = False) -> None:
        await self._journal.flush()
        # What the recorder still holds back is saved with the result.
        self._track.is_closed = True
        if not self._track.lost:
            self._recorder.end(ending, detail, at_ms, may_be_whole=may_be_whole)

    async def save(self, store: Callable[[Exchange], object] = save_result) -> None:
        exchange = self._exchange
        await self._save(store)
        calls = [call.name for call in exchange.reply.tool_calls]
        logger.info("Exchange %s: %s, status %s, calls %r", exchange.id, exchange.ending, exchange.status, calls)
        bus.publish(SessionChanged(exchange.run.session_id))

    def _append(self, chunk: Chunk, is_first_token: bool) -> None:
        if not self._track.is_closed:
            self._journal.append(self._track, chunk, urgent=is_first_token)

    def _elapsed_ms(self) -> float | None:
        return None if self._began is None else round((perf_counter() - self._began) * 1000, 1)

    async def _save(self, store: Callable[[Exchange], object]) -> None:
        """Try for a while, since locks pass and disks get cleared. After that, the sweep ends the exchange."""
        for attempt in range(SAVE_ATTEMPTS):
            try:
                if (lost := self._track.lost) and self._exchange.is_active:
                    await database.work(record_from_storage, self._exchange, lost.ending, lost.detail)
                await database.work(store, self._exchange)
            except Error as error:
                if attempt == 0:
                    bus.publish(Alert(self._exchange.run.session_id, describe_loss(error)))
                await asyncio.sleep(1)
            else:
                return
        self._exchange.state = State.FAILED
