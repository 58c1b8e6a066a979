import threading

from playground.runs.models import Exchange
from playground.sessions.draft import Lane
from playground.trials.models import Series
from playground.trials.tally import tally_run
from tests.support.engine import settle
from tests.support.provider import chat_call
from tests.support.sessions import HTMX, lane_at, make_session
from tests.support.waiting import wait_until

QUERY = '{"query": "q"}'


def repeat(client, session, trials, concurrency=1):
    return client.post(f"/s/{session.id}/repeat/start/", {"trials": trials, "concurrency": concurrency}, headers=HTMX)


def outcomes(session):
    [tally] = tally_run(session.runs.get()).values()
    return {outcome.label: len(trials) for outcome, trials in tally.groups}


def test_the_request_count_comes_first_and_the_limit_is_named(client, engine, provider):
    session = make_session([Lane(model="flaky"), lane_at(provider.url)])
    count = client.get(f"/s/{session.id}/repeat/", {"trials": 30, "concurrency": 2}, headers=HTMX).text
    assert "<b>60 requests</b>, 30 of them to real providers" in count
    assert "The limit is 100" in repeat(client, session, 101).text
    assert not session.runs.exists()


def test_concurrency_is_bounded_and_stop_keeps_the_finished_trials(client, engine, provider):
    for _ in range(3):
        provider.answer(*chat_call("search_docs", QUERY))
    provider.answer(*chat_call("search_docs", threading.Event()))
    session = make_session([lane_at(provider.url)])
    repeat(client, session, 50, concurrency=2)
    wait_until(lambda: len(provider.received) == 5)
    assert 'data-state="streaming"' in client.get(session.get_absolute_url()).text
    client.post(f"/s/{session.id}/runs/1/stop/", headers=HTMX)
    settle(engine)
    assert (outcomes(session), len(provider.received)) == ({"right": 3, "stopped": 2}, 5)
    assert "Ended after 5 of 50." in client.get(session.get_absolute_url()).text


def test_a_rate_limit_pauses_the_lane_and_is_counted_apart(client, engine, provider):
    provider.answer(*chat_call("search_docs", QUERY))
    provider.answer(b"{}", status=429, headers={"retry-after": "500"})
    session = make_session([lane_at(provider.url)])
    repeat(client, session, 5)
    wait_until(Series.objects.filter(paused_until__isnull=False).exists)
    page = client.get(session.get_absolute_url()).text
    assert [
        text for text in ("Paused, as the provider asked", "1 of 1 passed", "not counted") if text not in page
    ] == []
    assert (outcomes(session), Exchange.objects.count()) == ({"right": 1, "rate limited": 1}, 2)


def test_a_repeat_goes_on_after_its_pause(client, engine, provider):
    provider.answer(b"{}", status=429, headers={"retry-after-ms": "50"})
    provider.answer(*chat_call("search_docs", QUERY))
    session = make_session([lane_at(provider.url)])
    repeat(client, session, 3)
    settle(engine)
    assert outcomes(session) == {"right": 2, "rate limited": 1}


def test_a_refused_key_is_not_tried_a_hundred_times(client, engine, provider):
    provider.answer(b"{}", status=401)
    repeat(client, make_session([lane_at(provider.url)]), 100)
    settle(engine)
    assert len(provider.received) == 1


def test_a_fault_of_our_own_ends_the_repeat_and_is_logged(client, engine, monkeypatch, caplog):
    monkeypatch.setattr("playground.trials.series.place_job", lambda *_, **__: 1 / 0)
    repeat(client, make_session([Lane(model="flaky")]), 5)
    settle(engine)
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]
    assert not Series.objects.exists()
