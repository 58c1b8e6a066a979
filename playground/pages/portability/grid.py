"""The grid as a whole: which rows and columns it has, and its verdict in one sentence."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from urllib.parse import urlencode

from django.http import QueryDict
from django.template.defaultfilters import pluralize
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from playground.portability.columns import Column, columns_in, usual_scope
from playground.portability.judging import Cell, Judge, Judgement, count_within_reach
from playground.sessions.draft import Draft, ToolEntry

SCOPES = {"lanes": "This session’s lanes", "all": "All providers", "strict": "All providers, strict"}
VIEWS = {"": "As written", "translated": "As translated"}
_NAME_LENGTH = 130
_STRICT_BADGE = SafeString(' <span class="badge">strict</span>')


@dataclass(frozen=True)
class Choices:
    """What the viewer has chosen. It is kept in the panel's address."""

    scope: str
    problems: str = ""
    # The id of the only tool to show.
    tool: str = ""
    # The open cell: a tool's id, a dot and a column's id.
    cell: str = ""
    # A key of `VIEWS`.
    view: str = ""

    @classmethod
    def read(cls, query: QueryDict, draft: Draft) -> "Choices":
        scope = query.get("scope", "")
        if scope not in SCOPES:
            scope = usual_scope(draft.lanes)
        tool = next((entry.id for entry in draft.tools if entry.id == query.get("tool")), "")
        view = query.get("view", "")
        problems, cell = "on" if query.get("problems") else "", query.get("cell", "")[:80]
        return cls(scope, problems, tool, cell, view if view in VIEWS else "")

    @property
    def is_as_written(self) -> bool:
        return not self.view

    def address(self, **changes: str) -> str:
        return f"portability/?{urlencode({k: v for k, v in (asdict(self) | changes).items() if v})}"


@dataclass(frozen=True)
class Row:
    # As a provider's error counts it: among the tools that are sent, from 0.
    position: int
    entry: ToolEntry
    cells: list[Cell]

    @property
    def has_problem(self) -> bool:
        return any(cell.is_problem for cell in self.cells)


def _within_reach(entries: list[ToolEntry], wanted_id: str) -> list[ToolEntry]:
    """The leading tools that can be judged in reasonable time, or the wanted one alone if it is not among them."""
    leading = entries[: count_within_reach(entry.tool for entry in entries)]
    return [entry for entry in entries[len(leading) :] if entry.id == wanted_id] or leading


def _by_count(refusals: Counter[str]) -> str:
    """One fussy target would otherwise make all the others look as bad."""
    (first, most), (second, fewer), *others = refusals.most_common()
    rest = f", and some by {len(others)} other target{pluralize(others)}" if others else ""
    return f"{most:,} by {first}, {fewer:,} by {second}{rest}"


