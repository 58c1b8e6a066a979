"""A run of cases as a table: cases down, lanes across."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from django.core.paginator import Page, Paginator
from django.http import QueryDict

from playground.sessions.case import Case
from playground.trials.tally import Tally, Trial, score_of

PAGE_ROWS = 50
MAX_MIX_UPS = 12
FILTERS = {"": "All", "failures": "Failures", "disagreements": "Disagreements"}


@dataclass(frozen=True)
class Selection:
    show: str = ""
    page: int = 1

    @classmethod
    def of(cls, query: QueryDict) -> Self:
        show, page = query.get("show", ""), query.get("page", "")
        is_number = page.isascii() and page.isdigit() and len(page) < 4
        return cls(show if show in FILTERS else "", max(int(page), 1) if is_number else 1)

    def query(self, run_number: int | None) -> str:
        values = {"run": run_number, "show": self.show, "page": self.page if self.page > 1 else None}
        return urlencode({name: value for name, value in values.items() if value})


@dataclass(frozen=True)
class Cell:
    trials: list[Trial]

    @cached_property
    def worst(self) -> Trial:
        """The one that the cell opens. There must be some."""
        return min(self.trials, key=lambda trial: ("fail", "pass", "apart").index(trial.outcome.kind))

    @property
    def score(self) -> str:
        passed, judged = score_of(self.trials)
        return f"{passed} of {judged} right" if len(self.trials) > 1 and judged else ""


class Row(NamedTuple):
    number: int
    case: Case
    cells: list[Cell]


class MixUp(NamedTuple):
    expected: str
    called: str
    times: int
    # By letter.
    lanes: list[tuple[str, int]]
    example: Trial


@dataclass(frozen=True)
class Matrix:
    cases: list[Case]
    # By letter. None for a lane that was added after the run.
    tallies: dict[str, Tally | None]
    selection: Selection
    # Set if the page shows this run, and not whichever is the latest.
    run_number: int | None

    @cached_property
    def page(self) -> Page[Any]:
        return Paginator(self._matching[self.selection.show], PAGE_ROWS).get_page(self.selection.page)

    @property
    def rows(self) -> list[Row]:
        lanes = [tally.by_case if tally else {} for tally in self.tallies.values()]
        return [Row(number, case, [Cell(lane.get(case.id, [])) for lane in lanes]) for number, case in self.page]

    @property
    def filters(self) -> list[tuple[str, int, str, bool]]:
        """Each with its label, its count, its query, and whether it is the chosen one."""
        return [
            (label, len(self._matching[show]), Selection(show).query(self.run_number), show == self.selection.show)
            for show, label in FILTERS.items()
        ]

    @property
    def earlier_query(self) -> str:
        return replace(self.selection, page=self.page.number - 1).query(self.run_number)

    @property
    def later_query(self) -> str:
        return replace(self.selection, page=self.page.number + 1).query(self.run_number)

    @cached_property
    def mix_ups(self) -> list[MixUp]:
        """The most frequent first."""
        found: dict[tuple[str, str], list[tuple[str, Trial]]] = {}
        for letter, tally in self.tallies.items():
            for trial in tally.trials if tally else ():
                for names in trial.mix_ups:
                    found.setdefault(names, []).append((letter, trial))
        ranked = sorted(found.items(), key=lambda each: -len(each[1]))[:MAX_MIX_UPS]
        return [
            MixUp(*names, len(places), list(Counter(letter for letter, _ in places).items()), places[0][1])
            for names, places in ranked
        ]

    @cached_property
    def _matching(self) -> dict[str, list[tuple[int, Case]]]:
        numbered = list(enumerate(self.cases, 1))
        matching: dict[str, list[tuple[int, Case]]] = {"": numbered, "failures": [], "disagreements": []}
        lanes = [tally.by_case for tally in self.tallies.values() if tally]
        for number, case in numbered:
            answers = {answer for lane in lanes if (answer := _answer_of(lane.get(case.id, [])))}
            if any(kind == "fail" for answer in answers for kind, _ in answer):
                matching["failures"].append((number, case))
            if len(answers) > 1:
                matching["disagreements"].append((number, case))
        return matching


def _answer_of(trials: list[Trial]) -> frozenset[tuple[str, frozenset[str]]]:
    """Lanes agree if they passed or failed alike, with the same tools."""
    return frozenset((each.outcome.kind, frozenset(each.called)) for each in trials if each.outcome.kind != "apart")
