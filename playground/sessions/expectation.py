"""What a good reply looks like."""

from typing import Any, Literal

from translators.values import Value

MAX_EXPECTED_CALLS = 100

Match = Literal["equal", "contains", "any"]


class ArgumentRule(Value):
    pointer: str
    match: Match = "equal"
    value: Any = None


class ExpectedCall(Value):
    name: str
    arguments: tuple[ArgumentRule, ...] = ()


class Expectation(Value):
    # Empty means that no tool may be called.
    calls: tuple[ExpectedCall, ...] = ()
