"""What each of the inspector's tabs shows, whether the server answers with it or an HTML file holds it."""

from typing import Any

from playground.access.sessions import Access
from playground.base.severity import rank, worst_first
from playground.pages.inspector.downloads import neutral_reply
from playground.pages.inspector.placing import Place
from playground.pages.inspector.timeline import STALL_MS, Clock, draw_band
from playground.pages.support.showing import show_value
from playground.pages.tool_runs.record import RunRecord
from playground.runs.frame_cache import open_index
from playground.runs.models import Exchange
from translators.findings import Finding

TABS = ("request", "frames", "reply", "findings", "timeline", "code")
MAX_LISTED_FINDINGS = 300
MAX_LISTED_TOOL_RUNS = 30

Context = dict[str, Any]


def opening_tab_of(exchange: Exchange) -> str:
    return "frames" if exchange.is_pasted and not exchange.request_body else "request"


def head_context(access: Access, exchange: Exchange, place: Place) -> Context:
    """Every tab has this."""
    with open_index(exchange) as index:
        findings = worst_first([*index.findings, *exchange.request_findings])
        frame_count, has_response = len(index.frames), index.has_response
    return {
        "access": access,
        "exchange": exchange,
        "base": f"{access.url}exchanges/{exchange.id}/",
        "place": place,
        "tabs": TABS,
        "frame_count": frame_count,
        "tool_run_count": exchange.tool_runs.count(),
        "has_response": has_response,
        "all_findings": findings,
        "is_live": exchange.is_active,
    }


def request_entries(exchange: Exchange) -> list[tuple[int, list[Finding]]]:
    """The request's findings, worst first, each after its number."""
    findings = sorted(enumerate(exchange.request_findings), key=lambda entry: rank(entry[1]))
    return [(number, [finding]) for number, finding in findings[:MAX_LISTED_FINDINGS]]


def reply_context(exchange: Exchange) -> Context:
    with open_index(exchange) as index:
        reply, size = index.reply, len(index.body)
    return {"reply": reply, "size": size, "neutral": show_value(neutral_reply(reply))}


def findings_context(exchange: Exchange) -> Context:
    with open_index(exchange) as index:
        entries = [*((None, finding) for finding in index.findings), *enumerate(exchange.request_findings)]
    entries.sort(key=lambda entry: rank(entry[1]))
    return {
        "entries": [(number, [finding]) for number, finding in entries[:MAX_LISTED_FINDINGS]],
        "unlisted": max(0, len(entries) - MAX_LISTED_FINDINGS),
    }


def timeline_context(clock: Clock) -> Context:
    return {
        "clock": clock,
        "bands": [draw_band(slot) for slot in clock.slots],
        "stall_ms": STALL_MS,
        "is_live": any(slot.exchange.is_active for slot in clock.slots),
    }


def tool_runs_context(exchange: Exchange) -> Context:
    rows = exchange.tool_runs.reverse()[:MAX_LISTED_TOOL_RUNS]
    return {"records": list(map(RunRecord, rows))[::-1]}
