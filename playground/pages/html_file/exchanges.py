"""The inspector's tabs for the exchanges of a file."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.pages.html_file.archive import Archive
from playground.pages.html_file.limits import MAX_FRAMES, TooLarge
from playground.pages.html_file.streams import describe_stream
from playground.pages.inspector import tabs
from playground.pages.inspector.judgement import judgement_of
from playground.pages.inspector.placing import Placing, place_exchange
from playground.pages.inspector.search import FILTERS
from playground.pages.inspector.timeline import read_clock
from playground.pages.inspector.translation import Translation, compare_request
from playground.pages.support.panels import fill_panel
from playground.pages.support.showing import MAX_RAW_BYTES, Shown
from playground.runs.frame_cache import open_index
from playground.runs.models import Exchange
from translators.limits import MEGABYTE

# An agent sends its history again on every turn, so markup for each request would outgrow the session. Past this many
# bytes of requests, and for any long one, the browser lays out the bytes that the session file holds once.
MARKED_REQUEST_BYTES = 2 * MEGABYTE
_UNMARKED = "To keep this file small, findings are not marked in this request. The Findings tab lists them."


@dataclass(frozen=True)
class _Unmarked:
    """In place of a `Translation`."""

    sent: Shown


class ExchangeTabs:
    def __init__(self, access: Access, archive: Archive, fit: Callable[[str], str]) -> None:
        self._access, self._archive, self._fit = access, archive, fit
        self._room = MARKED_REQUEST_BYTES
        self._frame_count = 0
        self._translations: dict[Hashable, Translation] = {}
        self._timelines: dict[Hashable, int] = {}

    def add(self, exchange: Exchange, number: int) -> None:
        """`number` is its id in the session file."""
        base, placing = f"exchanges/{exchange.id}/", place_exchange(self._access.session, exchange)
        shared = tabs.head_context(self._access, exchange, placing.own)
        shared["judgement"] = judgement_of(exchange)
        self._frame_count += shared["frame_count"]
        if self._frame_count > MAX_FRAMES:
            raise TooLarge(f"An HTML file can hold up to {MAX_FRAMES:,} frames, and this one would hold more.")
        opening, closing = map(self._archive.keep, fill_panel("dock", SafeString("\0"), base).split("\0"))

        def draw(template: str, tab: str, context: tabs.Context | None = None) -> int:
            html = render_to_string(template, shared | {"tab": tab} | (context or {}))
            return self._archive.keep(self._fit(html))

        pretty, raw = self._request_contexts(exchange)
        drawn = {
            "request/": [draw("inspector/request.html", "request", pretty)],
            "request/?view=raw": [draw("inspector/request.html", "request", raw)],
            "frames/": [draw("inspector/frames.html", "frames", {"frame": None, "filters": FILTERS, "view": "raw"})],
            "reply/": [draw("inspector/reply.html", "reply", tabs.reply_context(exchange))],
            "findings/": [draw("inspector/findings.html", "findings", tabs.findings_context(exchange))],
            "timeline/": [
                draw("inspector/_head.html", "timeline"),
                draw("trials/_judgement.html", "timeline"),
                self._timeline(exchange, placing, lambda context: draw("inspector/_replay.html", "timeline", context)),
            ],
        }
        if shared["tool_run_count"]:
            drawn["tool-runs/"] = [draw("inspector/tool_runs.html", "tool_runs", tabs.tool_runs_context(exchange))]
        drawn[""] = drawn[f"{tabs.opening_tab_of(exchange)}/"]
        for address, texts in drawn.items():
            self._archive.answer(base + address, opening, *texts, closing)
        with open_index(exchange) as index:
            stream = describe_stream(index, self._fit)
        notes = [finding.message for finding in exchange.request_findings] if "entries" in pretty else []
        self._archive.answer_with_data(f"{base}stream", stream | {"number": number, "notes": notes})

    def _request_contexts(self, exchange: Exchange) -> tuple[tabs.Context, tabs.Context]:
        """For the pretty view and the raw one."""
        if not exchange.request_body:
            return {}, {}
        raw: tabs.Context = {"view": "raw", "translation": _Unmarked(_from_bytes(exchange, "raw"))}
        if (translation := self._translate(exchange)) is None:
            note = _UNMARKED if exchange.request_findings else ""
            return {"view": "pretty", "translation": _Unmarked(_from_bytes(exchange, "pretty", note))}, raw
        return {"view": "pretty", "translation": translation, "entries": tabs.request_entries(exchange)}, raw

    def _translate(self, exchange: Exchange) -> Translation | None:
        stored = (Exchange.conversation, Exchange.request_body, Exchange.request_findings)
        key = repr(exchange.target), exchange.is_pasted, *(each.reference(exchange) for each in stored)
        size = len(exchange.request_body)
        if key not in self._translations and size <= min(self._room, MAX_RAW_BYTES):
            self._room -= size
            self._translations[key] = compare_request(exchange, "pretty", None)
        return self._translations.get(key)

    def _timeline(self, exchange: Exchange, placing: Placing, draw: Callable[[tabs.Context], int]) -> int:
        """The exchanges that ran together share one."""
        key = tuple(placing.all)
        if key in self._timelines:
            return self._timelines[key]
        clock = read_clock(exchange, placing)
        text = draw(tabs.timeline_context(clock))
        if clock.slots:
            self._timelines[key] = text
            slots = [(slot.exchange.id, slot.start_ms, slot.end_ms) for slot in clock.slots]
            self._archive.answer_with_data(f"exchanges/{exchange.id}/slots", slots)
        return text


def _from_bytes(exchange: Exchange, view: str, note: str = "") -> Shown:
    return Shown(view, format_html('<span data-request="{}"></span>', exchange.id), note)
