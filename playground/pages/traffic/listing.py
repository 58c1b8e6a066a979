"""What the traffic page shows. Use it in a thread: it reads the database as it is asked."""

from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.base.limits import MAX_RECORDED_EXCHANGES
from playground.costs.cost import Total
from playground.pages.traffic.rows import Row, read_rows, turn_context
from playground.pages.traffic.selection import Selection
from playground.runs.costing import total_cost
from playground.runs.models import Exchange
from playground.taps.models import Tap
from playground.traffic.models import Summary
from playground.trials.in_flight import searches_in_flight

LIST_ROWS = 100
TRANSCRIPT_TURNS = 25
# The filters offer the names in this many of the newest exchanges.
NAMING_ROWS = 1_000

Drawn = dict[int, tuple[Row, SafeString]]


@dataclass(frozen=True)
class Group:
    number: int
    rows: list[SafeString]


@dataclass(frozen=True)
class Traffic:
    access: Access
    selection: Selection
    # What an earlier rendering of the same page drew.
    earlier: Drawn = field(default_factory=dict)

    limit = MAX_RECORDED_EXCHANGES

    @cached_property
    def taps(self) -> list[Tap]:
        return list(self.access.session.taps.order_by("id"))

    @property
    def is_live(self) -> bool:
        return any(not tap.is_closed for tap in self.taps)

    @property
    def is_paused(self) -> bool:
        return any(tap.is_paused and not tap.is_closed for tap in self.taps)

    @property
    def searches(self) -> list[str]:
        return searches_in_flight(self.access.session) if self.access.can_edit else []

    @cached_property
    def count(self) -> int:
        return self._all.count()

    @property
    def cost(self) -> Total | None:
        return total_cost(Exchange.objects.filter(run__session=self.access.session))

    @property
    def conversation_count(self) -> int:
        return self.access.session.runs.count()

    @cached_property
    def problem_count(self) -> int:
        return self._all.filter(has_problem=True).count() + sum(
            not row.problem and bool(row.worst) for row in self.rows
        )

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """For each filter, what it offers."""
        newest = set(self._all.order_by("-pk").values_list("tools", "model", "codes")[:NAMING_ROWS])
        chosen = (self.selection.tool, self.selection.model, self.selection.finding)
        return {
            name: sorted({chosen[at], *(each for row in newest for each in row[at].split("\n"))} - {""})
            for at, name in enumerate(("tool", "model", "finding"))
        }

    @property
    def rows(self) -> list[Row]:
        return self._with_one_before[-self._page_size :]

    @cached_property
    def drawn(self) -> Drawn:
        known = self.earlier
        return {
            row.id: known[row.id] if known.get(row.id, [None])[0] == row else (row, self._draw(row))
            for row in self.rows
        }

    @property
    def groups(self) -> list[Group]:
        by_number: dict[int, list[SafeString]] = {}
        for row, html in self.drawn.values():
            by_number.setdefault(row.conversation, []).append(html)
        return [Group(number, rows) for number, rows in sorted(by_number.items())]

    @property
    def earlier_query(self) -> str | None:
        rows = self._with_one_before
        return self.selection.query(until=rows[0].id) if len(rows) > self._page_size else None

    @cached_property
    def later_query(self) -> str | None:
        if self.selection.until is None:
            return None
        later = self._matches.filter(pk__gt=self.selection.until).order_by("pk").values_list("pk", flat=True)
        ids = list(later[: self._page_size + 1])
        return self.selection.query(until=ids[-2] if len(ids) > self._page_size else None)

    @property
    def list_query(self) -> str:
        return self.selection.query(run=None, until=None)

    @property
    def _all(self) -> QuerySet[Summary]:
        return Summary.objects.filter(session=self.access.session)

    @property
    def _matches(self) -> QuerySet[Summary]:
        return self.selection.matches_in(self.access.session)

    @property
    def _page_size(self) -> int:
        return LIST_ROWS if self.selection.run is None else TRANSCRIPT_TURNS

    @cached_property
    def _with_one_before(self) -> list[Row]:
        until = self.selection.until
        shown = self._matches if until is None else self._matches.filter(pk__lte=until)
        return read_rows(shown.order_by("-pk")[: self._page_size + 1])[::-1]

    def _draw(self, row: Row) -> SafeString:
        if self.selection.run is None:
            return render_to_string("traffic/_row.html", {"row": row})
        context = turn_context(row)
        return render_to_string("traffic/_turn.html", context | {"access": self.access}) if context else SafeString()
