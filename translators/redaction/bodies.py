"""Finds the credentials in one whole body, and cuts them out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain

from translators.framing import Framer
from translators.redaction import checksums
from translators.redaction.assignments import find_assignments
from translators.redaction.deltas import find_strands
from translators.redaction.escapes import QUOTES, SLICE_BYTES, Span, Unescaped
from translators.redaction.known import KnownSecrets
from translators.redaction.names import REMOVED
from translators.redaction.stream import MASK
from translators.redaction.tokens import Sighting, find_tokens

_PLAIN_QUOTES = bytes.maketrans(QUOTES, b'"' * len(QUOTES))
_REPEAT = "a repeat of a credential"
_BEFORE_NUMBER = re.compile(rb"[:\[,]\s{0,60}+[-\d.]{0,40}+\Z")
_NUMBER_TO_ITS_END = re.compile(rb"([-+\d.eE]{1,400}+)\s{0,60}+[,\]}]")
_NINES = bytes.maketrans(b"012345678", b"9" * 9)


@dataclass(frozen=True, slots=True)
class Cut:
    start: int
    end: int
    # Empty for the later pieces of a credential that deltas split.
    kind: str


class _Text:
    """Spans of a body, joined and unescaped."""

    def __init__(self, body: bytes, spans: list[Span]) -> None:
        self._spans = spans
        self._starts = list(accumulate((end - start for start, end in spans), initial=0))
        self._plain = Unescaped(b"".join([body[start:end] for start, end in spans]))
        self.text = self._plain.text
        self.sightings = list(chain(find_tokens(self.text), find_assignments(self.text)))

    def cuts(self, sighting: Sighting) -> Iterator[Cut]:
        start, end = self._plain.as_written(sighting.start, sighting.end)
        first = bisect_right(self._starts, start) - 1
        for piece in range(first, bisect_left(self._starts, end)):
            span, shift = self._spans[piece], self._spans[piece][0] - self._starts[piece]
            yield Cut(max(span[0], start + shift), min(span[1], end + shift), sighting.kind * (piece == first))


class SearchedBody:
    def __init__(self, data: bytes, *, is_reply: bool) -> None:
        self._data = data
        strands = find_strands(data) if is_reply else []
        self._texts = [_Text(data, spans) for spans in (*strands, [(0, len(data))])]

    def secrets(self) -> Iterator[tuple[str, str]]:
        """Each value that was found, with its kind."""
        for text in self._texts:
            for sighting in text.sightings:
                value = text.text[sighting.start : sighting.end].translate(_PLAIN_QUOTES)
                yield value.decode(errors="replace"), sighting.kind

    def find_cuts(self, known: KnownSecrets) -> list[Cut]:
        """In order, and none overlaps another."""
        found: list[Cut] = []
        for text in self._texts:
            repeats = [Sighting(*span, _REPEAT) for span in known.find(text.text)] if known else []
            found += (cut for sighting in (*text.sightings, *repeats) for cut in text.cuts(sighting))
        cuts: list[Cut] = []
        # The sort is stable, so a strand speaks before the raw bytes, and a shape before a repeat.
        for cut in sorted(found, key=lambda cut: cut.start):
            if cuts and cut.start < cuts[-1].end:
                cuts[-1] = Cut(cuts[-1].start, max(cuts[-1].end, cut.end), cuts[-1].kind)
            else:
                cuts.append(cut)
        return cuts


def apply_cuts(body: bytes, cuts: list[Cut], *, keeps_length: bool) -> bytes:
    """`REMOVED` stands where a split credential began, so the deltas still join into text that reads and parses."""
    starts = [cut.start for cut in cuts]

    def cut_part(start: int, end: int, keeps_length: bool) -> bytes:
        kept = []
        for cut in cuts[bisect_left(starts, start) : bisect_left(starts, end)]:
            stop = min(cut.end, end)
            mark = MASK * (stop - cut.start) if keeps_length else REMOVED.encode() * bool(cut.kind)
            if _is_in_number(body, cut):
                mark = body[cut.start : stop].translate(_NINES)
            kept += [body[start : cut.start], mark]
            start = stop
        return b"".join([*kept, body[start:end]])

    if not cuts or not checksums.is_event_stream(body):
        return cut_part(0, len(body), keeps_length)
    framer, messages = Framer(), []
    frames = [frame for at in range(0, len(body), SLICE_BYTES) for frame in framer.feed(body[at : at + SLICE_BYTES])]
    for frame in (*frames, *framer.close()):
        if frame.damage:
            messages.append(cut_part(frame.start, frame.end, keeps_length=True))
            continue
        payload_start = checksums.payload_start(body, frame.start)
        # Headers state their own lengths.
        headers = cut_part(frame.start + checksums.PRELUDE_BYTES, payload_start, keeps_length=True)
        payload = cut_part(payload_start, frame.end - checksums.CHECKSUM_BYTES, keeps_length)
        messages.append(checksums.write_message(headers, payload))
    return b"".join(messages)


def _is_in_number(body: bytes, cut: Cut) -> bool:
    """A password of digits may recur as a JSON number, where only other digits keep the JSON valid."""
    number = _NUMBER_TO_ITS_END.match(body, cut.start) if cut.kind == _REPEAT else None
    return bool(number and number.end(1) >= cut.end and _BEFORE_NUMBER.search(body, max(0, cut.start - 101), cut.start))
