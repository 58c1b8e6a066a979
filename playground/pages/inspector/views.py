"""The inspector's tabs. Each has an address, and fills the dock."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.severity import rank, worst_first
from playground.exports.snippets import SNIPPET_KINDS
from playground.pages.inspector.downloads import neutral_reply, snippet_of
from playground.pages.inspector.judgement import miss_of
from playground.pages.inspector.placing import place_exchange
from playground.pages.inspector.query import read_choice, read_number, read_search
from playground.pages.inspector.search import FILTERS
from playground.pages.inspector.seeking import FRAME_VIEWS, named_frame
from playground.pages.inspector.timeline import STALL_MS, draw_band, read_clock
from playground.pages.inspector.translation import compare_request
from playground.pages.support.guards import viewer_reads
from playground.pages.support.panels import show_panel
from playground.pages.support.responses import is_htmx, partial, respond
from playground.pages.support.showing import MAX_RAW_BYTES, show_value
from playground.pages.tool_runs.record import RunRecord
from playground.runs.frame_cache import open_index
from playground.runs.models import Exchange
from translators.errors import InputError

TABS = ("request", "frames", "reply", "findings", "timeline", "code")
MAX_LISTED_FINDINGS = 300
MAX_LISTED_TOOL_RUNS = 30


@viewer_reads
def opening_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    is_response_only = exchange.is_pasted and not exchange.request_body
    return (_frames if is_response_only else _request)(request, access, exchange)


@viewer_reads
def request_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    return _request(request, access, find_exchange(access, exchange_id))


@viewer_reads
def frames_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    return _frames(request, access, find_exchange(access, exchange_id))


@viewer_reads
def reply_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    with open_index(exchange) as index:
        reply, size = index.reply, len(index.body)
    context = {"reply": reply, "size": size, "neutral": show_value(neutral_reply(reply))}
    return _show(request, access, exchange, "reply", context)


@viewer_reads
def findings_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    with open_index(exchange) as index:
        entries = [*((None, finding) for finding in index.findings), *enumerate(exchange.request_findings)]
    entries.sort(key=lambda entry: rank(entry[1]))
    context = {
        "entries": [(number, [finding]) for number, finding in entries[:MAX_LISTED_FINDINGS]],
        "unlisted": max(0, len(entries) - MAX_LISTED_FINDINGS),
    }
    return _show(request, access, exchange, "findings", context)


@viewer_reads
def timeline_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    clock = read_clock(exchange, place_exchange(access.session, exchange))
    context = {
        "clock": clock,
        "bands": [draw_band(slot) for slot in clock.slots],
        "stall_ms": STALL_MS,
        "is_live": any(slot.exchange.is_active for slot in clock.slots),
    }
    return _show(request, access, exchange, "timeline", context)


@viewer_reads
def tool_runs_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    rows = exchange.tool_runs.reverse()[:MAX_LISTED_TOOL_RUNS]
    return _show(request, access, exchange, "tool_runs", {"records": list(map(RunRecord, rows))[::-1]})


@viewer_reads
def code_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    kind = read_choice(request, "kind", SNIPPET_KINDS)
    context: dict[str, Any] = {"kinds": SNIPPET_KINDS.values(), "kind": kind}
    try:
        snippet = snippet_of(exchange, kind)
        context |= {"snippet": snippet[:MAX_RAW_BYTES], "is_cut": len(snippet) > MAX_RAW_BYTES}
    except InputError as error:
        context["problem"] = str(error)
    return _show(request, access, exchange, "code", context)


def _request(request: HttpRequest, access: Access, exchange: Exchange) -> HttpResponse:
    view, number = read_choice(request, "view", ("pretty", "raw")), read_number(request, "finding")
    findings = list(enumerate(exchange.request_findings))
    context: dict[str, Any] = {"view": view}
    if exchange.request_body and not _is_refresh(request):
        focus = next((finding for each, finding in findings if each == number), None)
        findings.sort(key=lambda entry: rank(entry[1]))
        translation = compare_request(exchange, view, focus, request.GET.get("pointer", ""))
        context |= {
            "focus": focus,
            "translation": translation,
            "entries": [(each, [finding]) for each, finding in findings[:MAX_LISTED_FINDINGS]],
        }
    return _show(request, access, exchange, "request", context)


def _frames(request: HttpRequest, access: Access, exchange: Exchange) -> HttpResponse:
    with open_index(exchange) as index:
        frame = named_frame(request, index)
    context = {
        "frame": frame,
        "filters": FILTERS,
        "filter": read_choice(request, "filter", FILTERS),
        "search": read_search(request),
        "view": read_choice(request, "view", FRAME_VIEWS),
    }
    return _show(request, access, exchange, "frames", context)


def _is_refresh(request: HttpRequest) -> bool:
    """While an exchange streams, the page asks again for the parts of its tab that change."""
    return is_htmx(request) and "X-Refresh" in request.headers


def _show(request: HttpRequest, access: Access, exchange: Exchange, tab: str, own: dict[str, Any]) -> HttpResponse:
    with open_index(exchange) as index:
        findings = worst_first([*index.findings, *exchange.request_findings])
        frame_count, has_response = len(index.frames), index.has_response
    context = {
        "access": access,
        "exchange": exchange,
        "base": f"{access.url}exchanges/{exchange.id}/",
        "place": place_exchange(access.session, exchange).own,
        "tabs": TABS,
        "tab": tab,
        "frame_count": frame_count,
        "tool_run_count": exchange.tool_runs.count(),
        "has_response": has_response,
        "all_findings": findings,
        "is_live": exchange.is_active,
        **own,
    }
    if not _is_refresh(request):
        return show_panel(request, access, "dock", f"inspector/{tab}.html", context | {"miss": miss_of(exchange)})
    parts = ["head", tab] if tab in ("reply", "findings", "timeline") else ["head"]
    rendered = {part: render_to_string(f"inspector/_{part}.html", context, request) for part in parts}
    return respond(*(partial(f"inspector-{part}", html) for part, html in rendered.items()))
