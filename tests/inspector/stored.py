"""Exchanges put straight into the database, and ways to read the inspector's replies."""

import html
import re

from playground.base.endings import Ending
from playground.connections.endpoints import endpoint_of, list_endpoints
from playground.engine.planning import plan_exchange
from playground.engine.recorder import Recorder, save_result
from playground.runs.models import Chunk, ChunkBatch
from playground.sessions.draft import Lane
from tests.support.provider import chat_call
from tests.support.sessions import HTMX, make_run, make_session


def plan(lane=None, conversation=None, run=None, **details):
    lane = lane or Lane(model="single-call")
    run = run or make_run(make_session([lane]))
    endpoint = endpoint_of(lane, list_endpoints(None))
    return plan_exchange(run, lane, conversation or run.inputs.conversation(), endpoint, **details).exchange


def receive(exchange, bodies, times=None, status=200):
    """Store more chunks, 10 ms apart unless `times` says otherwise."""
    stored = list(exchange.read_chunks())
    times = times or [10.0 * (len(stored) + count) for count in range(1, len(bodies) + 1)]
    chunks = [Chunk(data, at_ms) for data, at_ms in zip(bodies, times, strict=True)]
    ChunkBatch.of(exchange.id, sum(len(chunk.data) for chunk in stored), chunks).save()
    exchange.status, exchange.state = status, "streaming"
    exchange.save()
    return exchange


def finish(exchange, ending=Ending.FINISHED, at_ms=None):
    recorder = Recorder(exchange)
    for chunk in exchange.read_chunks():
        recorder.feed(chunk)
    recorder.end(ending, "The reason.", at_ms)
    save_result(exchange)
    return exchange


def answered(*bodies, times=None, status=200, **details):
    return finish(receive(plan(**details), bodies, times, status))


def long_call(frames):
    """A call of exactly so many frames. Frame n, from 2, carries its own number in six characters."""
    numbers = (f"{frame:05} " for frame in range(2, frames - 3))
    return answered(*chat_call("search_docs", '{"query": "', *numbers, '"}'))


def address(exchange, path=""):
    return f"/s/{exchange.run.session_id}/exchanges/{exchange.id}/{path}"


def fetch(client, exchange, path="", **query):
    response = client.get(address(exchange, path), query or None, headers=HTMX)
    assert response.status_code == 200, response.content
    return response


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def fragments_in(markup):
    found = re.findall(r'<span data-frame="(\d+)">(.*?)</span>', markup, re.DOTALL)
    return [(int(frame), html.unescape(text)) for frame, text in found]
