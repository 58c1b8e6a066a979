"""Sends one planned exchange and records all that happens to it. It is never sent twice."""

import asyncio
import logging
import re
from contextlib import suppress
from time import perf_counter

import httpx
from django.conf import settings
from django.db import Error

from playground.base import database
from playground.base.bus import Alert, SessionChanged, bus
from playground.base.endings import Ending, ExchangeEnded
from playground.connections.outbound import open_response, read_chunks
from playground.engine.journal import Journal, Track, describe_loss
from playground.engine.planning import Job
from playground.engine.recorder import Recording, end_from_storage, save_result
from playground.runs.models import Chunk, State
from translators.limits import MAX_REPLY_BYTES, MEGABYTE
from translators.redaction import StreamRedactor, redact_text

logger = logging.getLogger(__name__)

# The message of a task's cancellation when the server, not the user, is stopping it.
SHUTDOWN = "shutdown"
MAX_PENDING_BYTES = MEGABYTE
SAVE_ATTEMPTS = 5
# Others may name the account or set a cookie, and a session can be shared.
RECORDED_HEADER = re.compile(
    r"content-(type|encoding|length)|transfer-encoding|date|server|via|location|cf-ray|x-should-retry|x-amzn-errortype"
    r"|.*(request-?id|ratelimit|retry-after|processing-ms).*"
)


class Sending:
    def __init__(self, job: Job, client: httpx.AsyncClient, journal: Journal) -> None:
        self._job, self._client, self._journal = job, client, journal
        self._exchange = job.exchange
        self._track = Track(job.exchange)
        self._redactor = StreamRedactor(job.endpoint.secrets)
        self._recording: Recording | None = None
        self._began: float | None = None

    async def run(self) -> None:
        """Whatever happens, the exchange ends in a named way. Only cancellation is passed on."""
        ending, detail = Ending.FINISHED, ""
        try:
            async with asyncio.timeout(settings.PROVIDER_TOTAL_TIMEOUT_S) as deadline:
                # A reply that cannot be stored is not worth paying for, so it times out at once.
                self._track.on_loss = lambda: None if deadline.expired() else deadline.reschedule(0)
                await self._transfer()
        except ExchangeEnded as ended:
            ending, detail = ended.ending, redact_text(ended.detail, self._job.endpoint.secrets)
        except TimeoutError:
            ending, detail = Ending.TIMED_OUT, f"The reply had not ended after {settings.PROVIDER_TOTAL_TIMEOUT_S:g} s."
        except asyncio.CancelledError as cancel:
            stopped_by_server = SHUTDOWN in cancel.args
            ending = Ending.INTERRUPTED if stopped_by_server else Ending.CANCELLED
            detail = "The server was shut down." if stopped_by_server else ""
            raise
        except Exception:
            logger.exception("Exchange %s failed inside Toolwire", self._exchange.id)
            ending, detail = Ending.INTERRUPTED, "Toolwire itself failed. The server's log has the details."
        finally:
            self._track.on_loss = None
            await asyncio.shield(self._end(ending, detail))

    async def _transfer(self) -> None:
        exchange, endpoint = self._exchange, self._job.endpoint
        if endpoint.problem:
            raise ExchangeEnded(Ending.UNSENT, endpoint.problem)
        headers = exchange.request_headers | endpoint.headers(exchange.target)
        tools = [tool.name for tool in exchange.conversation.tools]
        logger.info("Exchange %s: POST %s with tools %r", exchange.id, exchange.url, tools)
        self._start_clock()
        body = bytes(exchange.request_body)
        async with open_response(self._client, "POST", exchange.url, headers, body, self._start_clock) as response:
            self._begin(response)
            async for data in read_chunks(response):
                self._take(self._redactor.feed(data))
                if self._track.pending_bytes > MAX_PENDING_BYTES:
                    await self._journal.flush()

    def _start_clock(self) -> None:
        """Called again once connected, so that a lane is not slower for having had to open its connection."""
        self._began = perf_counter()

    def _begin(self, response: httpx.Response) -> None:
        exchange = self._exchange
        exchange.status = response.status_code
        exchange.response_headers = {
            name: redact_text(value, self._job.endpoint.secrets)
            for name, value in response.headers.items()
            if RECORDED_HEADER.fullmatch(name)
        }
        self._recording = Recording(exchange)

    def _take(self, data: bytes) -> None:
        if not data or self._recording is None:
            return
        room = MAX_REPLY_BYTES - self._recording.received_bytes
        if room:
            chunk = Chunk(data[:room], self._elapsed_ms())
            self._journal.append(self._track, chunk, urgent=self._recording.feed(chunk))
        if len(data) > room:
            raise ExchangeEnded(Ending.TOO_LARGE, f"The reply passed the limit of {MAX_REPLY_BYTES // MEGABYTE} MB.")

    def _elapsed_ms(self) -> float | None:
        return None if self._began is None else round((perf_counter() - self._began) * 1000, 1)

    async def _end(self, ending: Ending, detail: str) -> None:
        exchange, at_ms = self._exchange, self._elapsed_ms()
        if ending != Ending.TOO_LARGE:
            with suppress(ExchangeEnded):
                self._take(self._redactor.close())
        await self._journal.flush()
        if not self._track.lost:
            (self._recording or Recording(exchange)).end(ending, detail, at_ms)
        await self._save()
        calls = [call.name for call in exchange.reply.tool_calls]
        logger.info("Exchange %s: %s, status %s, calls %r", exchange.id, exchange.ending, exchange.status, calls)
        bus.publish(SessionChanged(self._job.session_id))

    async def _save(self) -> None:
        """Try for a while, since locks pass and disks get cleared. After that, the sweep ends the exchange."""
        for attempt in range(SAVE_ATTEMPTS):
            try:
                if lost := self._track.lost:
                    await database.write(end_from_storage, self._exchange, lost.ending, lost.detail)
                else:
                    await database.write(save_result, self._exchange)
            except Error as error:
                if attempt == 0:
                    bus.publish(Alert(self._job.session_id, describe_loss(error)))
                await asyncio.sleep(1)
            else:
                return
        self._exchange.state = State.FAILED
