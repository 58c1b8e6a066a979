import asyncio
import gzip
import io
import json

import brotli
import httpx
import pytest

from playground.replay.answers import Answer
from playground.replay.app import ReplayApp
from playground.replay.recordings import read_recordings
from playground.session_files.packing import pack
from playground.session_files.writing import write_compact
from playground.sessions.draft import Lane
from tests.replay.files import URL, exchange, replaying, request, session_file
from tests.support.sessions import make_session
from tests.translators.captures.test_files import REQUEST, STREAM, entry, har
from tests.translators.redaction.samples import PASSWORD
from translators import DIALECTS, Decoder, Target
from translators.errors import InputError
from translators.replay import Matcher

PATH = "/v1/chat/completions"


def chunks_of(client, body, path=PATH):
    """What came, and whether the stream broke."""
    chunks = []
    try:
        with client.stream("POST", path, json=body) as response:
            chunks.extend(response.iter_raw())
    except httpx.TransportError:
        return chunks, "broke"
    return chunks, response.status_code


def test_the_answer_has_the_recorded_status_headers_and_chunks():
    headers = {"content-type": "text/x-odd", "x-request-id": "é\r\n1", "content-encoding": "br", "content-length": "1"}
    recorded = exchange(request(), b"da", b"ta\xff", b"", b"\n\n", status=429, response_headers=headers | {"a b": "c"})
    with replaying(session_file(recorded)) as (client, _), client.stream("POST", PATH, json=request()) as response:
        assert (response.status_code, list(response.iter_raw())) == (429, [b"da", b"ta\xff", b"\n\n"])
    assert dict(response.headers) == {
        "content-type": "text/x-odd",
        "x-request-id": "é  1",
        "transfer-encoding": "chunked",
    }


def test_each_ending_happens_again_at_the_same_place(caplog):
    expected = {
        "broken": ([b"a", b"b"], "broke"),
        "timed-out": ([b"a", b"b"], "broke"),
        "cancelled": ([b"a", b"b"], 200),
    }
    unanswered = ("unreachable", "timed-out", "cancelled")
    file = session_file(
        *(exchange(request(ending), b"a", b"b", ending=ending) for ending in expected),
        *(exchange(request(), status=None, ending=ending) for ending in unanswered),
        exchange(request(), b"ignored", status=204),
    )
    with replaying(file) as (client, app):
        assert {ending: chunks_of(client, request(ending)) for ending in expected} == expected
        assert [chunks_of(client, request()) for _ in range(4)] == [*[([], "broke")] * 3, ([], 204)]
    assert (app.answered, app.missed, caplog.text) == (7, 0, "")


def test_equal_requests_are_answered_in_the_order_in_which_they_started():
    file = session_file(
        exchange(request(), b"second", at_s=2),
        exchange(request(), status=None, ending="unsent"),
        exchange(request(), b"first", at_s=1),
    )
    with replaying(file) as (client, _):
        first, second, third = (client.post(PATH, json=request()) for _ in range(3))
    assert (first.text, second.text, third.status_code) == ("first", "second", 400)


@pytest.mark.parametrize("location", ["https://api.openai.com/v2/x?a=1", "//api.openai.com//v2/x?a=1", "/v2/x?a=1"])
def test_a_redirect_never_leads_to_the_provider(location):
    with replaying(session_file(exchange(request(), status=307, response_headers={"Location": location}))) as (
        client,
        _,
    ):
        assert client.post(PATH, json=request()).headers["location"] == "/v2/x?a=1"


def test_a_compressed_request_matches_and_a_damaged_one_misses():
    body = json.dumps(request()).encode()
    file = session_file(
        exchange(body, b"1", request_headers={"content-encoding": "zstd"}),
        exchange(gzip.compress(body), b"2", request_headers={"content-encoding": "gzip"}),
    )
    sent = [("gzip", gzip.compress(body)), ("br", brotli.compress(body)), ("gzip", body), ("lzw", body)]
    with replaying(file) as (client, app):
        texts = [client.post(PATH, content=data, headers={"content-encoding": name}).text for name, data in sent]
    assert (texts[:2], app.missed) == (["1", "2"], 2)
    assert "compression is damaged" in texts[2]


def test_a_miss_is_an_error_in_each_dialects_shape():
    with replaying(session_file(exchange(request(), b"1"))) as (client, app):
        for dialect in DIALECTS.values():
            response = client.post(dialect.prefix + dialect.route.write("m", stream=True), json=request("Other"))
            decoder = Decoder(Target(dialect.id), status=response.status_code)
            decoder.feed(response.content)
            decoder.close()
            assert (response.status_code, response.headers["x-should-retry"]) == (400, "false")
            assert app.lines[-1].partition(": ")[2] in decoder.reply.error.message
    assert app.missed == len(DIALECTS)


