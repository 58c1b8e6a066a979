"""Records what passes the taps of this process, behind the app's back: nothing here can delay or fail its request."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from time import monotonic
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import Error, IntegrityError
from django.utils import timezone

from playground.base import database
from playground.connections.outbound import build_client
from playground.connections.plain_sockets import PlainBackend
from playground.engine.engine import engine
from playground.storage.pieces import SessionGone
from playground.taps.counting import Counts
from playground.taps.following import follow
from playground.taps.passage import Passage, as_text
from playground.taps.reading import keys_in, read_call
from playground.traffic.examining import Examined
from playground.traffic.filing import exchange_of, file_exchange, file_reply
from playground.traffic.helper import stop_helper, work_on
from playground.traffic.models import Summary
from playground.traffic.trimming import keep_within_limit
from translators.captures import Capture
from translators.limits import MEGABYTE
from translators.providers import PROVIDERS

logger = logging.getLogger(__name__)

# What may wait in memory to be recorded. Past it, calls still pass, and are counted as missed.
MAX_WAITING_BYTES = 200 * MEGABYTE
MAX_WAITING_CALLS = 2_000
# Recording starts with the reply's first bytes, so as not to compete with them, or else after this long.
HEAD_START_S = 0.05
# Another process may still be storing the turn before.
OTHER_PROCESS_S = 0.5
MANY_STREAMS = 10
SHUTDOWN_S = 20
_CHECK_LIMIT_EVERY = 50


@dataclass
class _Recording:
    """One recording's passages that are not stored yet, oldest first."""

    tasks: dict[Passage, asyncio.Task[None]] = field(default_factory=dict)
    # Requests are filed in the order in which they came, since each may continue the one before.
    filing: asyncio.Lock = field(default_factory=asyncio.Lock)
    # So that a recording takes up one database thread at most.
    storing: asyncio.Lock = field(default_factory=asyncio.Lock)
    filed: set[Passage] = field(default_factory=set)


