import threading

import pytest

from playground.base.bus import Alert, bus
from playground.base.refusal import Refusal
from playground.connections.endpoints import list_endpoints
from playground.engine import auto_continue
from playground.engine.planning import plan_exchange
from playground.sessions.draft import Lane, MockResult
from tests.conversations.forms import words_of
from tests.support.engine import settle
from tests.support.provider import chat_call
from tests.support.sessions import lane_at, make_run
from tests.support.waiting import wait_until
from translators.conversation import ToolChoice

SUNNY = MockResult(kind="template", text="Sunny in {{city}}")
ALWAYS = ToolChoice(mode="required")


def test_the_loop_ends_with_an_answer_in_text(visit, run):
    page = visit(mock=SUNNY, auto_continue=True)
    first, second = run(page.session)
    assert (second.parent_id, second.reply.text) == (first.id, "Simulated answer: get_weather returned Sunny in Paris")
    assert "Auto-continue stopped. The model made no further call." in words_of(page.page())


def test_nothing_continues_unless_it_is_switched_on(visit, run):
    assert len(run(visit(mock=SUNNY).session)) == 1


def test_an_error_mock_is_sent_as_an_error(visit, run):
    lane = Lane(dialect="anthropic", model="single-call")
    _, second = run(visit(lane, mock=MockResult(kind="error", text="Down"), auto_continue=True).session)
    assert b'"content":"Down","is_error":true' in bytes(second.request_body).replace(b" ", b"")


@pytest.mark.parametrize(
    ("model", "mock", "reason"),
    [
        ("single-call", None, "There was no mock result for get_weather."),
        ("cut-off-arguments", SUNNY, "The arguments of get_weather are cut off"),
        ("single-call", MockResult(kind="template", text="{{town}}"), "The mock’s template needs the argument “town”"),
    ],
)
def test_a_call_that_cannot_be_answered_ends_the_loop(visit, run, model, mock, reason):
    page = visit(Lane(model=model), mock=mock, auto_continue=True)
    assert len(run(page.session)) == 1
    assert f"Auto-continue stopped. {reason}" in words_of(page.page())


def test_a_failed_turn_is_not_continued(visit, run):
    (only,) = run(visit(Lane(model="error-mid-stream"), mock=SUNNY, auto_continue=True).session)
    assert only.state == "failed"


def test_the_turn_limit_ends_the_loop_and_leaves_continue(visit, run, engine):
    page = visit(mock=SUNNY, auto_continue=True, tool_choice=ALWAYS, turn_limit=3)
    *_, third = run(page.session)
    assert "It reached the turn limit of 3." in words_of(page.page())
    page.post(f"turns/{third.id}/continue/")
    settle(engine)
    assert len(page.exchanges) == 4


def test_no_conversation_passes_fifty_turns(visit, run):
    page = visit(mock=SUNNY, auto_continue=True, tool_choice=ALWAYS, turn_limit=50)
    exchanges = run(page.session)
    assert [exchange.state for exchange in exchanges] == ["done"] * 50
    assert "limit of 50 turns" in words_of(page.page())
    response = page.post(f"turns/{exchanges[-1].id}/continue/")
    assert (response.status_code, "limit of 50 turns" in response.text) == (400, True)


def test_stop_ends_the_loop_during_a_turn(visit, engine, provider):
    provider.answer(*chat_call("get_weather", '{"city": "Oslo"}'))
    provider.answer(*chat_call("get_weather", '{"city": "Oslo"}', threading.Event()))
    page = visit(lane_at(provider.url), mock=SUNNY, auto_continue=True)
    page.post("run/")
    wait_until(lambda: len(provider.received) == 2)
    page.post("runs/1/stop/")
    settle(engine)
    assert [exchange.state for exchange in page.exchanges] == ["done", "cancelled"]
    assert len(provider.received) == 2


def test_stop_between_turns_leaves_nothing_waiting(visit, engine, provider, monkeypatch):
    provider.answer(*chat_call("get_weather", '{"city": "Oslo"}'))
    page = visit(lane_at(provider.url), mock=SUNNY, auto_continue=True)
    planning, stopped = threading.Event(), threading.Event()
    plan_next = auto_continue._plan_next

    def plan_slowly(*arguments):
        planning.set()
        stopped.wait(60)
        return plan_next(*arguments)

    monkeypatch.setattr(auto_continue, "_plan_next", plan_slowly)
    page.post("run/")
    assert planning.wait(60)
    page.post("runs/1/stop/")
    wait_until(lambda: all(task.cancelling() for task in list(engine._tasks)))
    stopped.set()
    settle(engine)
    assert [exchange.state for exchange in page.exchanges] == ["done", "cancelled"]
    assert len(provider.received) == 1


def test_a_refused_request_ends_the_loop_and_viewers_are_told(visit, run, monkeypatch):
    def refuse(*arguments, **options):
        raise Refusal("Too many requests.")

    signals = []
    monkeypatch.setattr(auto_continue, "plan_exchange", refuse)
    monkeypatch.setattr(bus, "publish", signals.append)
    session = visit(mock=SUNNY, auto_continue=True).session
    assert len(run(session)) == 1
    assert Alert(session.id, "Auto-continue stopped. Too many requests.") in signals


def test_trials_of_one_lane_loop_side_by_side(visit, engine):
    run = make_run(visit(mock=SUNNY, auto_continue=True).session, trials=2)
    lane, endpoint = run.inputs.lanes[0], list_endpoints(None)["simulator"]
    jobs = [plan_exchange(run, lane, run.inputs.conversation(), endpoint, trial=trial) for trial in range(2)]
    lasts = [engine.wait_for(auto_continue.converse(job, run.inputs)) for job in jobs]
    assert [(last.trial, last.parent_id) for last in lasts] == [(0, jobs[0].exchange.id), (1, jobs[1].exchange.id)]


def test_a_lane_says_that_its_run_still_loops_after_the_switch_is_turned_off(visit, run):
    page = visit(mock=SUNNY, auto_continue=True)
    run(page.session)
    assert "stays on" not in words_of(page.page())
    page.session.draft.auto_continue = False
    page.session.save()
    assert "Auto-continue stays on until the next Run" in words_of(page.page())
