"""What a reply was expected to hold, beside what it held."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from playground.sessions.expectation import ArgumentRule, Expectation
from playground.trials.judging import broken_rules, match_calls
from translators.parts import ToolCall
from translators.pointers import resolve_pointer


@dataclass(frozen=True)
class Difference:
    place: str
    expected: str
    actual: str


def differences_from(expectation: Expectation | None, calls: Sequence[ToolCall]) -> Iterator[Difference]:
    if expectation is None:
        return
    matched = match_calls(expectation.calls, calls)
    spare = [call for index, call in enumerate(calls) if index not in matched]
    for expected in (each for index, each in enumerate(expectation.calls) if index not in matched.values()):
        namesakes = [(broken_rules(expected, call), call) for call in spare if call.name == expected.name]
        if not namesakes:
            yield Difference("Call", expected.name, _describe(spare.pop(0)) if spare else "no call")
            continue
        rules, nearest = min(namesakes, key=lambda pair: len(pair[0]))
        spare.remove(nearest)
        yield from (
            Difference(f"{expected.name} {rule.pointer}", _wanted(rule), _found(rule, nearest)) for rule in rules
        )
    yield from (Difference("Call", "no other call" if expectation.calls else "no call", _describe(c)) for c in spare)


def _wanted(rule: ArgumentRule) -> str:
    return ("contains " if rule.match == "contains" else "") + json.dumps(rule.value, ensure_ascii=False)


def _found(rule: ArgumentRule, call: ToolCall) -> str:
    if call.arguments is None:
        return f"not JSON: {call.arguments_text}"
    try:
        return json.dumps(resolve_pointer(call.arguments, rule.pointer), ensure_ascii=False)
    except LookupError:
        return "absent"


def _describe(call: ToolCall) -> str:
    return f"{call.name} {call.arguments_text or json.dumps(call.arguments, ensure_ascii=False)}"
