"""Cases in a session: adding and editing them, running them, and the matrix."""

import json
import re
import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from playground.session_files.packing import pack
from playground.session_files.reading import read_session_file
from playground.session_files.restoring import import_file
from playground.session_files.writing import write_compact
from playground.sessions.changing import changing
from playground.sessions.draft import Lane
from playground.sessions.expectation import Expectation
from playground.trials.tally import as_percent, tally_run
from tests.support.choosing import choose_by_description, tools_described
from tests.support.engine import settle
from tests.support.provider import Script, chat_call
from tests.support.sessions import HTMX, case_of, lane_at, make_session
from tests.support.waiting import wait_until
from translators.errors import InputError

TOOLS = {"weather": "Forecast of rain", "search": "Look through manuals about snow"}


@pytest.fixture
def session(engine, provider):
    provider.scripts.append(choose_by_description)
    cases = [
        case_of("Will it rain?", "weather"),
        case_of("Will it snow?", "weather"),
        case_of("Open the manuals", "search", query="q"),
        case_of("Thanks", ""),
    ]
    lanes = [lane_at(provider.url, model="picky"), lane_at(provider.url, model="picky-terse")]
    return make_session(lanes, tools=tools_described(**TOOLS), cases=cases)


@pytest.fixture
def post(client, session):
    def send(path, **data):
        response = client.post(f"/s/{session.id}/{path}", data, headers=HTMX)
        session.refresh_from_db()
        return response

    return send


@pytest.fixture
def get(client, session):
    return lambda path="": client.get(f"/s/{session.id}/{path}", headers=HTMX).text


@pytest.fixture
def run_cases(post, engine, session):
    def start(trials=1):
        assert post("cases/run/start/", trials=trials, concurrency=2).status_code == 200
        settle(engine)
        return session.runs.latest("number")

    return start


def labels(run):
    return [
        [[trial.outcome.label for trial in tally.by_case[case.id]] for case in run.inputs.cases]
        for tally in tally_run(run).values()
    ]


def shown_cases(page):
    return re.findall(r'data-case="(\w+)"', page)


def test_each_case_is_sent_in_each_lane_and_judged_by_its_own_expectation(run_cases, provider):
    assert labels(run_cases(trials=2)) == [
        [["right"] * 2, ["called search instead"] * 2, ["right"] * 2, ["right"] * 2],
        [["no call"] * 2, ["no call"] * 2, ["no call"] * 2, ["right"] * 2],
    ]
    assert len(provider.received) == 16


def test_repeats_that_agree_do_not_narrow_the_interval(run_cases):
    once, often = (next(iter(tally_run(run_cases(trials)).values())) for trials in (1, 5))
    assert (once.percent, once.interval_percent) == (often.percent, often.interval_percent) == (75, (30, 95))


def test_a_rate_is_never_rounded_to_all_or_none():
    assert [as_percent(rate) for rate in (0, 0.001, 0.5, 0.999, 1)] == [0, 1, 50, 99, 100]


def test_the_matrix_filters_and_names_the_tools_that_were_mixed_up(run_cases, get, session):
    run_cases()
    ids = [case.id for case in session.draft.cases]
    assert (shown_cases(get()), shown_cases(get("?show=failures"))) == (ids, ids[:3])
    assert "<code>search</code> in place of <code>weather</code>" in get()
    assert shown_cases(get("?show=disagreements&page=99")) == ids[:3]


def test_lanes_that_fail_alike_do_not_disagree(run_cases, get, session):
    with changing(session) as draft:
        draft.lanes[1].model = "picky"
    run_cases()
    assert (len(shown_cases(get("?show=failures"))), shown_cases(get("?show=disagreements"))) == (1, [])


def test_a_cell_opens_with_its_case_and_all_its_trials(run_cases, get, session):
    run = run_cases(trials=3)
    trials = tally_run(run)[session.draft.lanes[0].id].by_case[session.draft.cases[1].id]
    panel = get(trials[0].address)
    assert [text for text in ("Will it snow?", "<td>weather</td>", "<td>search {") if text not in panel] == []
    assert [trial.number for trial in trials if f"exchanges/{trial.exchange_id}/" in panel] == [1, 2, 3]


def test_a_run_keeps_its_cases_and_models_when_they_change(run_cases, get, post, session):
    before = labels(run := run_cases())
    post("cases/clear/")
    with changing(session) as draft:
        draft.lanes[0].model = "another"
    assert (labels(run), len(shown_cases(get()))) == (before, 4)
    assert re.search(r"<b>picky</b>.*before this lane was changed", get())


def test_two_runs_compare_case_by_case_and_leave_out_an_edited_case(run_cases, get, session):
    run_cases()
    with changing(session) as draft:
        draft.tools = tools_described(weather="Forecast of rain or snow, with thanks", search="Look through manuals")
        draft.change_case(draft.cases[2].id, expectation=None)
    run_cases()
    sheet = " ".join(get("runs/2/compare/1/").split())
    assert "1 fixed, 1 regressed, 1 unchanged" in sheet
    assert "No change overall" in sheet
    assert "1 case is left out" in sheet


