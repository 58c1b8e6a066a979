import pytest

from playground.comparison.alignment import align
from playground.comparison.answers import answers_of
from playground.comparison.changes import Change, changes_between
from playground.comparison.verdict import give_verdict
from playground.sessions import examples
from playground.sessions.draft import Lane
from tests.support.replies import exchange_from, exchange_with
from tests.support.sessions import HTMX, make_session

PARIS, OSLO = ("w", {"city": "Paris", "unit": "c"}), ("w", {"city": "Oslo", "unit": "c"})
KELVIN = ("w", {"city": "Paris", "unit": "k"})


def answers(*replies):
    exchanges = [exchange_with(*reply, tools=()) if isinstance(reply, list) else reply for reply in replies]
    return answers_of({letter: [exchange] for letter, exchange in zip("ABCD", exchanges, strict=False)})


@pytest.mark.parametrize(
    ("replies", "sentence"),
    [
        ([[PARIS, OSLO], [OSLO, ("w", {"unit": "c", "city": "Paris"})]], "Both agree. They called w 2 times."),
        ([[("w", {"n": 1})], [("w", '{"n": 1.0}')], [("w", {"n": True})]], "2 of 3 agree. C differs at /n."),
        ([[PARIS], [PARIS], [KELVIN], [KELVIN]], "2 of 4 agree. C and D differ at /unit."),
        ([[PARIS, OSLO], [PARIS, OSLO], [OSLO, KELVIN]], "2 of 3 agree. C differs at /unit."),
        ([[PARIS], [], [PARIS], [("s", {})]], "2 of 4 agree. B made no call. D called s."),
        ([[PARIS], [PARIS], [PARIS, PARIS]], "2 of 3 agree. C also called w."),
        ([[PARIS, OSLO], [OSLO]], "No two agree. Compared with A: B left out a call to w."),
        ([[PARIS], [PARIS], [("w", '{"city"')]], "2 of 3 agree. C sent arguments that are not JSON."),
        (
            [[("w", {"a": [1, 2]})], [("w", {"a": [2, 1]})]],
            "No two agree. Compared with A: B differs at /a/0 and /a/1.",
        ),
        (
            [[("w", {"a": ["x"]})], [("w", {"a": {"0": "x"}})]],
            'No two agree. Compared with A: B differs at /a/0 and /a/"0".',
        ),
        ([[], []], "Both agree. They made no call."),
    ],
)
def test_the_sentence_says_who_agrees(replies, sentence):
    verdict = give_verdict(answers(*replies))
    assert f"{verdict.headline} {verdict.detail}" == sentence


def test_a_failed_lane_agrees_with_nobody():
    verdict = give_verdict(answers([], exchange_from(b"", status=500, tools=())))
    assert (verdict.headline, verdict.detail) == ("Only A gave a whole reply.", "B failed.")


def test_only_turns_that_all_lanes_have_reached_are_compared():
    handed_off = exchange_with(text="It is mild.")
    handed_off.parent_id, handed_off.conversation = 1, handed_off.conversation.after(exchange_with(PARIS).reply)
    threads = {"A": [exchange_with(PARIS), exchange_with(OSLO)], "B": [exchange_with(PARIS)], "C": [handed_off]}
    assert give_verdict(answers_of(threads)).headline == "Both agree."


def test_a_null_from_strict_mode_equals_a_missing_argument():
    plain, nulled = ("s", {"query": "q"}), ("s", {"query": "q", "limit": None})
    assert give_verdict(answers([plain], exchange_with(nulled, strict=True))).tone == "ok"
    assert give_verdict(answers([plain], [nulled])).tone == "warning"


def test_the_table_marks_the_odd_value_out():
    [paris, oslo] = align(answers([PARIS, OSLO], [OSLO, KELVIN], [PARIS]))
    marked = {pointer: [cell.differs for cell in cells] for pointer, cells in paris.rows(["A", "B", "C"])}
    assert marked == {"/city": [False, False, False], "/unit": [False, True, False]}
    assert list(oslo.calls) == ["A", "B"]


def test_changed_inputs_are_listed_by_place():
    before = examples.weather_demo()
    after = before.model_copy(deep=True)
    after.tools[0].tool.parameters["properties"]["days"]["maximum"] = 9
    after.tools[1].enabled = False
    after.lanes[1].strict = True
    assert changes_between(before, after) == [
        Change("Tool get_weather", "/parameters/properties/days/maximum", "7", "9"),
        Change("Tool search_docs", "", "present", None),
        Change("Lane B", "/strict", "false", "true"),
    ]


def test_two_runs_compare_with_what_changed(client, run):
    session = make_session([Lane(model="single-call")])
    run(session)
    session.draft.messages = examples.user_says("What is the weather in Oslo for the next 3 days, in celsius?")
    session.save()
    run(session)
    sheet = client.get(f"/s/{session.id}/runs/2/compare/1/", headers=HTMX).text
    assert "Compared with 1A: 2A differs at /city." in sheet
    assert "Message 1" in sheet
