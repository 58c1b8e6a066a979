import json

import pytest

from playground.base.endings import Ending
from playground.pages.trials.forms import read_value, write_value
from playground.sessions.expectation import ArgumentRule, Expectation, ExpectedCall
from playground.trials.judging import expectation_from, judge
from playground.trials.statistics import chance_of_difference, confidence_interval
from tests.support.replies import exchange_from, exchange_with
from translators.tool import Tool

PARIS = ("get_weather", {"city": "Paris", "unit": "celsius", "days": 3})
OSLO = ("get_weather", {"city": "Oslo", "unit": "celsius", "days": 3})
LEAK = f"<tool_call>{json.dumps({'name': PARIS[0], 'arguments': PARIS[1]})}</tool_call>"


def expecting(*rules_of_calls):
    return Expectation(calls=tuple(ExpectedCall(name="get_weather", arguments=tuple(r)) for r in rules_of_calls))


@pytest.mark.parametrize(
    ("calls", "text", "label"),
    [
        ([("get_weather", {"days": 3.0, "unit": "celsius", "city": "Paris"})], None, "right"),
        ([("get_weather", PARIS[1] | {"unit": "fahrenheit"})], None, "wrong unit"),
        ([("get_weather", '{"city": }')], None, "arguments not JSON"),
        ([("search_docs", {"query": "q"})], None, "called search_docs instead"),
        ([PARIS, OSLO], None, "unexpected call to get_weather"),
        ([], "It is sunny.", "no call"),
        ([], LEAK, "leaked as text"),
    ],
)
def test_a_reply_is_judged_by_the_expectation(calls, text, label):
    outcome = judge(exchange_with(*calls, text=text), expectation_from(exchange_with(PARIS).reply))
    assert (outcome.kind, outcome.label) == ("pass" if label == "right" else "fail", label)


def test_a_check_that_gave_up_is_counted_apart():
    tool = Tool(name="add", parameters={"properties": {"s": {"pattern": r"^(a|aa)+(?=b)\1$"}}})
    outcome = judge(exchange_with(("add", {"s": "a" * 60}), tools=[tool]), None)
    assert (outcome.kind, outcome.label) == ("apart", "check gave up")


def test_a_loose_rule_does_not_take_the_call_that_a_tight_one_needs():
    expectation = expecting(
        [ArgumentRule(pointer="/city", match="any")], [ArgumentRule(pointer="/city", value="Paris")]
    )
    assert judge(exchange_with(PARIS, OSLO), expectation).label == "right"


@pytest.mark.parametrize(
    ("value", "part", "holds"),
    [
        ("Paris, France", "paris", True),
        ("Oslo", "Paris", False),
        ([1, 2], 2, True),
        ([1], True, False),
        ({"a": 1, "b": 2}, {"a": 1}, True),
    ],
)
def test_contains_looks_into_text_lists_and_objects(value, part, holds):
    expectation = expecting([ArgumentRule(pointer="/x", match="contains", value=part)])
    assert (judge(exchange_with(("get_weather", {"x": value}), tools=()), expectation).kind == "pass") is holds


def test_no_call_can_be_expected():
    assert [judge(exchange_with(*calls, text="Hi"), expecting()).kind for calls in ([], [PARIS])] == ["pass", "fail"]


def test_with_no_expectation_the_schema_decides():
    assert judge(exchange_with(("get_weather", PARIS[1] | {"days": 99})), None).label == "wrong days"


@pytest.mark.parametrize(
    ("body", "options", "outcome"),
    [
        (b"{}", {"status": 429}, ("apart", "rate limited")),
        (b"<html>", {"status": 502}, ("apart", "HTTP 502")),
        (b"", {"ending": Ending.TIMED_OUT}, ("apart", "timed out")),
        (
            b'{"error": {"code": "tool_use_failed", "message": "Bad call"}}',
            {"status": 400},
            ("fail", "call refused by the provider"),
        ),
    ],
)
def test_only_the_models_failures_count_against_it(body, options, outcome):
    judged = judge(exchange_from(body, **options), None)
    assert (judged.kind, judged.label) == outcome


@pytest.mark.parametrize("value", ["Paris", "3", 3, "true", None, "", " a\nb", '"quoted"', {"a": [10**30]}])
def test_a_value_survives_the_form(value):
    assert repr(read_value(write_value(value))) == repr(value)


def test_the_statistics_match_published_values():
    # Newcombe (1998), "Two-sided confidence intervals for the single proportion", and Fisher's tea tasting.
    assert confidence_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert confidence_interval(0, 20) == pytest.approx((0, 0.1611), abs=5e-5)
    assert chance_of_difference(3, 4, 1, 4) == pytest.approx(34 / 70)
