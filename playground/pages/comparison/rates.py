"""The pass rates of a repeat or a run of cases, beside those of another run, with the cases that changed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from playground.pages.board.board import Board
from playground.pages.board.column import Column, Source
from playground.pages.trials.matrix import Cell
from playground.runs.models import Run
from playground.sessions.case import Case
from playground.trials.pairing import Pairing, common_cases, pair
from playground.trials.tally import Tally, tally_run

MAX_CHANGED_CASES = 200


@dataclass(frozen=True)
class Rate:
    column: Column
    tallies: list[tuple[Run, Tally | None, Source | None]]
    pairing: Pairing | None


class ChangedCase(NamedTuple):
    number: int
    case: Case
    letter: str
    is_fixed: bool
    before: Cell
    after: Cell


def compare_rates(boards: list[Board]) -> dict[str, Any]:
    runs = [board.run for board in boards if board.run]
    tallies = [tally_run(run) for run in runs]
    case_ids = common_cases(runs[0].inputs, runs[1].inputs) if len(runs) > 1 else []
    rates = []
    for lane_id, column in {column.lane.id: column for board in boards for column in board.columns}.items():
        row = [each.get(lane_id) for each in tallies]
        sources = [column.source_of(tally.lane, tally.connection_label) if tally else None for tally in row]
        pairing = pair(row[0], row[-1], case_ids) if row[0] and row[-1] else None
        rates.append(Rate(column, list(zip(runs, row, sources, strict=True)), pairing))
    changed = _changed_cases(rates, runs[-1].inputs.cases)
    return {
        "rates": rates,
        "has_cases": any(run.case_count for run in runs),
        "obstacle": "" if case_ids or len(runs) == 1 else _obstacle(runs),
        "unpaired": len({case.id for run in runs for case in run.inputs.cases}) - len(case_ids) if case_ids else 0,
        "changed_cases": changed[:MAX_CHANGED_CASES],
        "more_changed_cases": len(changed[MAX_CHANGED_CASES:]),
    }


def _obstacle(runs: list[Run]) -> str:
    return "the runs have no case in common" if any(run.case_count for run in runs) else "the expectations differ"


def _changed_cases(rates: list[Rate], cases: list[Case]) -> list[ChangedCase]:
    """What regressed comes first."""
    changed = []
    for number, case in enumerate(cases, 1):
        for rate in rates:
            if rate.pairing and (change := rate.pairing.changes.get(case.id)):
                before, after = (Cell(tally.by_case[case.id]) for _, tally, _ in rate.tallies if tally)
                changed.append(ChangedCase(number, case, rate.column.letter, change > 0, before, after))
    return sorted(changed, key=lambda each: each.is_fixed)
