"""Lines up the calls of several answers, so that the order of parallel calls does not count."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from playground.comparison.answers import Answer, Call, fingerprint

# Beyond this many calls to one tool, near matches are paired in order instead of by likeness.
MAX_CANDIDATES = 50
ABSENT: Any = object()


@dataclass(frozen=True)
class Cell:
    value: Any
    differs: bool

    @property
    def is_absent(self) -> bool:
        return self.value is ABSENT


@dataclass(frozen=True)
class Slot:
    """The same call, as each answer made it or did not."""

    name: str
    calls: dict[str, Call]

    def rows(self, labels: list[str]) -> list[tuple[str, list[Cell]]]:
        pointers = dict.fromkeys(pointer for call in self.calls.values() for pointer in call.leaves)
        return [(pointer, self._cells(pointer, labels)) for pointer in pointers]

    def _cells(self, pointer: str, labels: list[str]) -> list[Cell]:
        values = {label: call.leaves.get(pointer, ABSENT) for label, call in self.calls.items()}
        [(usual, _)] = Counter(map(fingerprint, values.values())).most_common(1)
        return [
            Cell(values.get(each, ABSENT), each in values and fingerprint(values[each]) != usual) for each in labels
        ]


def align(answers: list[Answer]) -> list[Slot]:
    slots: list[Slot] = []
    for answer in answers:
        for call in _place_equal_calls(answer, slots):
            free = [slot for slot in slots if slot.name == call.name and answer.label not in slot.calls]
            if not free:
                free = [Slot(call.name, {})]
                slots += free
            facts = call.facts
            likeness = [sum(len(facts & other.facts) for other in s.calls.values()) for s in free[:MAX_CANDIDATES]]
            free[likeness.index(max(likeness))].calls[answer.label] = call
    return slots


def _place_equal_calls(answer: Answer, slots: list[Slot]) -> list[Call]:
    """Exact matches go first, so that a near match never takes their slot. Return the calls that are left."""
    homes: dict[object, list[Slot]] = {}
    for slot in slots:
        for facts in {call.facts for call in slot.calls.values()}:
            homes.setdefault((slot.name, facts), []).append(slot)
    left = []
    for call in answer.calls:
        if home := next((s for s in homes.get((call.name, call.facts), ()) if answer.label not in s.calls), None):
            home.calls[answer.label] = call
        else:
            left.append(call)
    return left
