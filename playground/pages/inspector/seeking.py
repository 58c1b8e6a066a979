"""What the frame list, the scrubber and the replay ask for as they go. The replies are JSON around rendered HTML."""

from bisect import bisect_left
from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.severity import worst_first
from playground.pages.inspector.moments import render_moment
from playground.pages.inspector.placing import place_exchange
from playground.pages.inspector.query import read_choice, read_number, read_search
from playground.pages.inspector.rows import neutral_event, rows_of
from playground.pages.inspector.search import FILTERS, matching_frames, next_finding, step_from
from playground.pages.inspector.timeline import Slot, read_clock
from playground.pages.support.guards import viewer_reads
from playground.pages.support.showing import show_bytes, show_value
from playground.runs.frame_cache import open_index
from playground.runs.frame_index import FrameIndex
from translators.values import JsonObject

FRAME_VIEWS = ("raw", "pretty", "hex")
ROWS_PER_PAGE = 50
MAX_SHOWN_EVENTS = 50


def named_frame(request: HttpRequest, index: FrameIndex) -> int | None:
    """An address names a frame by its number, or by a character that it carried: `part` and `offset`."""
    part, offset = read_number(request, "part"), read_number(request, "offset")
    if part is not None and offset is not None and (strand := index.strands.get(part)):
        return strand.deltas[strand.position_of(max(offset, 0))].frame
    frame = read_number(request, "frame")
    return None if frame is None or not index.frames else min(max(frame, 0), len(index.frames) - 1)


@viewer_reads
def rows(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    with open_index(find_exchange(access, exchange_id)) as index:
        matches = matching_frames(index, read_choice(request, "filter", FILTERS), read_search(request))
        return JsonResponse(_page(index, matches, max(read_number(request, "page") or 0, 0)))


def _page(index: FrameIndex, matches: Sequence[int], number: int) -> JsonObject:
    return {
        "number": number,
        "rows": rows_of(index, matches[number * ROWS_PER_PAGE : (number + 1) * ROWS_PER_PAGE]),
        "matches": len(matches),
        "total": len(index.frames),
        "hasFindings": bool(index.findings_by_frame()),
    }


@viewer_reads
def seek(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    """From the named frame, go `steps` matches on, to the next finding, or to what had arrived by `ms`."""
    with open_index(find_exchange(access, exchange_id)) as index:
        if not index.frames:
            return JsonResponse({"frame": None})
        matches = matching_frames(index, read_choice(request, "filter", FILTERS), read_search(request))
        start = named_frame(request, index)
        frame = step_from(matches, -1 if start is None else start, read_number(request, "steps") or 0)
        if "finding" in request.GET:
            frame = next_finding(index, frame)
        if (at_ms := read_number(request, "ms")) is not None and index.is_timed:
            frame = max(frame, index.count_by(at_ms) - 1)
        frame = max(frame, 0)
        position = bisect_left(matches, frame)
        return JsonResponse(
            {
                "frame": frame,
                "position": position if frame in matches[position : position + 1] else None,
                "page": _page(index, matches, position // ROWS_PER_PAGE),
                "ms": index.time_of(frame),
                "nextMs": index.time_of(frame + 1) if frame + 1 < len(index.frames) else None,
                "detail": _detail(access, index, frame, read_choice(request, "view", FRAME_VIEWS)),
                "moment": render_moment(index, frame),
            }
        )


def _detail(access: Access, index: FrameIndex, number: int, view: str) -> str:
    frame, raw, events = index.frames[number], index.raw(number), index.events_of(number)
    at_ms, before_ms = index.time_of(number), index.time_of(number - 1) if number else None
    context = {
        "base": f"{access.url}exchanges/{index.exchange.id}/",
        "frame": frame,
        "size": len(raw),
        "at_ms": at_ms,
        "gap_ms": None if at_ms is None or before_ms is None else at_ms - before_ms,
        "views": [each for each in FRAME_VIEWS if each != "raw" or not frame.binary],
        "shown": show_bytes(raw, view, frame.data, is_binary=frame.binary),
        "events": [show_value(neutral_event(event)) for event in events[:MAX_SHOWN_EVENTS]],
        "hidden_events": len(events[MAX_SHOWN_EVENTS:]),
        "findings": worst_first(index.findings_by_frame().get(number, ())),
    }
    return render_to_string("inspector/_frame.html", context)


@viewer_reads
def replay(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    """Every lane as it stood at `ms` on the run's clock, but for those that have not changed `since`."""
    exchange = find_exchange(access, exchange_id)
    at_ms, since_ms = read_number(request, "ms") or 0, read_number(request, "since")
    clock = read_clock(exchange, place_exchange(access.session, exchange))
    moments = {slot.exchange.id: _replay_slot(slot, at_ms, since_ms) for slot in clock.slots}
    return JsonResponse({"moments": {each: html for each, html in moments.items() if html is not None}})


def _replay_slot(slot: Slot, at_ms: int, since_ms: int | None) -> str | None:
    """Empty once the exchange is over, when the lane's own cards are right again. None if nothing has changed."""
    if at_ms >= slot.end_ms:
        return "" if since_ms is None or since_ms < slot.end_ms else None
    if since_ms is not None and max(at_ms, since_ms) < slot.start_ms:
        return None
    with open_index(slot.exchange) as index:
        count = index.count_by(at_ms - slot.start_ms)
        if since_ms is not None and since_ms < slot.end_ms and count == index.count_by(since_ms - slot.start_ms):
            return None
        return render_moment(index, count - 1, is_replay=True)
