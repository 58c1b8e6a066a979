"""The mark beside each tool in the sidebar: whether it is accepted as written.

The page asks for the marks once it is drawn, and again after each edit, so a long list opens without waiting for them.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.defaultfilters import pluralize
from django.utils.text import Truncator, get_text_list

from playground.access.sessions import Access
from playground.pages.support.guards import owner_reads
from playground.pages.tools.report import report_on
from playground.portability.columns import USUAL_COLUMNS, Column, lane_columns, usual_scope
from playground.portability.judging import Cell, Judge, count_within_reach
from playground.sessions.draft import Draft, Lane, ToolEntry
from translators.providers import provider_of


@dataclass(frozen=True)
class Mark:
    tone: str
    label: str
    # Where the mark leads, relative to the session.
    address: str


@owner_reads
def show(request: HttpRequest, access: Access) -> HttpResponse:
    return JsonResponse({entry_id: asdict(mark) for entry_id, mark in marks_of(access.session.draft).items()})


def marks_of(draft: Draft) -> dict[str, Mark]:
    """By the tool's id. A limit on the whole request is no fault of one tool, so only the grid shows those."""
    entries = sorted(draft.tools, key=lambda entry: not entry.enabled)
    reach = count_within_reach(entry.tool for entry in entries)
    columns, judge = _columns_for(draft.lanes), Judge([entry.tool for entry in entries[:reach]])
    rows = zip(*(judge.judge_each(column.target) for column in columns), strict=True)
    accepted = f"Accepted as written by {_audience(draft.lanes)}"
    marks = {entry.id: _mark(entry, columns, cells, accepted) for entry, cells in zip(entries, rows, strict=False)}
    unjudged = "Not checked, as it is past the first 5 MB of tools"
    return marks | {entry.id: Mark("info", unjudged, f"portability/?tool={entry.id}") for entry in entries[reach:]}


def _columns_for(lanes: list[Lane]) -> list[Column]:
    """The lanes, and the main providers too while the grid would open on all of them."""
    columns = lane_columns(lanes)
    if usual_scope(lanes) != "lanes":
        covered = [_endpoint(column) for column in columns]
        columns += [column for column in USUAL_COLUMNS if _endpoint(column) not in covered]
    return [column.as_written() for column in columns]


def _endpoint(column: Column) -> tuple[object, ...]:
    target = column.target
    return provider_of(target).id, target.dialect, target.profile_overrides, target.legacy_functions


def _audience(lanes: list[Lane]) -> str:
    names = ["every lane"] if lanes else []
    if usual_scope(lanes) != "lanes":
        names += dict.fromkeys(column.label for column in USUAL_COLUMNS)
    return str(get_text_list(list(names), "and"))


def _mark(entry: ToolEntry, columns: list[Column], cells: Sequence[Cell], accepted: str) -> Mark:
    """Red is kept for what stops the session's own lanes, and for a schema that is not valid."""
    troubled = [(column, cell) for column, cell in zip(columns, cells, strict=True) if cell.is_problem]
    refusing = [column for column, cell in troubled if cell.verdict == "refused"]
    problems = report_on(entry.tool).problems
    is_invalid = any(finding.severity == "error" for finding in problems)
    if troubled and (refusing or not is_invalid):
        objectors = refusing or [column for column, _ in troubled]
        names = get_text_list([column.name for column in objectors], "and")
        first = objectors[0]
        return Mark(
            "error" if is_invalid or (refusing and first.letter) else "warning",
            f"{'Refused' if refusing else 'May be refused'} as written by {names}",
            f"portability/?scope={'lanes' if first.letter else 'all'}&tool={entry.id}&cell={entry.id}.{first.id}",
        )
    if problems:
        label = f"{len(problems)} problem{pluralize(problems)}: {Truncator(problems[0].message).chars(200)}"
        return Mark("error" if is_invalid else "warning", label, f"tools/{entry.id}/")
    return Mark("ok", accepted, f"portability/?tool={entry.id}")
