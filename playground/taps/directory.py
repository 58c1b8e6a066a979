"""Finds a tap by its token, also while the database is slow or has failed."""

import asyncio
from time import monotonic

from django.db import Error

from playground.base import database
from playground.base.bus import Signal, StopRequested, TapsChanged, bus
from playground.taps.models import TOKEN_LENGTH, Tap

# The longest that a change made outside this server goes unnoticed.
FRESH_S = 2
# After this long, a tap that is known is used as it was.
PATIENCE_S = 0.2


class Directory:
    def __init__(self) -> None:
        self._known: dict[str, tuple[Tap, float]] = {}
        self._readings: dict[str, asyncio.Task[Tap | None]] = {}
        bus.listen(self._hear)

    async def find(self, token: str) -> Tap | None:
        """Raise the database's error only for a token that is not known yet."""
        tap, read_at = self._known.get(token, (None, 0))
        if tap and monotonic() - read_at < FRESH_S:
            return tap
        if len(token) != TOKEN_LENGTH or not token.isalnum():
            return None
        if token not in self._readings:
            self._readings[token] = asyncio.create_task(self._read(token))
        reading = self._readings[token]
        await asyncio.wait([reading], timeout=PATIENCE_S if tap else None)
        return reading.result() if reading.done() else tap

    async def _read(self, token: str) -> Tap | None:
        try:
            tap = await database.work(Tap.find_open, token)
        except Error:
            if token not in self._known:
                raise
            tap = self._known[token][0]
        finally:
            del self._readings[token]
        if tap:
            self._known[token] = tap, monotonic()
        else:
            self._known.pop(token, None)
        return tap

    def _hear(self, signal: Signal) -> None:
        # Deleting a session begins with a stop.
        if isinstance(signal, TapsChanged | StopRequested):
            self._known = {
                token: each for token, each in self._known.items() if each[0].session_id != signal.session_id
            }
