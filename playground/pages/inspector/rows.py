"""Frames and their events in words: a line for the list, and the neutral form for the detail."""

import json
from collections.abc import Iterable
from dataclasses import fields
from html import escape

from pydantic import BaseModel

from playground.base.raw_text import show_controls
from playground.base.severity import worst_first
from playground.pages.support.filters import duration
from playground.runs.frame_index import FrameIndex
from translators import events
from translators.findings import Finding
from translators.values import JsonObject

_PREVIEW_BYTES = 600
_SUMMARY_CHARACTERS = 120
_SUMMARY_EVENTS = 4


def rows_of(index: FrameIndex, numbers: Iterable[int]) -> list[JsonObject]:
    findings = index.findings_by_frame()
    return [{"frame": number, "html": _row_html(index, number, findings.get(number, []))} for number in numbers]


def _row_html(index: FrameIndex, number: int, findings: list[Finding]) -> str:
    frame, at_ms = index.frames[number], index.time_of(number)
    meaning = " · ".join(map(summarise, index.events_of(number)[:_SUMMARY_EVENTS]))
    summary = _one_line(meaning) if meaning else f'<span class="muted">{_one_line(frame.name or "no event")}</span>'
    for finding in worst_first(findings)[:1]:
        summary = f'<span class="badge" data-tone="{finding.severity}">{escape(finding.code)}</span> {summary}'
    return (
        f'<span class="frame-number">{number + 1}</span>'
        f'<span class="frame-time">{"" if at_ms is None else duration(at_ms)}</span>'
        f'<span class="clip">{summary}</span><span class="frame-bytes clip">{_one_line(_preview(index, number))}</span>'
    )


def _preview(index: FrameIndex, number: int) -> str:
    """A stream's frames mostly open alike, so a row starts near where its frame parts from the one before."""
    data = (index.frames[number].data or index.raw(number))[:_PREVIEW_BYTES]
    before = index.frames[number - 1].data[:_PREVIEW_BYTES] if number else b""
    shared = next((at for at, (a, b) in enumerate(zip(data, before, strict=False)) if a != b), 0)
    start = max(data.rfind(b',"', 0, shared), data.rfind(b'{"', 0, shared), 0)
    return ("…" if start else "") + data[start:].decode(errors="replace")


def _one_line(text: str) -> str:
    return escape(show_controls(text[:_SUMMARY_CHARACTERS]).replace("\n", "↵"))


def summarise(event: events.Event) -> str:
    match event:
        case events.ArgumentsDelta():
            return f"arguments {event.text[:_SUMMARY_CHARACTERS]}"
        case events.TextDelta():
            return f"text {json.dumps(event.text[:_SUMMARY_CHARACTERS], ensure_ascii=False)}"
        case events.ReasoningDelta():
            return f"reasoning {event.text[:_SUMMARY_CHARACTERS]}"
        case events.CallStarted():
            return f"call {event.name}"
        case events.CallEnded():
            return f"end of {event.call.name}"
        case events.CallWithdrawn():
            return "no call after all"
        case events.NativeStarted():
            return f"provider’s own {event.kind}"
        case events.Stopped():
            return f"stop {event.provider_reason or event.reason}"
        case events.Failed():
            return f"error {event.error.message or event.error.code or ''}"
        case _:
            return "usage"


def neutral_event(event: events.Event) -> JsonObject:
    values = {field.name: getattr(event, field.name) for field in fields(event) if field.name != "frame"}
    return {"event": type(event).__name__} | {
        name: value.model_dump(exclude_defaults=True) if isinstance(value, BaseModel) else value
        for name, value in values.items()
        if value is not None
    }