class Intake:
    def __init__(self) -> None:
        self._recordings: dict[str, _Recording] = {}
        self._waiting: set[Passage] = set()
        self._filed_counts: dict[str, int] = {}
        self._counts = Counts()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Inside the engine's own."""
        self._decoding = asyncio.Lock()
        counting = asyncio.create_task(self._counts.serve())
        try:
            yield
        finally:
            counting.cancel()
            if tasks := [task for recording in self._recordings.values() for task in recording.tasks.values()]:
                for late in (await asyncio.wait(tasks, timeout=SHUTDOWN_S))[1]:
                    late.cancel()
                await asyncio.wait(tasks)
            await self._counts.save()
            await database.work(stop_helper)
            if client := vars(self).pop("client", None):
                await client.aclose()

    @cached_property
    def client(self) -> httpx.AsyncClient:
        """Made on first use, since that takes a while."""
        return build_client(PlainBackend())

    def take(self, passage: Passage) -> None:
        if passage.tap.is_paused:
            return passage.give_up()
        waiting_bytes = sum(each.request_bytes + each.response_bytes for each in self._waiting)
        if len(self._waiting) >= MAX_WAITING_CALLS or waiting_bytes > MAX_WAITING_BYTES:
            self._counts.add_miss(passage.tap, "Calls came faster than they could be stored.")
            return passage.give_up()
        recording = self._recordings.setdefault(passage.tap.session_id, _Recording())
        recording.tasks[passage] = asyncio.create_task(self._record_or_count(recording, passage))
        return None

    async def settle(self, session_id: str) -> None:
        """Wait until those of its passages that have ended are stored."""
        tasks = self._recordings.get(session_id, _Recording()).tasks
        if ended := [task for passage, task in tasks.items() if passage.ending]:
            await asyncio.wait(ended)
        await self._counts.save()

    async def _record_or_count(self, recording: _Recording, passage: Passage) -> None:
        try:
            if not await self._record(recording, passage):
                passage.give_up()
                await passage.has_ended.wait()
                self._counts.add_other(passage)
        except (SessionGone, ObjectDoesNotExist, IntegrityError):
            logger.debug("A recording was deleted or cleared while a call passed its tap.")
        except Error as error:
            self._counts.add_miss(passage.tap, f"The database failed ({error}).")
        except asyncio.CancelledError:
            self._counts.add_miss(passage.tap, "The server was shut down before it was stored.")
        except Exception:
            logger.exception("Could not record a call that passed a tap")
            self._counts.add_miss(passage.tap, "Toolwire itself failed. The server's log has the details.")
        finally:
            passage.give_up()
            self._waiting.discard(passage)
            recording.filed.discard(passage)
            del recording.tasks[passage]
            if not recording.tasks:
                del self._recordings[passage.tap.session_id]

    async def _record(self, recording: _Recording, passage: Passage) -> bool:
        """Whether it was a call to a model."""
        capture = _capture_of(passage)
        if passage.method != "POST" or capture.request_headers.get("content-type", "").startswith("multipart/"):
            return False
        self._waiting.add(passage)
        await passage.has_request.wait()
        async with recording.filing:
            waited_s = (timezone.now() - passage.started_at).total_seconds()
            with suppress(TimeoutError):
                await asyncio.wait_for(passage.has_answer.wait(), HEAD_START_S - waited_s)
            if (examined := await database.work(_read, passage, capture)) is None:
                self._waiting.discard(passage)
                return False
            if settings.REDIS_URL:
                await asyncio.sleep(OTHER_PROCESS_S - (timezone.now() - passage.started_at).total_seconds())
            # The reply that this request answers has ended, but may not be stored yet.
            if ended := [recording.tasks[each] for each in recording.filed if each.ending]:
                await asyncio.wait(ended)
            async with self._storing(recording):
                summary = await database.work(self._file, passage, examined)
            recording.filed.add(passage)
        self._waiting.discard(passage)
        del examined
        with engine.recording(summary.exchange, keys_in(capture)) as recorder:
            await follow(passage, summary, recorder, self._decoding)
            async with self._storing(recording):
                await recorder.save(partial(file_reply, summary))
        return True

    @asynccontextmanager
    async def _storing(self, recording: _Recording) -> AsyncIterator[None]:
        """A thread that stores shares the interpreter with the streams. Among many, it rests between its jobs."""
        async with recording.storing:
            began = monotonic()
            yield
            if sum(passage.ending is None for passage in recording.tasks) > MANY_STREAMS:
                await asyncio.sleep(min(monotonic() - began, HEAD_START_S))

    def _file(self, passage: Passage, examined: Examined) -> Summary:
        tap = passage.tap
        count = self._filed_counts[tap.session_id] = self._filed_counts.get(tap.session_id, -1) + 1
        if count % _CHECK_LIMIT_EVERY == 0:
            keep_within_limit(tap.session_id, room=_CHECK_LIMIT_EVERY)
        label = "Simulator" if tap.scenario else urlsplit(tap.upstream).netloc
        exchange = exchange_of(examined, label, passage.started_at, tap.scenario)
        return file_exchange(tap.session, examined, exchange)


def _capture_of(passage: Passage) -> Capture:
    # A local server may be anywhere. Any other provider is known by its host alone, since a gateway is another matter.
    provider = PROVIDERS.get(passage.tap.provider)
    named = provider.id if provider and not provider.needs_key and not passage.tap.scenario else None
    return Capture(passage.url, as_text(passage.request_headers), provider=named)


def _read(passage: Passage, head: Capture) -> Examined | None:
    body = b"".join(passage.request_parts)
    passage.request_parts.clear()
    # A small body may inflate to a large one.
    size = len(body) * (10 if "content-encoding" in head.request_headers else 1)
    return work_on(size, read_call, replace(head, request_body=body))


intake = Intake()