def test_what_is_no_model_call_is_refused_and_is_no_miss():
    upgrade = {"connection": "upgrade", "upgrade": "websocket"}
    with replaying(session_file(exchange(request(), b"1"))) as (client, app):
        responses = [
            client.get("/v1/models?key=hidden"),
            client.post("/v1/files", content=b"x"),
            client.post(PATH, json=request(), headers={"origin": "https://example.com"}),
            client.get("/v1/responses", headers=upgrade),
        ]
    assert [response.status_code for response in responses] == [404, 404, 403, 400]
    assert "Websockets cannot be replayed" in responses[3].text
    assert app.lines[0] == "GET /v1/models: This is not a call to a model, and a recording holds only those."
    assert (app.answered, app.missed, app.refused) == (0, 0, 4)


@pytest.mark.parametrize(("pace", "times"), [(True, [1, 1, 5, 9]), (False, [0, 0, 0, 0])])
async def test_pace_keeps_the_timings(pace, times, monkeypatch):
    clock, sent, matcher = [0], [], Matcher()
    matcher.add(URL, b"{}", Answer(200, (), b"ab", [(1, 1000), (1, 5000)], wait_ms=1000, duration_ms=9000), "it")
    messages = asyncio.Queue()
    messages.put_nowait({"type": "http.request", "body": b"{}", "more_body": False})

    async def wait(futures, timeout):
        clock[0] += timeout

    async def send(message):
        sent.append(clock[0])

    with monkeypatch.context() as patch:
        patch.setattr(asyncio, "wait", wait)
        patch.setattr(asyncio.get_running_loop(), "time", lambda: clock[0])
        await ReplayApp(matcher, print, pace)(
            {"method": "POST", "raw_path": PATH.encode(), "headers": []}, messages.get, send
        )
    assert sent == times


def test_an_app_that_hangs_up_ends_a_paced_answer(caplog):
    file = session_file(exchange(request(), (b"now", 0), (b"in an hour", 3_600_000)))
    with replaying(file, pace=True) as (client, _), client.stream("POST", PATH, json=request()) as response:
        assert next(response.iter_raw()) == b"now"
    assert caplog.text == ""


def test_a_har_is_replayed_with_its_failed_connections():
    failed = entry() | {"response": {"status": 0}}
    file = har(entry(), failed, entry(text=STREAM.decode(), _chunks=[[7, 0], [len(STREAM) - 7, 1]]))
    assert read_recordings(io.BytesIO(file), Matcher()).notes == [
        "Left out, for lack of a request or a response: /log/entries/0."
    ]
    with replaying(gzip.compress(file)) as (client, _):
        answers = [chunks_of(client, json.loads(REQUEST)) for _ in range(2)]
    assert answers == [([], "broke"), ([STREAM[:7], STREAM[7:]], 200)]


def test_a_pasted_capture_needs_no_address_and_no_headers():
    pasted = exchange({"contents": []}, b"data: {}\n\n", dialect="gemini", url="", status=None, response_headers={})
    with replaying(session_file(pasted)) as (client, _):
        response = client.post("/v1beta/models/m:streamGenerateContent?alt=sse", json={"contents": []})
    assert (response.text, response.headers["content-type"]) == ("data: {}\n\n", "text/event-stream; charset=utf-8")


def test_an_export_with_shared_and_masked_requests_answers_the_requests_that_made_it(run):
    lanes = [Lane(dialect=dialect, model="parallel-calls") for dialect in DIALECTS]
    session = make_session(lanes, system=f"DB_PASSWORD={PASSWORD}\n" + "Be brief. " * 200)
    exchanges, file = run(session), write_compact(pack(session))
    assert PASSWORD.encode() not in file
    with replaying(file) as (client, _):
        for each in exchanges:
            with client.stream("POST", httpx.URL(each.url).path, content=bytes(each.request_body)) as response:
                assert list(response.iter_raw()) == [chunk.data for chunk in each.read_chunks()]


def test_a_file_with_nothing_to_replay_is_refused():
    with pytest.raises(InputError, match=r"no exchange to replay\. Left out.*exchange 1 of run 1"):
        read_recordings(io.BytesIO(session_file(exchange(b"", b"a reply alone"))), Matcher())