def test_a_change_that_fixes_many_cases_is_not_put_down_to_chance(run_cases, get, session):
    with changing(session) as draft:
        draft.cases = [case_of(f"Will it snow on day {day}?", "weather") for day in range(7)]
    run_cases()
    with changing(session) as draft:
        draft.tools = tools_described(weather="Forecast of snow", search="Look through manuals")
    run_cases()
    assert "Better (p = 0.016)" in get("runs/2/compare/1/")


def test_a_run_of_the_prompt_is_not_paired_with_a_run_of_cases(run_cases, get, post, engine, session):
    run_cases()
    post("run/")
    settle(engine)
    assert session.runs.get(number=2).inputs.cases == []
    assert "Not comparable" in get("runs/2/compare/1/")


def test_restoring_a_run_keeps_what_that_run_did_not_send(run_cases, post, engine, session):
    run_cases()
    post("run/")
    settle(engine)
    post("cases/add/", text="Added since")
    before = session.draft
    for number in (1, 2):
        post(f"runs/{number}/restore/")
        assert (session.draft.cases, session.draft.messages) == (before.cases, before.messages)


def test_after_a_stop_the_rest_is_sent_once_with_the_runs_own_inputs(post, get, engine, provider, session):
    with changing(session) as draft:
        del draft.lanes[1]
    provider.answer(*chat_call("weather", threading.Event()))
    post("cases/run/start/", trials=1, concurrency=1)
    wait_until(lambda: len(provider.received) == 2)
    assert post("runs/1/rest/start/", concurrency=1).status_code == 409
    post("stop/")
    settle(engine)
    assert "Run the rest (3)" in get()
    assert "<b>3 requests</b>" in get("runs/1/rest/")
    with changing(session) as draft:
        draft.lanes[0].model, draft.cases = "picky-terse", []
    provider.scripts[:] = [choose_by_description]
    assert [post("runs/1/rest/start/", concurrency=2).status_code for _ in range(2)] == [200, 409]
    settle(engine)
    assert labels(session.runs.get()) == [[["right"], ["called search instead"], ["right"], ["right"]]]
    assert (len(provider.received), "Run the rest" in get()) == (5, False)


def test_the_count_and_the_cost_come_before_anything_is_sent(get, post, provider, session):
    assert "Estimated cost: <b>unknown</b>" in get("cases/run/")
    post(f"lanes/{session.draft.lanes[0].id}/price/set/", input=0, output=1000)
    count = get("cases/run/?trials=5&concurrency=1")
    # 20 replies of an assumed 150 tokens, at $1,000 for a million.
    assert "<b>40 requests</b> to real providers. Estimated cost: <b>~$3.00 + 1 unknown</b>" in count
    assert provider.received == []


def test_a_run_past_the_limit_is_refused_with_its_size(get, post, session):
    with changing(session) as draft:
        draft.cases = [case_of(str(number)) for number in range(300)]
    for text in (get("cases/run/?trials=100&concurrency=1"), post("cases/run/start/", trials=100, concurrency=1).text):
        assert "That is 60,000 requests. A run can send 50,000" in text
    assert not session.runs.exists()


def test_a_trial_of_a_case_is_never_retried_by_hand(run_cases, post, provider):
    exchange = run_cases().exchanges.earliest("id")
    assert "would change its pass rate" in post(f"exchanges/{exchange.id}/retry/").text
    assert len(provider.received) == 8


def test_a_file_that_is_read_again_updates_its_cases(post, session):
    post("cases/clear/")
    for tool in ("weather", "search"):
        file = SimpleUploadedFile("cases.csv", f"Q3\r\nMessage;Tool\r\n\r\nÜber;{tool}\r\nHi;\r\n".encode("utf-16"))
        post("cases/add/", file=file)
    post("cases/add/", text="Über\nNew")
    expected = [
        (case.message, case.expectation and [c.name for c in case.expectation.calls]) for case in session.draft.cases
    ]
    assert expected == [("Über", ["search"]), ("Hi", []), ("New", None)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("message,tool,arguments\nHi,weather,{}\nHo,weather,{city}", "Line 3"),
        (json.dumps({"message": "Hi", "expectation": {"calls": [{"name": "f"}] * 101}}), "up to 100 calls"),
        (
            '{"message": "Hi", "expectation": {"calls": [{"name": "f", "arguments": [{"pointer": "/a", "value": '
            + "[" * 194
            + "]" * 194
            + "}]}]}}",
            "Line 1",
        ),
        ("\n".join(map(str, range(997))), "That would make 1,001 cases"),
    ],
)
def test_bad_cases_are_refused_whole(post, session, text, said):
    for path in ("cases/preview/", "cases/add/"):
        assert said in post(path, text=text).text
    assert len(session.draft.cases) == 4


