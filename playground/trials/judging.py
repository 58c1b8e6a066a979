"""Gives an ended exchange its outcome. What was not the model's doing is counted apart from what was."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from playground.base.endings import Ending
from playground.base.json_values import flatten, same_json
from playground.runs.models import Exchange, State
from playground.sessions.expectation import ArgumentRule, Expectation, ExpectedCall
from translators.findings import Finding
from translators.parts import ToolCall
from translators.pointers import join_pointer, resolve_pointer
from translators.reply import Reply
from translators.values import JsonObject

MAX_EXPECTED_ARGUMENTS = 40

# The first of these that a reply has names its outcome.
_FAULTS = {
    "leaked-call": "leaked as text",
    "leaked-fragment": "leaked as text",
    "blocked": "blocked by a filter",
    "truncated": "cut off by the token limit",
    "malformed-arguments": "arguments not JSON",
    "unknown-tool": "unknown tool",
}


@dataclass(frozen=True)
class Outcome:
    kind: Literal["pass", "fail", "apart"]
    label: str


RIGHT = Outcome("pass", "right")


def judge(exchange: Exchange, expectation: Expectation | None) -> Outcome:
    """With no expectation, a reply passes if it makes calls and nothing is wrong with them."""
    reply = exchange.reply
    if exchange.mismatch:
        return Outcome("apart", "unverified")
    if exchange.state != State.DONE:
        return _judge_failure(exchange)
    codes = {finding.code for finding in reply.findings}
    fault = next((label for code, label in _FAULTS.items() if code in codes), None)
    if expectation:
        fault = fault or _unmet(expectation, reply.tool_calls)
    elif not reply.tool_calls:
        fault = fault or "no call"
    fault = fault or _violation(reply)
    if fault:
        return Outcome("fail", fault)
    return Outcome("apart", "check gave up") if any(map(_is_undecided, reply.findings)) else RIGHT


def expectation_from(reply: Reply) -> Expectation:
    return Expectation(calls=tuple(expect_call(call.name, call.arguments or {}) for call in reply.tool_calls))


def expect_call(name: str, arguments: JsonObject) -> ExpectedCall:
    """Expect these arguments leaf by leaf; or, where there are too many leaves, argument by argument."""
    leaves = list(islice(flatten(arguments), MAX_EXPECTED_ARGUMENTS + 1)) if arguments else []
    if len(leaves) > MAX_EXPECTED_ARGUMENTS:
        leaves = [(join_pointer("", key), value) for key, value in arguments.items()]
    # A null is how a strict lane leaves an argument out, so requiring it would fail the other lanes.
    rules = tuple(ArgumentRule(pointer=pointer, value=value) for pointer, value in leaves if value is not None)
    return ExpectedCall(name=name, arguments=rules)


def _judge_failure(exchange: Exchange) -> Outcome:
    if exchange.ending != Ending.FINISHED:
        return Outcome("apart", Ending(exchange.ending).label.lower())
    if exchange.status == 429:
        return Outcome("apart", "rate limited")
    # Some providers check the model's call themselves and answer with an error.
    if any(finding.code == "provider-error" and finding.blame == "model" for finding in exchange.reply.findings):
        return Outcome("fail", "call refused by the provider")
    return Outcome("apart", f"HTTP {exchange.status}" if (exchange.status or 0) >= 300 else "failed mid-stream")


def _is_undecided(finding: Finding) -> bool:
    return finding.code == "arguments-unchecked" and finding.blame == "nobody" and finding.severity != "info"


def _violation(reply: Reply) -> str | None:
    for finding in reply.findings:
        if finding.code == "schema-violation":
            return f"wrong {finding.pointer[1:]}" if finding.pointer else "breaks the schema"
    return None


def _unmet(expectation: Expectation, calls: Sequence[ToolCall]) -> str | None:
    if expectation.calls and not calls:
        return "no call"
    matched = match_calls(expectation.calls, calls)
    spare = [call for index, call in enumerate(calls) if index not in matched]
    for expected in (each for index, each in enumerate(expectation.calls) if index not in matched.values()):
        near_misses = [broken_rules(expected, call) for call in spare if call.name == expected.name]
        if near_misses:
            return f"wrong {min(near_misses, key=len)[0].pointer[1:] or 'arguments'}"
        return f"called {spare[0].name} instead" if spare else f"missed a call to {expected.name}"
    return f"unexpected call to {spare[0].name}" if spare else None


def match_calls(wanted: Sequence[ExpectedCall], calls: Sequence[ToolCall]) -> dict[int, int]:
    """The largest pairing of calls with expected calls, so that their order does not count."""
    fits = [[i for i, call in enumerate(calls) if call.name == e.name and not broken_rules(e, call)] for e in wanted]
    matched: dict[int, int] = {}

    def place(expected: int, tried: set[int]) -> bool:
        for index in fits[expected]:
            if index not in tried:
                tried.add(index)
                if index not in matched or place(matched[index], tried):
                    matched[index] = expected
                    return True
        return False

    for expected in range(len(wanted)):
        place(expected, set())
    return matched


def broken_rules(expected: ExpectedCall, call: ToolCall) -> list[ArgumentRule]:
    return [rule for rule in expected.arguments if not _holds(rule, call.arguments)]


def _holds(rule: ArgumentRule, arguments: Any) -> bool:
    if rule.match == "any":
        return True
    try:
        value = resolve_pointer(arguments, rule.pointer)
    except LookupError:
        return False
    return same_json(value, rule.value) if rule.match == "equal" else _contains(value, rule.value)


def _contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, str):
        return str(part).casefold() in whole.casefold()
    if isinstance(whole, list):
        wanted = part if isinstance(part, list) else [part]
        return all(any(same_json(item, each) for item in whole) for each in wanted)
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(key in whole and same_json(whole[key], item) for key, item in part.items())
    return same_json(whole, part)
