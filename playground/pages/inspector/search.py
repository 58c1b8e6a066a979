"""Which frames a filter and a search leave, and how to step among them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from playground.runs.frame_index import FrameIndex, Strand
from translators import events

FILTERS = {
    "": "All frames",
    "calls": "Calls",
    "text": "Text",
    "reasoning": "Reasoning",
    "findings": "With findings",
    "other": "Everything else",
}
_EVENT_KINDS: dict[str, tuple[type, ...]] = {
    "calls": (events.CallStarted, events.ArgumentsDelta, events.CallEnded),
    "text": (events.TextDelta,),
    "reasoning": (events.ReasoningDelta,),
}


def matching_frames(index: FrameIndex, kind: str, text: str) -> Sequence[int]:
    everything = range(len(index.frames))
    if not kind and not text:
        return everything
    key = (kind, text, len(everything), len(index.events), index.exchange.state)
    if index.last_search[0] != key:
        found = _of_kind(index, kind)
        if text:
            found &= _holding(index, text)
        index.last_search = key, [number for number in everything if number in found]
    return index.last_search[1]


def step_from(matches: Sequence[int], frame: int, steps: int) -> int:
    """The match that is so many steps from `frame`, which need not be one. With none that way, stay."""
    if steps > 0 and (after := bisect_right(matches, frame)) < len(matches):
        return matches[min(after + steps, len(matches)) - 1]
    if steps < 0 and (before := bisect_left(matches, frame)):
        return matches[max(before + steps, 0)]
    return frame


def next_finding(index: FrameIndex, frame: int) -> int:
    """The next frame with a finding, going round to the first."""
    marked = sorted(index.findings_by_frame())
    return marked[bisect_right(marked, frame) % len(marked)] if marked else frame


def _of_kind(index: FrameIndex, kind: str) -> set[int]:
    if kind == "findings":
        return set(index.findings_by_frame())
    if kind in _EVENT_KINDS:
        return {event.frame for event in index.events if isinstance(event, _EVENT_KINDS[kind])}
    named = (_of_kind(index, each) for each in _EVENT_KINDS) if kind == "other" else ()
    return set(range(len(index.frames))).difference(*named)


def _holding(index: FrameIndex, text: str) -> set[int]:
    """Look in the bytes, and in each part's joined text, where a word may span frames or have been escaped."""
    found = set(_in_bytes(index, re.compile(re.escape(text.encode(errors="replace")), re.IGNORECASE)))
    pattern = re.compile(re.escape(text), re.IGNORECASE)
    for strand in index.strands.values():
        found.update(_in_strand(strand, pattern))
    for frame, findings in index.findings_by_frame().items():
        if any(pattern.search(finding.code) for finding in findings):
            found.add(frame)
    return found


def _in_bytes(index: FrameIndex, pattern: re.Pattern[bytes]) -> Iterator[int]:
    position = 0
    while match := pattern.search(index.body, position):
        number = bisect_right(index.frames, match.start(), key=attrgetter("end"))
        if number == len(index.frames):
            return
        yield number
        position = index.frames[number].end


def _in_strand(strand: Strand, pattern: re.Pattern[str]) -> Iterator[int]:
    for match in pattern.finditer(strand.text()):
        first, last = strand.position_of(match.start()), strand.position_of(match.end() - 1)
        yield from (delta.frame for delta in strand.deltas[first : last + 1])
