"""A copy of one request and its response, taken as they pass a tap. Adding to it never waits and never fails."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from time import perf_counter

from django.utils import timezone

from playground.base.endings import Ending
from playground.runs.models import Chunk
from playground.taps.models import Tap
from translators.captures.capture import join_headers
from translators.limits import MAX_REPLY_BYTES

GATHER_S = 0.2

Headers = list[tuple[bytes, bytes]]


def as_text(headers: Headers) -> dict[str, str]:
    return join_headers([(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers])


@dataclass(eq=False)
class Passage:
    tap: Tap
    method: str
    url: str
    request_headers: Headers
    started_at: datetime = field(default_factory=timezone.now)
    request_parts: list[bytes] = field(default_factory=list)
    request_bytes: int = 0
    status: int | None = None
    response_headers: Headers = field(default_factory=list)
    response_bytes: int = 0
    ending: Ending | None = None
    ending_detail: str = ""
    duration_ms: float | None = None
    is_wanted: bool = True
    has_request: asyncio.Event = field(default_factory=asyncio.Event)
    # Set by the response's first bytes, or by its end.
    has_answer: asyncio.Event = field(default_factory=asyncio.Event)
    has_ended: asyncio.Event = field(default_factory=asyncio.Event)
    _chunks: list[Chunk] = field(default_factory=list)
    _changed: asyncio.Event = field(default_factory=asyncio.Event)
    _began: float = field(default_factory=perf_counter)

    def add_to_request(self, data: bytes) -> None:
        if self.is_wanted and self.request_bytes <= MAX_REPLY_BYTES:
            self.request_parts.append(data)
        self.request_bytes += len(data)

    def add_to_response(self, data: bytes) -> None:
        if self.is_wanted and self.response_bytes <= MAX_REPLY_BYTES:
            self._chunks.append(Chunk(data, self._elapsed_ms()))
            self._changed.set()
        self.response_bytes += len(data)
        self.has_answer.set()

    def end(self, ending: Ending, detail: str = "") -> None:
        """The first ending counts."""
        if self.ending is None:
            self.ending, self.ending_detail, self.duration_ms = ending, detail, self._elapsed_ms()
            for event in (self.has_request, self.has_answer, self.has_ended, self._changed):
                event.set()

    def give_up(self) -> None:
        self.is_wanted = False
        self.request_parts.clear()
        self._chunks.clear()

    async def batches(self) -> AsyncIterator[list[Chunk]]:
        """The response as it came over the wire, until it ends. Each chunk is given once."""
        while self._chunks or self.ending is None:
            if self._chunks:
                batch, self._chunks = self._chunks, []
                yield batch
            else:
                self._changed.clear()
                await self._changed.wait()
                # All streams wake together, so that their chunks are stored in one transaction.
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.has_ended.wait(), GATHER_S - perf_counter() % GATHER_S)

    def _elapsed_ms(self) -> float:
        return round((perf_counter() - self._began) * 1000, 1)
