"""A search's page: its answer so far, the smallest request, and every request that it sent."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from playground.access.sessions import Access
from playground.base.raw_text import read_json
from playground.pages.live.audience import AudienceBadge
from playground.pages.live.room import Room
from playground.pages.live.sections import Sections, SectionsRenderer, render_sections
from playground.pages.support.marking import MarkedDocument
from playground.pages.support.showing import Shown, show_bytes
from playground.runs.models import Exchange
from playground.sessions.search import Search, Step
from playground.trials.models import Series
from translators.pointers import nearest_existing
from translators.shrinking import Culprit

# Larger than this, it is still being shrunk, and only the inspector shows it.
MAX_SHOWN_BYTES = 20_000
SECTIONS = {"search-answer": "shrinking/_answer.html", "search-steps": "shrinking/_steps.html"}
_VERDICTS = {
    "same": ("Same refusal", "error"),
    "accepted": ("Accepted", "ok"),
    "different": ("Another error", "warning"),
    "unavailable": ("No usable answer", "plain"),
}


@dataclass(frozen=True)
class StepRow:
    step: Step
    exchange: Exchange

    @property
    def address(self) -> str:
        return f"exchanges/{self.exchange.id}/"

    @property
    def verdict(self) -> tuple[str, str]:
        if self.step.verdict:
            return _VERDICTS[self.step.verdict]
        return ("Waiting", "live") if self.exchange.is_active else ("Not judged", "plain")

    def field_address(self, pointer: str) -> str:
        return f"{self.address}request/?{urlencode({'pointer': pointer}, errors='replace')}"


@dataclass(frozen=True)
class SearchView:
    access: Access
    search: Search

    @cached_property
    def series(self) -> Series | None:
        """While it is under way."""
        return Series.alive().filter(run__session=self.access.session).first()

    @cached_property
    def rows(self) -> list[StepRow]:
        exchanges = Exchange.objects.filter(run__session=self.access.session).order_by("id")
        return [StepRow(*pair) for pair in zip(self.search.steps, exchanges, strict=False)]

    @property
    def is_found(self) -> bool:
        return self.search.report is not None and self.search.report.outcome == "found"

    @property
    def smallest(self) -> StepRow | None:
        at = self.search.smallest
        return self.rows[at] if at is not None and at < len(self.rows) else None

    @property
    def culprits(self) -> list[tuple[Culprit, str, str]]:
        """Each with its address in the full request, which was sent first, and in the smallest."""
        if not (self.search.report and self.smallest):
            return []
        whole, smallest = self.rows[0], self.smallest
        return [
            (each, whole.field_address(each.pointer), smallest.field_address(each.smallest_pointer))
            for each in self.search.report.culprits
        ]

    @cached_property
    def shown(self) -> Shown | None:
        if not (self.search.report and self.smallest) or self.search.report.request_bytes > MAX_SHOWN_BYTES:
            return None
        body = self.smallest.exchange.request_body
        try:
            document = MarkedDocument(read_json(body))
        except ValueError:
            return show_bytes(body, "raw")
        for culprit in self.search.report.culprits:
            document.explain(nearest_existing(document.value, culprit.smallest_pointer), "error", "The cause")
        return document.show()


def view_of(access: Access) -> SearchView:
    return SearchView(access, access.session.search or Search(max_requests=1))


def search_page(request: HttpRequest, access: Access) -> HttpResponse:
    context = {"access": access, "view": view_of(access), "audience": AudienceBadge.of(access)}
    return render(request, "shrinking/page.html", context)


@dataclass(frozen=True)
class SearchSubject:
    def make_renderer(self, room: Room) -> SectionsRenderer:
        return _SearchRenderer(room)


class _SearchRenderer(SectionsRenderer):
    def render(self, access: Access) -> Sections:
        return render_sections(access, SECTIONS, view=view_of(access))