def test_an_export_reads_back_and_no_cell_is_a_formula(get, post, session):
    post("cases/add/", text="=1+1")
    before = session.draft.cases
    assert '"\'=1+1"' in get("cases/export/?format=csv")
    for kind in ("csv", "jsonl"):
        file = SimpleUploadedFile(f"cases.{kind}", get(f"cases/export/?format={kind}").encode())
        post("cases/clear/")
        post("cases/add/", file=file)
        assert session.draft.cases == before


def test_a_case_is_edited_by_field_and_leaves_the_prompts_expectation_alone(post, session):
    case = session.draft.cases[0]
    post(f"case/{case.id}/save/", **{"edit": "case-message", "case-message": "Sun?", "was:case-message": case.message})
    post(f"case/{case.id}/save/expectation/?shape=0", edit="", step="expect-none")
    edited = session.draft.cases[0]
    assert (edited.id, edited.message, edited.expectation) == (case.id, "Sun?", Expectation())
    assert session.draft.expectation is None
    emptied = post(f"case/{case.id}/save/", **{"edit": "case-message", "case-message": " ", "was:case-message": "Sun?"})
    assert emptied.json()["fields"]["case-message"]["message"] == "A case needs a message."


def test_a_turn_is_saved_as_one_case_with_its_history_and_calls(client, run):
    session = make_session([Lane(model="single-call")])
    [exchange] = run(session)
    for _ in range(2):
        client.post(f"/s/{session.id}/exchanges/{exchange.id}/case/add/", headers=HTMX)
    session.refresh_from_db()
    [case] = session.draft.cases
    rules = {rule.pointer: rule.value for rule in case.expectation.calls[0].arguments}
    assert (case.messages, rules) == (
        exchange.conversation.messages,
        {"/city": "Paris", "/unit": "celsius", "/days": 3},
    )


def test_a_session_file_carries_the_cases_their_results_and_their_costs(run_cases, post, session):
    post(f"lanes/{session.draft.lanes[0].id}/price/set/", input=1, output=10)
    run = run_cases(trials=2)
    data = write_compact(pack(session))
    copy = import_file(read_session_file(data), None)
    assert (copy.draft.cases, labels(copy.runs.get())) == (session.draft.cases, labels(run))
    assert [str(tally.cost) for tally in tally_run(copy.runs.get()).values()] == ["$0.016", "unknown"]
    with pytest.raises(InputError, match="/runs/0/exchanges/0/case_id"):
        read_session_file(re.sub(rb'"case_id": "\w+"', b'"case_id": "other"', data))


def test_a_key_in_a_case_is_masked_in_a_copy(post, session):
    key = "sk-ant-api03-" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7" * 3
    post("cases/add/", text=f"My key is {key}")
    assert key in session.draft.cases[-1].message
    assert key.encode() not in write_compact(pack(session))


def test_adding_never_replaces_another_message(post, session):
    post("cases/clear/")
    post("cases/add/", text="id,message,tool\n1,Rain?,weather")
    for _ in range(2):
        post("cases/add/", text="id,message\n1,Thanks")
    assert [(case.message, bool(case.expectation)) for case in session.draft.cases] == [
        ("Rain?", True),
        ("Thanks", False),
    ]


@pytest.mark.parametrize(("refused", "sent"), [(b"Will it snow", 4), (b"messages", 3)])
def test_one_forbidden_case_does_not_end_its_lane_but_three_in_a_row_do(post, engine, provider, session, refused, sent):
    with changing(session) as draft:
        del draft.lanes[1]
    provider.scripts[:] = [lambda each: Script([b"{}"], 403) if refused in each.body else choose_by_description(each)]
    post("cases/run/start/", trials=1, concurrency=1)
    settle(engine)
    assert len(provider.received) == sent


def test_the_rest_leaves_out_a_removed_lane_and_takes_a_mended_connection(
    run_cases, post, get, engine, provider, session
):
    with changing(session) as draft:
        working = draft.lanes[0].connection
        for lane in draft.lanes:
            lane.connection = "saved:gone"
    run = run_cases()
    with changing(session) as draft:
        del draft.lanes[1]
        draft.lanes[0].connection = working
    assert ("Run the rest (4)" in get(), "<b>4 requests</b>" in get("runs/1/rest/")) == (True, True)
    post("runs/1/rest/start/", concurrency=1)
    settle(engine)
    assert (len(provider.received), [tally.judged for tally in tally_run(run).values()]) == (4, [4, 0])


def test_a_comparison_says_how_many_cases_could_not_be_judged(run_cases, get, provider):
    run_cases()
    provider.scripts.insert(0, Script([b"{}"], 500))
    run_cases()
    assert "3 unchanged, <b>1 not judged in both runs</b>" in get("runs/2/compare/1/")
