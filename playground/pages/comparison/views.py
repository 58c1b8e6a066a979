"""The comparison sheet, for the lanes of one run or for two runs."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse

from playground.access.sessions import Access
from playground.comparison.alignment import align
from playground.comparison.answers import Answer, answers_of
from playground.comparison.changes import changes_between
from playground.comparison.verdict import give_verdict
from playground.costs.cost import total_of
from playground.pages.board.board import Board, load_board
from playground.pages.comparison.rates import compare_rates
from playground.pages.support.guards import viewer_reads
from playground.pages.support.panels import show_panel

MAX_ROWS = 300
MAX_CHANGES = 100


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None
    percent: float


@viewer_reads
def compare(request: HttpRequest, access: Access, number: int, other: int | None = None) -> HttpResponse:
    boards = [load_board(access, each) for each in sorted({number, other or number})]
    runs = [board.run for board in boards if board.run]
    context: dict[str, Any] = {"runs": runs, "number": number, "earlier": boards[0].earlier_alike}
    if any(run.is_tallied for run in runs):
        context |= compare_rates(boards)
    else:
        context |= _table(boards)
    if len(runs) > 1:
        changes = changes_between(runs[0].inputs, runs[1].inputs)
        context |= {"changes": changes[:MAX_CHANGES], "more_changes": len(changes[MAX_CHANGES:])}
    return show_panel(request, access, "sheet", "comparison/_sheet.html", context)


def _table(boards: list[Board]) -> dict[str, Any]:
    threads = {
        f"{board.run.number if board.run and len(boards) > 1 else ''}{column.letter}": column.exchanges
        for board in boards
        for column in board.columns
    }
    answers = answers_of(threads)
    labels, sections, room = [answer.label for answer in answers], [], MAX_ROWS
    for slot in align(answers):
        if room <= 0:
            break
        # A difference must not be what the limit hides.
        rows = slot.rows(labels)
        shown = rows if len(rows) <= room else sorted(rows, key=lambda row: not any(c.differs for c in row[1]))[:room]
        sections.append((slot, [(pointer, list(zip(labels, cells, strict=True))) for pointer, cells in shown]))
        room -= len(rows) + 1
    costs = [(label, total_of(each.cost for each in threads[label])) for label in labels]
    is_running = any(answer.last.is_active for answer in answers)
    return {
        "answers": answers,
        "verdict": give_verdict(answers, threads) if len(answers) > 1 and not is_running else None,
        "sections": sections,
        "is_cut": room < 0,
        "times": _bars(answers, {"First token": "first_token_ms", "Total time": "duration_ms"}),
        "tokens": _bars(answers, {"Tokens in": "input_tokens", "Tokens out": "output_tokens"}),
        "costs": costs if any(cost for _, cost in costs) else [],
    }


def _bars(answers: list[Answer], measures: dict[str, str]) -> dict[str, list[Bar]]:
    """Measures of one unit share one scale."""
    values = {name: [(each.label, getattr(each, field)) for each in answers] for name, field in measures.items()}
    top = max((value or 0 for row in values.values() for _, value in row), default=0) or 1
    return {
        name: [Bar(label, value, round(100 * (value or 0) / top, 1)) for label, value in row]
        for name, row in values.items()
    }
