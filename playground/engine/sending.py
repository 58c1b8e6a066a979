"""Sends one planned exchange, and hands all that happens to a recorder. It is never sent twice."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable

import httpx
from django.conf import settings

from playground.base.endings import Ending, ExchangeEnded
from playground.connections.outbound import open_response, read_chunks
from playground.engine.live_recorder import LiveRecorder
from playground.engine.planning import Job

logger = logging.getLogger(__name__)

# The message of a task's cancellation when the server, not the user, is stopping it.
SHUTDOWN = "shutdown"
_ASK_GROWTH = 1.25


async def send(job: Job, client: httpx.AsyncClient, recorder: LiveRecorder) -> None:
    """Whatever happens, the exchange ends in a named way. Only cancellation is passed on."""
    ending, detail = Ending.FINISHED, ""
    try:
        async with asyncio.timeout(settings.PROVIDER_TOTAL_TIMEOUT_S) as deadline:
            # A reply that cannot be stored is not worth paying for, so it times out at once.
            recorder.on_loss(lambda: None if deadline.expired() else deadline.reschedule(0))
            await _transfer(job, client, recorder)
    except ExchangeEnded as ended:
        ending, detail = ended.ending, ended.detail
    except TimeoutError:
        ending, detail = Ending.TIMED_OUT, f"The reply had not ended after {settings.PROVIDER_TOTAL_TIMEOUT_S:g} s."
    except asyncio.CancelledError as cancel:
        stopped_by_server = SHUTDOWN in cancel.args
        ending = Ending.INTERRUPTED if stopped_by_server else Ending.CANCELLED
        detail = "The server was shut down." if stopped_by_server else ""
        raise
    except Exception:
        logger.exception("Exchange %s failed inside Toolwire", job.exchange.id)
        ending, detail = Ending.INTERRUPTED, "Toolwire itself failed. The server's log has the details."
    finally:
        recorder.on_loss(None)
        await asyncio.shield(recorder.end(ending, detail))


async def _transfer(job: Job, client: httpx.AsyncClient, recorder: LiveRecorder) -> None:
    exchange, endpoint = job.exchange, job.endpoint
    if endpoint.problem:
        raise ExchangeEnded(Ending.UNSENT, endpoint.problem)
    headers = exchange.request_headers | endpoint.headers(exchange.target)
    tools = [tool.name for tool in exchange.conversation.tools]
    logger.info("Exchange %s: POST %s with tools %r", exchange.id, exchange.url, tools)
    recorder.start_clock()
    # The clock starts again once connected, so that a lane is not slower for having had to open its connection.
    async with open_response(
        client, "POST", exchange.url, headers, exchange.request_body, recorder.start_clock
    ) as response:
        recorder.begin(response.status_code, response.headers)
        chunks = read_chunks(response)
        async for data in _until_enough(job.is_enough, response.status_code, chunks) if job.is_enough else chunks:
            recorder.feed(data)
            await recorder.keep_up()


async def _until_enough(
    is_enough: Callable[[int, bytes], bool], status: int, chunks: AsyncIterator[bytes]
) -> AsyncIterator[bytes]:
    body, asked_at = bytearray(), 0
    while True:
        # Each answer reads all the bytes again, so it is asked for less often as they grow.
        if len(body) >= asked_at * _ASK_GROWTH:
            asked_at = len(body)
            if await asyncio.to_thread(is_enough, status, bytes(body)):
                raise ExchangeEnded(Ending.CANCELLED, "Toolwire hung up once it knew that the request was accepted.")
        if (data := await anext(chunks, None)) is None:
            return
        body += data
        yield data
