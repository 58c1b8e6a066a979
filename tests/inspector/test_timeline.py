from datetime import timedelta

import pytest

from playground.pages.inspector.placing import place_exchange
from playground.pages.inspector.timeline import draw_band, read_clock
from playground.sessions.draft import Lane
from tests.inspector.stored import answered, fetch, fragments_in
from tests.support.provider import chat_call, chat_frame
from tests.support.sessions import make_run, make_session

pytestmark = pytest.mark.django_db
HEAD, FIRST, SECOND, END = chat_call("get_weather", '{"city":', '"Paris"}')
THOUGHT, TEXT = chat_frame({"reasoning_content": "Hm."}), chat_frame({"content": "So."})
BODY = (THOUGHT, THOUGHT, TEXT, HEAD, FIRST, b": keep-alive\n\n", SECOND, END)
TIMES = (100, 200, 250, 300, 350, 800, 1200, 1250)


@pytest.fixture
def add():
    """Add an exchange to a run of two lanes, so many milliseconds after the run began."""
    lanes = [Lane(model="first"), Lane(model="second")]
    run = make_run(make_session(lanes))

    def add_exchange(lane, after_ms, **details):
        exchange = answered(*BODY, times=TIMES, lane=lanes[lane], run=run, **details)
        exchange.started_at = run.created_at + timedelta(milliseconds=after_ms)
        exchange.save()
        return exchange

    return add_exchange


def clock_of(exchange):
    return read_clock(exchange, place_exchange(exchange.run.session, exchange))


def test_lanes_share_one_clock_and_a_keep_alive_hides_no_stall(add):
    exchange, _ = add(0, 0), add(1, 40)
    band = draw_band(clock_of(exchange).slots[1])
    assert [(bar.label, bar.start_ms, bar.end_ms) for bar in band.bars + band.stalls] == [
        ("Waiting", 40, 140),
        ("Reasoning", 140, 240),
        ("Text", 290, 290),
        ("get_weather", 340, 1240),
        ("Stall", 390, 1240),
    ]


def test_idle_time_between_turns_is_left_out(add):
    first = add(0, 0)
    add(0, 60_000, parent_id=first.id)
    clock = clock_of(first)
    assert [(slot.place.turn, slot.start_ms, slot.end_ms) for slot in clock.slots] == [(1, 0, 1250), (2, 1250, 2500)]
    assert clock.cuts == [(1250, 58_750)]


def test_a_trial_or_a_retried_exchange_is_drawn_with_its_own_neighbours(add):
    retried, retry, beside = add(0, 0), add(0, 5), add(1, 0)
    trial, trial_beside = add(0, 9, trial=1), add(1, 9, trial=1)
    for exchange, other in ((retried, beside), (retry, beside), (trial, trial_beside)):
        assert [(slot.place.letter, slot.exchange) for slot in clock_of(exchange).slots] == [
            ("A", exchange),
            ("B", other),
        ]


def test_a_replay_sends_each_lane_as_it_stood_and_only_when_it_changed(client, add):
    early, late = add(0, 0), add(1, 300)

    def moments(**query):
        return {
            int(key): html for key, html in fetch(client, early, "timeline/replay/", **query).json()["moments"].items()
        }

    assert fragments_in(moments(ms=360)[early.id]) == [(4, '{"city":')]
    assert "waiting" in moments(ms=360)[late.id]
    assert list(moments(ms=410, since=360)) == [late.id]
    assert moments(ms=1300, since=1240)[early.id] == ""
    assert fragments_in(moments(ms=360, since=1300)[early.id]) == [(4, '{"city":')]


@pytest.mark.parametrize("opening", [[], ["Hm. "]], ids=["from the first frame", "after text"])
def test_text_that_is_held_back_is_neither_a_stall_nor_waiting(opening):
    pieces = [*opening, "[TOOL", "_CALLS]", '[{"na', 'me": "get_', 'weather", "argu', 'ments": {}}]']
    bodies = [*(chat_frame({"content": piece}) for piece in pieces), chat_frame(finish_reason="stop")]
    exchange = answered(*bodies, times=[300 * count for count in range(1, len(bodies) + 1)])
    band = draw_band(clock_of(exchange).slots[0])
    assert [call.name for call in exchange.reply.tool_calls] == ["get_weather"]
    assert (band.stalls, band.bars[0].end_ms) == ([], 300)
