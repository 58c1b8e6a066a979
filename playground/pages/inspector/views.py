"""The inspector's tabs. Each has an address, and fills the dock."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.costs.tokens import tool_shares
from playground.exports.snippets import SNIPPET_KINDS
from playground.pages.inspector import tabs
from playground.pages.inspector.downloads import snippet_of
from playground.pages.inspector.judgement import judgement_of
from playground.pages.inspector.placing import place_exchange
from playground.pages.inspector.query import read_choice, read_number, read_search
from playground.pages.inspector.search import FILTERS
from playground.pages.inspector.seeking import FRAME_VIEWS, named_frame
from playground.pages.inspector.timeline import read_clock
from playground.pages.inspector.translation import compare_request
from playground.pages.support.guards import viewer_reads
from playground.pages.support.panels import show_panel
from playground.pages.support.responses import is_htmx, partial, respond
from playground.pages.support.showing import MAX_RAW_BYTES
from playground.runs.frame_cache import open_index
from playground.runs.models import Exchange
from translators.errors import InputError

MAX_LISTED_SHARES = 50


@viewer_reads
def opening_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    return (_frames if tabs.opening_tab_of(exchange) == "frames" else _request)(request, access, exchange)


@viewer_reads
def request_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    return _request(request, access, find_exchange(access, exchange_id))


@viewer_reads
def frames_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    return _frames(request, access, find_exchange(access, exchange_id))


@viewer_reads
def reply_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    return _show(request, access, exchange, "reply", tabs.reply_context(exchange))


@viewer_reads
def findings_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    return _show(request, access, exchange, "findings", tabs.findings_context(exchange))


@viewer_reads
def timeline_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    clock = read_clock(exchange, place_exchange(access.session, exchange))
    return _show(request, access, exchange, "timeline", tabs.timeline_context(clock))


@viewer_reads
def tool_runs_tab(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    return _show(request, access, exchange, "tool_runs", tabs.tool_runs_context(exchange))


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
    context: dict[str, Any] = {"view": view}
    if exchange.request_body and not _is_refresh(request):
        focus = next((finding for each, finding in enumerate(exchange.request_findings) if each == number), None)
        translation = compare_request(exchange, view, focus, request.GET.get("pointer", ""))
        context |= {"focus": focus, "translation": translation, "entries": tabs.request_entries(exchange)}
        shares = tool_shares(exchange.request_body, exchange.target.dialect, exchange.reply.usage.input_tokens)
        context |= {"shares": sorted(shares, key=lambda each: -each.tokens)[:MAX_LISTED_SHARES]}
        context |= {"all_shares": sum(each.share for each in shares), "more_shares": len(shares[MAX_LISTED_SHARES:])}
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
    context = tabs.head_context(access, exchange, place_exchange(access.session, exchange).own) | {"tab": tab, **own}
    if not _is_refresh(request):
        return show_panel(
            request, access, "dock", f"inspector/{tab}.html", context | {"judgement": judgement_of(exchange)}
        )
    parts = ["head", tab] if tab in ("reply", "findings", "timeline") else ["head"]
    rendered = {part: render_to_string(f"inspector/_{part}.html", context, request) for part in parts}
    return respond(*(partial(f"inspector-{part}", html) for part, html in rendered.items()))
