"""Records the response of a passage whose request has been filed, as it arrives."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

from django.db import Error

from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.base.endings import Ending, ExchangeEnded
from playground.connections.inflating import Inflater
from playground.engine.live_recorder import LiveRecorder
from playground.runs.models import Chunk
from playground.taps.passage import Passage, as_text
from playground.traffic.models import Summary
from playground.traffic.summaries import PROGRESS_FIELDS, fields_of, note_progress
from translators.limits import MAX_REPLY_BYTES, MEGABYTE

# Decoding is done on the event loop, which also forwards. It lets the loop go this often.
_SLICE_S = 0.001


async def follow(passage: Passage, summary: Summary, recorder: LiveRecorder, turns: asyncio.Lock) -> None:
    """When this returns, the exchange has ended in memory. All who follow take `turns` to decode."""
    try:
        await _record(passage, summary, recorder, turns)
        ending, detail = passage.ending or Ending.INTERRUPTED, passage.ending_detail
        if passage.response_bytes > MAX_REPLY_BYTES:
            ending, detail = Ending.TOO_LARGE, f"The reply passed the limit of {MAX_REPLY_BYTES // MEGABYTE} MB."
    except ExchangeEnded as ended:
        # What we cannot inflate is no broken connection.
        ending, detail = Ending.INTERRUPTED if ended.ending == Ending.BROKEN else ended.ending, ended.detail
    passage.give_up()
    if ending != passage.ending:
        detail += " The app got all of it. Only this record stops short."
    # An SDK hangs up as soon as it has read the last frame, which may be before the stream's own end.
    await recorder.close(ending, detail, passage.duration_ms, may_be_whole=ending == Ending.CANCELLED)


async def _record(passage: Passage, summary: Summary, recorder: LiveRecorder, turns: asyncio.Lock) -> None:
    await passage.has_answer.wait()
    if passage.status is None:
        return
    headers = as_text(passage.response_headers)
    recorder.begin(passage.status, headers)
    inflater, progress, marked = Inflater(headers.get("content-encoding", "")), recorder.progress, (0, 0)
    async for batch in passage.batches():
        chunks = (Chunk(data, chunk.at_ms) for chunk in batch for data in inflater.feed(chunk.data))
        has_more = True
        while has_more:
            async with turns:
                has_more = _feed_some(recorder, chunks)
                await asyncio.sleep(0)
            await recorder.keep_up()
        news = sum(bool(block.name) for block in progress.blocks.values()), len(progress.findings)
        if news != marked and passage.ending is None:
            marked = news
            await _mark(summary, recorder)


def _feed_some(recorder: LiveRecorder, chunks: Iterator[Chunk]) -> bool:
    """Return whether more may be left."""
    stop_at = monotonic() + _SLICE_S
    for chunk in chunks:
        recorder.feed(chunk.data, chunk.at_ms)
        if monotonic() > stop_at:
            return True
    return False


async def _mark(summary: Summary, recorder: LiveRecorder) -> None:
    """So that the page shows a call or a fault while its reply is still streaming."""
    note_progress(summary, summary.exchange, recorder.progress)
    # The end of the exchange writes all of this again.
    with suppress(Error):
        await database.write(Summary.objects.filter(pk=summary.pk).update, **fields_of(summary, PROGRESS_FIELDS))
    bus.publish(SessionChanged(summary.session_id))
