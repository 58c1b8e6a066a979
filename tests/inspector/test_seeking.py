from pathlib import Path

import pytest

from playground.base.endings import Ending
from playground.pages.inspector.moments import cards_at
from playground.runs import frame_cache as cache
from playground.runs.progress import Progress
from playground.sessions.draft import Lane
from tests.inspector.stored import address, answered, fetch, finish, fragments_in, long_call, plan, receive, text_of
from tests.support.provider import chat_call, chat_frame
from tests.support.sessions import make_session
from translators.decoding import Decoder
from translators.framing import split_frames

pytestmark = pytest.mark.django_db
FAULTS = sorted(Path(__file__).parents[1].glob("fixtures/faults/*/*/response.*"))
WEATHER = (
    chat_frame({"content": "Looking."}),
    *chat_call("get_weather", '{"ci', 'ty": "Pa', 'ris", "unit": "kelvin"}'),
)


def seek(client, exchange, **query):
    return fetch(client, exchange, "frames/seek/", **query).json()


def listed(client, exchange, **query):
    return [row["frame"] for row in fetch(client, exchange, "frames/rows/", **query).json()["rows"]]


@pytest.mark.parametrize("path", FAULTS, ids=lambda path: f"{path.parts[-3]}/{path.parts[-2]}")
def test_each_moment_is_what_a_decoder_had_after_that_frame(path, client):
    body = path.read_bytes()
    exchange = answered(body, lane=Lane(dialect=path.parts[-3], model="m"))
    decoder = Decoder(exchange.target, exchange.conversation.tools, preview_leaks=True)
    events = decoder.feed(body) + decoder.close()
    frames = split_frames(body)
    with cache.open_index(exchange) as index:
        assert b"".join(map(index.raw, range(len(frames)))) == body
        for frame in range(len(frames)):
            progress = Progress()
            progress.apply(event for event in events if event.frame <= frame)
            expected = [(b.kind, b.name, b.text, progress.calls.get(b.call_id)) for b in progress.blocks.values()]
            assert [(c.block.kind, c.block.name, c.block.text, c.call) for c in cards_at(index, frame)] == expected
    assert seek(client, exchange, frame=10**6, view="pretty")["frame"] == len(frames) - 1


def test_a_frame_shows_its_time_bytes_events_and_the_lane_then(client):
    reply = seek(client, answered(*WEATHER), frame=3)
    assert (reply["frame"], reply["ms"], reply["nextMs"], reply["page"]["total"]) == (3, 40, 50, 7)
    detail, moment = text_of(reply["detail"]), text_of(reply["moment"])
    assert WEATHER[3].decode().replace("\n", "↵\n") in detail
    assert '"event": "ArgumentsDelta"' in detail
    assert fragments_in(reply["moment"]) == [(2, '{"ci'), (3, 'ty": "Pa')]
    assert "at frame 4 of 7" in moment
    assert 'city"Pa"' in moment
    assert "kelvin" not in moment


def test_a_frame_split_between_chunks_has_the_time_of_its_last_byte(client):
    first, second = WEATHER[:2]
    exchange = answered(first[:9], first[9:] + second[:9], second[9:], times=[5, 70, 900])
    assert [seek(client, exchange, frame=frame)["ms"] for frame in (0, 1)] == [70, 900]


@pytest.mark.parametrize(
    ("query", "frames"),
    [
        ({}, [0, 1, 2, 3, 4, 5, 6]),
        ({"filter": "text"}, [0]),
        ({"filter": "reasoning"}, []),
        ({"q": "PARIS"}, [3, 4]),
        ({"q": "[DONE]"}, [6]),
        ({"q": "get_weather", "filter": "calls"}, [1]),
        ({"q": ".*"}, []),
    ],
)
def test_filter_and_search(client, query, frames):
    assert listed(client, answered(*WEATHER), **query) == frames


def test_steps_follow_the_filter_and_stop_at_its_ends(client):
    exchange = answered(*WEATHER)
    moves = [(None, 1), (0, 1), (3, 1), (4, 1), (6, -1), (6, -9), (1, -1)]
    reached = [seek(client, exchange, q="paris", frame="" if at is None else at, steps=by) for at, by in moves]
    assert [reply["frame"] for reply in reached] == [3, 3, 4, 4, 4, 3, 1]
    assert [reply["position"] for reply in reached] == [0, 0, 1, 1, 1, 0, None]


