"""What each lane answered, reduced to what a comparison looks at."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

from playground.base.json_values import flatten
from playground.comparison.questions import Thread, is_plainly_one_question, opening_of, question_of
from playground.runs.models import Exchange, State
from translators.parts import ToolCall

# The place of arguments that do not parse, which no JSON pointer can name.
UNPARSED = "(not JSON)"
_LEAK_CODES = ("leaked-call", "leaked-fragment")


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
    def has_leak(self) -> bool:
        """A call that came as text is one that an app would never run, even where Toolwire could recover it."""
        replies = [exchange.reply for exchange in self.exchanges]
        is_recovered = any(call.recovered_from for reply in replies for call in reply.tool_calls)
        return is_recovered or any(finding.code in _LEAK_CODES for reply in replies for finding in reply.findings)

    @property
    def substance(self) -> Hashable:
        """Equal for answers that agree."""
        return self.has_leak, frozenset(Counter((call.name, call.facts) for call in self.calls).items())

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


def answers_of(threads: Mapping[str, Thread]) -> list[Answer]:
    """One answer for each thread that was asked the usual question, with the calls of the turns that all share."""
    alike = _with_usual_opening({label: thread for label, thread in threads.items() if thread})
    turns = min((len(thread) for thread in alike.values() if thread[-1].state == State.DONE), default=1)
    # Strict mode makes a model write null for what it would have left out.
    skips_nulls = any(exchange.lane.strict for thread in alike.values() for exchange in thread[:turns])
    answers = [_answer(label, thread[:1], skips_nulls) for label, thread in alike.items()]
    for turn in range(1, turns):
        asked: dict[Hashable, set[Hashable]] = {}
        for answer in answers:
            if len(thread := alike[answer.label]) > turn:
                asked.setdefault((answer.last.run_id, answer.substance), set()).add(question_of(thread, turn))
        # Lanes that agree so far were now told different things, so what follows is no disagreement.
        if any(len(questions) > 1 for questions in asked.values()):
            break
        answers = [_extended(answer, alike[answer.label][turn : turn + 1], skips_nulls) for answer in answers]
    return answers


def _with_usual_opening(threads: dict[str, Thread]) -> dict[str, Thread]:
    """Two runs are compared because their inputs differ, so each has a usual opening of its own."""
    kept = set()
    for run_id in {thread[0].run_id for thread in threads.values()}:
        in_run = {label: thread for label, thread in threads.items() if thread[0].run_id == run_id}
        is_plain = is_plainly_one_question([thread[:1] for thread in in_run.values()])
        openings = {label: None if is_plain else opening_of(thread) for label, thread in in_run.items()}
        usual = mode(openings.values())
        kept |= {label for label, opening in openings.items() if opening == usual}
    return {label: thread for label, thread in threads.items() if label in kept}


def _answer(label: str, thread: Thread, skips_nulls: bool) -> Answer:
    return Answer(label, thread, [_reduce(call, skips_nulls) for each in thread for call in each.reply.tool_calls])


def _extended(answer: Answer, more: Thread, skips_nulls: bool) -> Answer:
    calls = _answer(answer.label, more, skips_nulls).calls
    return Answer(answer.label, [*answer.exchanges, *more], answer.calls + calls)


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
