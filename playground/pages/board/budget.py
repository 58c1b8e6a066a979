"""Keeps a long history from holding up the first paint.

Some of what a board shows needs a whole request to be read or encoded, for each lane or each turn. A rendering works
out as much of that as its budget allows. It goes without the rest, which its room works out afterwards and then
repaints. Answers are remembered, since a board is repainted often.
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from translators.cache import SizedCache
from translators.limits import MEGABYTE

T = TypeVar("T")

# Costs are in characters of JSON that could be read in the same time. This many take about a tenth of a second.
CHARACTERS = 8 * MEGABYTE
_CAPACITY = 8 * MEGABYTE
# No answer counts for more, so all those of one board always fit. Otherwise its room would never be done.
_MAX_ANSWER_SIZE = _CAPACITY // 1_000
_answers: SizedCache[tuple[Any]] = SizedCache(_CAPACITY)


class Budget:
    def __init__(self) -> None:
        self.postponed: dict[Hashable, Callable[[], object]] = {}
        self._left = CHARACTERS

    def afford(self, key: Hashable, cost: int, work: Callable[[], T], meanwhile: T) -> T:
        """The answer of `work`, which `key` must determine; or `meanwhile`, if that has to wait."""
        if known := _answers.get(key):
            answer: T = known[0]
            return answer
        if cost > self._left:
            self.postponed[key] = partial(_remember, key, work)
            return meanwhile
        self._left -= cost
        return _remember(key, work)


def _remember(key: Hashable, work: Callable[[], T]) -> T:
    answer = work()
    _answers.put(key, (answer,), min(len(repr((key, answer))), _MAX_ANSWER_SIZE))
    return answer
