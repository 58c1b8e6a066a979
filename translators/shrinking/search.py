"""Finds the fewest units with which a request still fails. It yields questions, and is sent their verdicts.

Units are searched in groups first, a tool or a message at a time, since those probes are the surest to be well formed.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar

from translators.shrinking.judge import Role
from translators.shrinking.outline import Kept, Kind, Outline, Unit, in_order
from translators.shrinking.responses import Verdict

Result = TypeVar("Result")
Groups = list[list[Unit]]

_MAX_GUESSES = 3
# A cause that needs something from each of this many shares of the request is a limit.
_SHARES = 4
_COUNTED: tuple[Kind, ...] = ("tool", "message", "setting")


@dataclass(frozen=True)
class Question:
    kept: Kept
    purpose: str
    # Send it even if its answer is known.
    again: bool = False
    role: Role = "candidate"


Asking = Generator[Question, Verdict, Result]


@dataclass
class Cause:
    # All of these are needed. Each is one unit, or several that can only go together.
    steps: Groups = field(default_factory=list)
    # For a limit: the rest of what is needed to pass it.
    bulk: list[Unit] = field(default_factory=list)
    # For a limit on the number of units of one kind: those units.
    counted: list[Unit] = field(default_factory=list)

    @property
    def units(self) -> list[Unit]:
        return [*chain(*self.steps), *self.bulk]

    def counts(self, unit: Unit) -> bool:
        """Whether a unit counts towards the limit. Stretches do only where one text is too long."""
        if not self.counted or not unit.is_like(self.counted[0]):
            return False
        return unit.kind != "text" or unit.pointer == self.counted[0].pointer


class Search:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._totals = Counter(unit.kind for unit in outline.units if unit.parent is None)
        self._cause = Cause()

    def keeping(self, units: Iterable[Unit]) -> set[Unit]:
        return self._outline.lacking([*self._outline.guards, *units])

    def find(self, failing: Iterable[Unit]) -> Asking[Cause | None]:
        """The request must fail with `failing`, and not with nothing. None if the answers contradict each other."""
        self._cause = cause = Cause()
        pool = yield from self._halve(self._grouped(failing))
        while pool:
            step, pool = yield from self._find_last_needed(pool)
            if not step:
                continue
            cause.steps.append(step)
            if (yield from self._fails([], "With only the causes found so far")):
                return cause
            pool = yield from self._narrow(pool, step)
            if cause.bulk:
                return cause
            # The end has been trimmed, so the next round trims the start.
            pool.reverse()
        return None

    def _grouped(self, units: Iterable[Unit]) -> Groups:
        kept = self.keeping(self._cause.units)
        groups: dict[Unit, list[Unit]] = {}
        for unit in in_order(set(units) - kept):
            groups.setdefault(unit.root, []).append(unit)
        return [groups[root] for root in sorted(groups, key=lambda root: root.kind != "setting")]

    def _fails(self, groups: Iterable[Iterable[Unit]], purpose: str = "") -> Asking[bool]:
        kept = self.keeping(chain(self._cause.units, *groups))
        return (yield Question(kept, purpose or self._describe(kept))) == "same"

    def _describe(self, kept: Kept) -> str:
        counts = Counter(unit.kind for unit in kept if unit.parent is None)
        shares = [
            f"{counts[kind]:,} of the {self._totals[kind]:,} {kind}s"
            for kind in _COUNTED
            if counts[kind] and self._totals[kind] > 1
        ]
        return f"With {', '.join(shares)}" if shares else "With a part of the request"

    def _halve(self, groups: Groups) -> Asking[Groups]:
        """Guess that one group is enough: if a half passes, the other is taken to fail. These probes are small."""
        window, guesses = groups, 0
        while len(window) > 1:
            half = len(window) // 2
            if (yield from self._fails(window[:half])):
                groups, window, guesses = window[:half], window[:half], 0
                continue
            window, guesses = window[half:], guesses + 1
            if guesses == _MAX_GUESSES or len(window) == 1:
                if not (yield from self._fails(window)):
                    break
                groups, guesses = window, 0
        return groups

    def _find_last_needed(self, pool: Groups) -> Asking[tuple[list[Unit], Groups]]:
        """Return the step at which a growing request begins to fail, and all that came before it."""
        at = yield from _bisect(len(pool), lambda count: self._fails(pool[:count]))
        before = pool[:at]
        steps = list(self._outline.steps(pool[at], self.keeping(chain(self._cause.units, *before))))
        if not steps:
            return [], before
        root = pool[at][0].root
        label = self._outline.labels.get(root.pointer, f"`{root.pointer}`")

        def fails(count: int) -> Asking[bool]:
            return self._fails([*before, *steps[:count]], f"With {count:,} of the {len(steps):,} parts of {label}")

        at = yield from _bisect(len(steps), fails)
        return steps[at], [*before, list(chain(*steps[:at]))]

    def _narrow(self, pool: Groups, step: list[Unit]) -> Asking[Groups]:
        """More is needed than was found. Try what stands next to it and what is like it, and look for a limit."""
        if (yield from self._fails(pool[-1:], "With the causes found so far and the part next to them")):
            pool = pool[-1:]
        units = list(chain(*self._grouped(chain(*pool))))
        last = step[0]
        alike = [unit for unit in units if unit.is_like(last)]
        settings = [unit for unit in units if unit.root.kind == "setting" and not unit.is_like(last)]
        is_counted = len(alike) >= _SHARES - 1 and (
            yield from self._fails([alike, settings], "With all parts of the same kind")
        )
        units, settings = (alike, settings) if is_counted else (units, [])
        if len(units) < _SHARES - 1:
            return self._grouped(units)
        for share in range(count := min(_SHARES, len(units))):
            rest = units[: len(units) * share // count] + units[len(units) * (share + 1) // count :]
            if (
                yield from self._fails(
                    [rest, settings], f"Without part {share + 1} of {count} of the remaining request"
                )
            ):
                return self._grouped([*rest, *settings])
        if settings and (yield from self._fails([units], "Without the settings")):
            settings = []
        counted = [unit for unit in in_order([*units, *self._cause.units]) if unit.is_like(last)]
        if is_counted and (last.kind != "text" or counted[0].pointer == counted[-1].pointer):
            self._cause.counted = counted
        self._cause.bulk = [*units, *settings]
        return []


def _bisect(count: int, fails_with: Callable[[int], Asking[bool]]) -> Asking[int]:
    """The index of the item that makes it fail, given that it passes with none and fails with all."""
    passing, failing = 0, count
    while failing - passing > 1:
        middle = (passing + failing) // 2
        if (yield from fails_with(middle)):
            failing = middle
        else:
            passing = middle
    return passing