class Grid:
    def __init__(self, draft: Draft, choices: Choices) -> None:
        self.choices = choices
        columns = columns_in(choices.scope, draft.lanes)
        self.columns = [column.as_written() for column in columns] if choices.is_as_written else columns
        entries = [entry for entry in draft.tools if entry.enabled or entry.id == choices.tool]
        self.off_count = len(draft.tools) - len(entries)
        positions = {entry.id: position for position, entry in enumerate(entries)}
        entries = _within_reach(entries, choices.tool)
        self.unjudged_count = len(positions) - len(entries)
        self.tools = [entry.tool for entry in entries]
        judge = Judge(self.tools)
        self._judgements = [judge.judge(column.target) for column in self.columns]
        self.rows = [
            Row(positions[entry.id], entry, [judgement.cells[index] for judgement in self._judgements])
            for index, entry in enumerate(entries)
            if choices.tool in ("", entry.id)
        ]

    @property
    def heads(self) -> list[tuple[Column, Judgement]]:
        return list(zip(self.columns, self._judgements, strict=True))

    @cached_property
    def open_cell(self) -> tuple[Row, Column, Cell] | None:
        tool_id, _, column_id = self.choices.cell.partition(".")
        for row in (row for row in self.rows if row.entry.id == tool_id):
            for column, cell in zip(self.columns, row.cells, strict=True):
                if column.id == column_id:
                    return row, column, cell
        return None

    @cached_property
    def shown_rows(self) -> list[Row]:
        """The open cell's row stays when its last problem is fixed, so that the fix can be seen to work."""
        open_row = self.open_cell[0] if self.open_cell else None
        return [row for row in self.rows if not self.choices.problems or row is open_row or row.has_problem]

    @property
    def verdict(self) -> str:
        total, targets = len(self.rows), "lane" if self.choices.scope == "lanes" else "provider"
        troubled = [row for row in self.rows if row.has_problem]
        if not troubled:
            return self._all_clear(targets)
        refused = [row for row in troubled if any(cell.verdict == "refused" for cell in row.cells)]
        worst = Counter(
            column.name
            for row in refused or troubled
            for column, cell in zip(self.columns, row.cells, strict=True)
            if (cell.verdict == "refused" if refused else cell.is_problem)
        )
        first, *others = (name for name, _ in worst.most_common())
        where = " and ".join([first, *others]) if len(others) < 2 else f"{first} and {len(others)} other targets"
        count = len(refused or troubled)
        subject = self._name(self.rows[0]) if total == 1 else f"{count:,} of {total:,} tools"
        more = len(troubled) - count
        if self.choices.is_as_written:
            rest = f"; {more:,} more may be" if more else ""
            by_whom = f" by {where}" if min(worst.values()) == count else f": {_by_count(worst)}"
            return f"As written, {subject} {'would' if refused else 'may'} be refused{by_whom}{rest}."
        if not refused:
            return f"{subject} lose{pluralize(count, 's,')} something on {where}."
        rest = f"; {more:,} more lose{pluralize(more, 's,')} something" if more else ""
        return f"{subject} would be refused by {where}{rest}."

    def _all_clear(self, targets: str) -> str:
        is_one = len(self.rows) == 1
        if self.choices.is_as_written:
            subject = self._name(self.rows[0]) if is_one else f"all {len(self.rows):,} tools"
            return f"Every {targets} accepts {subject} as written."
        subject = self._name(self.rows[0]) + " reaches" if is_one else f"All {len(self.rows):,} tools reach"
        is_exact = not any(cell.gravity for row in self.rows for cell in row.cells)
        return f"{subject} every {targets} {'exactly as written' if is_exact else 'with nothing lost'}."

    @cached_property
    def rows_html(self) -> SafeString:
        """Built here because a template takes ten times as long over thousands of cells."""
        base = escape(self.choices.address(cell=""))
        return SafeString("".join(self._row_html(row, base) for row in self.shown_rows))

    @property
    def digest(self) -> str:
        """Of all that the table shows. Most edits change no cell, and then the page is spared a repaint."""
        heads = [(column, judgement.room) for column, judgement in self.heads]
        return sha256(f"{heads}{len(self.rows)}{self.off_count}{self.rows_html}".encode()).hexdigest()[:16]

    def _row_html(self, row: Row, base: str) -> str:
        tool_id, name = row.entry.id, self._name(row)
        head = format_html(
            '<th scope="row" title="{}"><span class="count">{}</span><code>{}</code>{}</th>',
            name,
            row.position if row.entry.enabled else "off",
            name,
            _STRICT_BADGE if row.entry.tool.is_marked_strict else "",
        )
        # Ids are letters and digits, so nothing below needs escaping.
        cells = "".join(
            f'<td><a href="{base}&amp;cell={tool_id}.{column.id}" data-cell="{tool_id}.{column.id}"'
            f' data-verdict="{cell.verdict}" tabindex="{0 if row is self.shown_rows[0] and not index else -1}">'
            f"{cell.label}</a></td>"
            for index, (column, cell) in enumerate(zip(self.columns, row.cells, strict=True))
        )
        return f'<tr id="grid-row-{tool_id}">{head}{cells}</tr>'

    @staticmethod
    def _name(row: Row) -> str:
        name = row.entry.tool.name
        return (name if len(name) <= _NAME_LENGTH else Truncator(name).chars(_NAME_LENGTH)) or "(no name)"