def test_next_finding_goes_round(client):
    exchange = answered(WEATHER[0], b"data: {oops\n\n", *WEATHER[1:])
    marked = listed(client, exchange, filter="findings")
    assert marked == sorted({finding.frame for finding in exchange.reply.findings})
    assert marked[0] == 1
    assert [seek(client, exchange, frame=at, finding="next")["frame"] for at in (0, 1, 7)] == [1, marked[1], 1]


def test_playing_reaches_what_had_arrived_by_then(client):
    assert seek(client, answered(*WEATHER), frame=1, ms=45)["frame"] == 3


def test_a_fragment_deep_in_a_call_and_its_frame_lead_to_each_other(client):
    exchange = long_call(3_000)
    moment = seek(client, exchange, frame=2_500)["moment"]
    assert fragments_in(moment)[-1] == (2_500, "02500 ")
    assert 'query"00002 00003' in text_of(moment)
    (block,) = exchange.blocks
    offset = block.text.index("02500")
    found = [seek(client, exchange, part=block.part, offset=offset + by)["frame"] for by in (-1, 0, 5, 6)]
    assert found == [2_499, 2_500, 2_500, 2_501]
    assert listed(client, exchange, page=59) == list(range(2_950, 3_000))


@pytest.mark.parametrize(
    ("payload", "reason"),
    [(b"{oops", "not JSON"), (b'{"a":1,"a":2}', "repeats a key"), (b"[" * 500 + b"]" * 500, "nested too deeply")],
)
def test_a_pretty_view_that_fails_falls_back_to_the_bytes(client, payload, reason):
    exchange = answered(WEATHER[0], b"data: " + payload + b"\n\n")
    detail = text_of(seek(client, exchange, frame=1, view="pretty")["detail"])
    assert reason in detail
    assert f"data: {payload.decode()}" in detail


def test_odd_bytes_stay_visible_and_stay_text(client):
    exchange = answered(WEATHER[0], b"data: <img src=x>\x00\xff\r\n\r\n")
    raw = seek(client, exchange, frame=1)["detail"]
    assert "data: <img src=x>␀\\xff␍↵" in text_of(raw)
    assert "<img" not in raw + str(fetch(client, exchange, "frames/rows/").json())
    assert "0010  3e 00 ff 0d 0a 0d 0a" in text_of(seek(client, exchange, frame=1, view="hex")["detail"])


def test_a_binary_frame_is_hex_with_its_payload_one_click_away(client, run):
    (exchange,) = run(make_session([Lane(dialect="bedrock-converse", model="single-call")]))
    assert f"0000  {exchange.read_body()[:16].hex(' ')}" in text_of(seek(client, exchange, frame=0)["detail"])
    assert '"role": "assistant"' in text_of(seek(client, exchange, frame=0, view="pretty")["detail"])


def test_the_index_keeps_up_and_drops_the_cut_that_stopping_caused(client):
    exchange = plan()
    assert seek(client, exchange, frame=0) == {"frame": None}
    receive(exchange, WEATHER[:3])
    assert listed(client, exchange, filter="calls") == [1, 2]
    receive(exchange, WEATHER[3:4])
    assert listed(client, exchange, filter="calls") == [1, 2, 3]
    finish(exchange, Ending.CANCELLED)
    last = seek(client, exchange, frame=3)
    assert "cut off" in last["moment"]
    assert "stream-cut" not in last["detail"]


def test_an_exchange_is_decoded_once_and_the_cache_is_bounded(monkeypatch):
    def index_of(exchange):
        with cache.open_index(exchange) as index:
            return index

    first, second = answered(*WEATHER), answered(*WEATHER)
    kept = index_of(first)
    index_of(second)
    assert index_of(first) is kept
    monkeypatch.setattr(cache, "MAX_WEIGHT_BYTES", 1)
    assert index_of(second) is index_of(second)
    assert index_of(first) is not kept


@pytest.mark.parametrize("query", ["frame=two", "frame=1.5", "frame=" + "9" * 50, "filter=x", "view=x"])
def test_a_mistyped_address_names_the_parameter(client, query):
    response = client.get(address(answered(*WEATHER), f"frames/?{query}"))
    assert response.status_code == 400
    assert f"“{query.partition('=')[0]}” in this address" in response.text
