"""Everything in the inspector as a file. The content is untrusted, so a browser is told never to render it."""

import json
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.exports.bug_report import write_bug_report
from playground.exports.har import HarEntry, write_har
from playground.exports.snippets import SNIPPET_KINDS, write_snippet
from playground.pages.inspector.rows import neutral_event
from playground.pages.inspector.translation import neutral_request
from playground.pages.support.guards import viewer_reads
from playground.runs.frame_cache import open_index
from playground.runs.frame_index import FrameIndex
from playground.runs.models import Exchange
from translators.errors import InputError
from translators.reply import Reply
from translators.shrinking import Report
from translators.values import JsonObject

_SNIPPET_ENDINGS = {"sh": "sh", "python": "py", "typescript": "mts"}
_RESPONSE_ENDINGS = {"text/event-stream": "sse", "application/json": "json", "application/x-ndjson": "ndjson"}


def neutral_reply(reply: Reply) -> JsonObject:
    document = reply.model_dump(exclude={"findings", "parts"}, exclude_defaults=True)
    return {"parts": [{"type": part.type, **part.model_dump(exclude_defaults=True)} for part in reply.parts]} | document


def snippet_of(exchange: Exchange, kind: str) -> str:
    if not exchange.request_body:
        raise InputError("This capture holds no request, so there is nothing to write as code.")
    body = bytes(exchange.request_body)
    return write_snippet(kind, url=exchange.url, headers=exchange.request_headers, body=body, target=exchange.target)


@viewer_reads
def download(request: HttpRequest, access: Access, exchange_id: int, name: str) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    with open_index(exchange) as index:
        ending, content = _file(index, name, _search_report(access, exchange))
    return _attachment(f"exchange-{exchange.id}-{name}.{ending}", content)


@viewer_reads
def download_frame(request: HttpRequest, access: Access, exchange_id: int, number: int) -> HttpResponse:
    with open_index(find_exchange(access, exchange_id)) as index:
        if number >= len(index.frames):
            raise Http404
        ending = "bin" if index.frames[number].binary else "txt"
        return _attachment(f"exchange-{exchange_id}-frame-{number + 1}.{ending}", index.raw(number))


@viewer_reads
def download_tool_run(request: HttpRequest, access: Access, exchange_id: int, tool_run_id: int) -> HttpResponse:
    row = get_object_or_404(find_exchange(access, exchange_id).tool_runs, id=tool_run_id)
    lines = "".join(f"{message.text}\n" for message in row.outcome.messages)
    return _attachment(f"exchange-{exchange_id}-tool-run-{row.id}.jsonl", lines.encode())


def _file(index: FrameIndex, name: str, search: Report | None) -> tuple[str, bytes]:
    exchange = index.exchange
    match name:
        case "request":
            return "json", bytes(exchange.request_body)
        case "response":
            media_type = exchange.response_headers.get("content-type", "").partition(";")[0]
            return _RESPONSE_ENDINGS.get(media_type, "bin"), bytes(index.body)
        case "neutral-request":
            return "json", _json(neutral_request(exchange))
        case "neutral-reply":
            return "json", _json(neutral_reply(index.reply))
        case "events":
            return "json", _json([{"frame": event.frame, **neutral_event(event)} for event in index.events])
        case "findings":
            stages = {"request": exchange.request_findings, "reply": index.findings}
            return "json", _json({stage: [each.model_dump() for each in found] for stage, found in stages.items()})
        case "archive":
            return "har", write_har([_har_entry(index)])
        case "bug-report":
            return "md", write_bug_report(index, search).encode(errors="backslashreplace")
    if name not in SNIPPET_KINDS:
        raise Http404
    try:
        return _SNIPPET_ENDINGS[SNIPPET_KINDS[name].language], snippet_of(exchange, name).encode()
    except InputError as error:
        raise Refusal(str(error)) from error


def _search_report(access: Access, exchange: Exchange) -> Report | None:
    search = access.session.search
    is_smallest = search and exchange.run.exchanges.filter(id__lt=exchange.id).count() == search.smallest
    return search.report if search and is_smallest else None


def _json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=2).encode(errors="backslashreplace") + b"\n"


def _har_entry(index: FrameIndex) -> HarEntry:
    exchange = index.exchange
    total_ms = exchange.duration_ms or 0
    wait_ms = (index.time_of(0) or 0) if index.frames else total_ms
    remarks = {
        "Simulated by Toolwire: no model was involved.": exchange.lane.simulated,
        "From a pasted capture: the date is that of pasting, and the timings are unknown.": not exchange.is_dated,
        "The response was still arriving.": exchange.is_active,
    }
    return HarEntry(
        url=exchange.url,
        started_at=exchange.started_at,
        request_headers=exchange.request_headers,
        request_body=bytes(exchange.request_body) or None,
        status=exchange.status,
        response_headers=exchange.response_headers,
        response_body=bytes(index.body) if index.has_response else None,
        chunks=exchange.chunks,
        wait_ms=wait_ms,
        receive_ms=max(total_ms - wait_ms, 0),
        comment=" ".join(remark for remark, holds in remarks.items() if holds),
    )


def _attachment(filename: str, content: bytes) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(as_attachment=True, filename=filename),
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    return HttpResponse(content, content_type="application/octet-stream", headers=headers)
