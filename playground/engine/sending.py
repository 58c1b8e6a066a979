"""Sends one planned exchange, and hands all that happens to a recorder. It is never sent twice."""

import asyncio
import logging

import httpx
from django.conf import settings

from playground.base.endings import Ending, ExchangeEnded
from playground.connections.outbound import open_response, read_chunks
from playground.engine.live_recorder import LiveRecorder
from playground.engine.planning import Job

logger = logging.getLogger(__name__)

# The message of a task's cancellation when the server, not the user, is stopping it.
SHUTDOWN = "shutdown"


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
        async for data in read_chunks(response):
            recorder.feed(data)
            await recorder.keep_up()
