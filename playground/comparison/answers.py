"""What each lane answered, reduced to what a comparison looks at."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

from playground.base.json_values import flatten
from playground.runs.models import Exchange, State
from translators.parts import ToolCall

# The place of arguments that do not parse, which no JSON pointer can name.
UNPARSED = "(not JSON)"


@dataclass(frozen=True)
class Call:
    name: str
    # By JSON pointer, so key order cannot count.
    leaves: dict[str, Any]

    @property
    def facts(self) -> frozenset[tuple[str, Hashable]]:
        return frozenset((pointer, fingerprint(value)) for pointer, value in self.leaves.items())


@dataclass(frozen=True)
class Answer:
    # A lane's letter, with its run's number when two runs are compared.
    label: str
    exchanges: Sequence[Exchange]
    calls: list[Call]

    @property
    def last(self) -> Exchange:
        return self.exchanges[-1]

    @property
    def is_whole(self) -> bool:
        return self.last.state == State.DONE

    @property
    def is_mismatched(self) -> bool:
        return any(exchange.mismatch for exchange in self.exchanges)

    @property
    def first_token_ms(self) -> float | None:
        return self.exchanges[0].first_token_ms

    @property
    def duration_ms(self) -> float | None:
        return _total(exchange.duration_ms for exchange in self.exchanges)

    @property
    def input_tokens(self) -> float | None:
        return _total(exchange.reply.usage.input_tokens for exchange in self.exchanges)

    @property
    def output_tokens(self) -> float | None:
        return _total(exchange.reply.usage.output_tokens for exchange in self.exchanges)


def fingerprint(leaf: Any) -> Hashable:
    """Equal for leaves that are the same in JSON: 1 and 1.0, but not 1 and true."""
    return (type(leaf) is bool, leaf) if isinstance(leaf, Hashable) else repr(leaf)


def answers_of(threads: dict[str, Sequence[Exchange]]) -> list[Answer]:
    """One answer for each labelled thread, holding the calls of the turns that all of them have reached."""
    # A branch or a hand-off begins mid-way, so it is compared only with those that begin at the same place.
    starts = {label: _start_of(thread) for label, thread in threads.items() if thread}
    alike = {label: threads[label] for label, start in starts.items() if start == mode(starts.values())}
    turns = min((len(thread) for thread in alike.values() if thread[-1].state == State.DONE), default=1)
    compared = {label: thread[:turns] for label, thread in alike.items()}
    # Strict mode makes a model write null for what it would have left out.
    skips_nulls = any(exchange.lane.strict for thread in compared.values() for exchange in thread)
    return [
        Answer(label, thread, [_reduce(call, skips_nulls) for each in thread for call in each.reply.tool_calls])
        for label, thread in compared.items()
    ]


def _start_of(thread: Sequence[Exchange]) -> int:
    return 0 if thread[0].parent_id is None else len(thread[0].conversation.messages)


def _reduce(call: ToolCall, skips_nulls: bool) -> Call:
    if call.arguments is None:
        return Call(call.name, {UNPARSED: call.arguments_text})
    arguments = _normalise(call.arguments, skips_nulls)
    return Call(call.name, dict(flatten(arguments)) if arguments else {})


def _normalise(value: Any, skips_nulls: bool) -> Any:
    if isinstance(value, list):
        return [_normalise(item, skips_nulls) for item in value]
    if not isinstance(value, dict):
        return value
    # A numeric key is quoted, or a pointer could not tell {"0": x} from [x].
    return {
        f'"{key}"' if key.isdigit() else key: _normalise(item, skips_nulls)
        for key, item in value.items()
        if item is not None or not skips_nulls
    }


def _total(numbers: Iterable[float | None]) -> float | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None
