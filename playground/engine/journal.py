"""Stores arriving chunks, and only then lets viewers see them: what was seen survives a crash.

All the lanes of a process share one transaction per tick, which is also the pace of repaints.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import Error, connection, transaction

from playground.base import database
from playground.base.bus import BytesStored, SessionChanged, bus
from playground.base.endings import Ending, ExchangeEnded
from playground.runs.models import ACTIVE_STATES, Chunk, ChunkBatch, Exchange, State

TICK_S = 0.025


@dataclass(eq=False)
class Track:
    """One exchange's chunks on their way to the database."""

    exchange: Exchange
    pending: list[Chunk] = field(default_factory=list)
    pending_bytes: int = 0
    stored_bytes: int = 0
    is_closed: bool = False
    # Set once nothing more can be stored.
    lost: ExchangeEnded | None = None
    on_loss: Callable[[], object] | None = None


def describe_loss(error: Error) -> str:
    return f"The reply could not be saved: the database failed ({error})."


class Journal:
    def __init__(self) -> None:
        self._dirty: dict[Track, None] = {}
        self._woken, self._hurried = asyncio.Event(), asyncio.Event()
        self._flushing = asyncio.Lock()

    def append(self, track: Track, chunk: Chunk, *, urgent: bool = False) -> None:
        track.pending.append(chunk)
        track.pending_bytes += len(chunk.data)
        self._dirty[track] = None
        self._woken.set()
        if urgent:
            self._hurried.set()

    async def serve(self) -> None:
        while True:
            await self._woken.wait()
            self._woken.clear()
            self._hurried.clear()
            next_tick = asyncio.get_running_loop().time() + TICK_S
            await self._flush()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(next_tick):
                    await self._hurried.wait()

    async def flush(self) -> None:
        # Shielded, because the batch holds other lanes' chunks too.
        await asyncio.shield(self._flush())

    async def _flush(self) -> None:
        async with self._flushing:
            tracks, self._dirty = self._dirty, {}
            batches = {t: ChunkBatch.of(t.exchange.id, t.stored_bytes, t.pending) for t in tracks if not t.lost}
            for track in tracks:
                track.pending, track.pending_bytes = [], 0
            if not batches:
                return
            try:
                stored = await database.write(_store, batches)
                reason = "The exchange was ended or deleted elsewhere."
            except Error as error:
                stored, reason = set(), describe_loss(error)
            for track, batch in batches.items():
                if batch.exchange_id in stored:
                    track.stored_bytes += len(batch.data)
                    _announce(track.exchange, batch)
                else:
                    track.lost = ExchangeEnded(Ending.INTERRUPTED, reason)
                    if track.on_loss:
                        track.on_loss()


def _announce(exchange: Exchange, batch: ChunkBatch) -> None:
    session_id = exchange.run.session_id
    bus.publish(BytesStored(session_id, exchange.id, exchange.status, batch.offset, bytes(batch.data)))
    if batch.offset == 0:
        bus.publish(SessionChanged(session_id))


def _store(batches: dict[Track, ChunkBatch]) -> set[int]:
    """Return the exchanges that took their batch. One that was deleted must not fail the others."""
    with transaction.atomic():
        active = _lock_active([track.exchange.id for track in batches])
        taken = {track.exchange: batch for track, batch in batches.items() if batch.exchange_id in active}
        ChunkBatch.insert(list(taken.values()))
        for exchange in (exchange for exchange, batch in taken.items() if batch.offset == 0):
            head = {"status": exchange.status, "response_headers": exchange.response_headers}
            Exchange.objects.filter(id=exchange.id).update(state=State.STREAMING, **head)
    return active


def _lock_active(exchange_ids: list[int]) -> set[int]:
    active = Exchange.objects.filter(id__in=exchange_ids, state__in=ACTIVE_STATES)
    # SQLite has the whole file locked, and gives up the GIL for each row read: on a busy server, a millisecond each.
    if not connection.features.has_select_for_update and active.count() == len(exchange_ids):
        return set(exchange_ids)
    return set(active.select_for_update().order_by("id").values_list("id", flat=True))
