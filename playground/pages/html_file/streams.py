"""What a file needs to step through an exchange's frames and to replay them.

A frame costs no template. Its bytes are a range of the response that the session file holds, and the lane at that
moment is made from the updates that a viewer was sent while the reply arrived.
"""

import json
from collections.abc import Callable
from typing import Any

from django.template.loader import render_to_string

from playground.base.severity import worst_first
from playground.pages.board.follower import Follower
from playground.pages.inspector.moments import render_moment
from playground.pages.inspector.rows import neutral_event, rows_of
from playground.pages.inspector.search import FILTERS, matching_frames
from playground.pages.inspector.seeking import FRAME_VIEWS, MAX_SHOWN_EVENTS
from playground.runs.frame_index import FrameIndex

MAX_FRAME_FINDINGS = 20


def draw_blank_frame() -> str:
    """The detail of a frame, for the file's script to fill in."""
    context = {"frame": {"index": 0}, "size": 0, "at_ms": None, "views": FRAME_VIEWS, "events": [""]}
    return render_to_string("inspector/_frame.html", context)


def describe_stream(index: FrameIndex, fit: Callable[[str], str]) -> dict[str, Any]:
    """`static/js/html-file-archive.js` gives its type."""
    exchange, follower, fed, frames = index.exchange, Follower(index.exchange), 0, []
    for row in rows_of(index, range(len(index.frames))):
        number = row["frame"]
        frame = index.frames[number]
        payload = index.body.find(frame.data, frame.start, frame.end)
        updates = follower.feed(exchange.status, fed, bytes(index.body[fed : frame.end]))
        fed = max(fed, frame.end)
        frames.append(
            {
                "row": row["html"],
                "name": frame.name or "",
                "ms": index.time_of(number),
                "bytes": [frame.start, frame.end],
                "payload": [payload, payload + len(frame.data)] if payload >= 0 else [frame.start, frame.end],
                "isBinary": frame.binary,
                "events": [
                    json.dumps(neutral_event(event), ensure_ascii=False, separators=(",", ":"))
                    for event in index.events_of(number)[:MAX_SHOWN_EVENTS]
                ],
                "updates": fit(updates),
            }
        )
    return {
        "frames": frames,
        "filters": {kind: list(matching_frames(index, kind, "")) for kind in FILTERS if kind},
        "findings": {
            number: fit(render_to_string("_findings.html", {"findings": worst_first(found)[:MAX_FRAME_FINDINGS]}))
            for number, found in index.findings_by_frame().items()
        },
        # Only a long call has text whose markup does not name its frames.
        "parts": {
            block.part: list(zip(strand.offsets, (delta.frame for delta in strand.deltas), strict=False))
            for block in exchange.blocks
            if block.kind == "call" and block.pages and (strand := index.strands.get(block.part))
        },
        "waiting": fit(render_moment(index, -1, is_replay=True)),
        "last": fit(render_moment(index, len(frames) - 1)),
    }
