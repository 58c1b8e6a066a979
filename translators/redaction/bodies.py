"""Finds the credentials in one whole body, and cuts them out."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain

from translators.framing import Framer
from translators.redaction import checksums
from translators.redaction.deltas import find_strands
from translators.redaction.escapes import SLICE_BYTES
from translators.redaction.known import KnownSecrets
from translators.redaction.names import REMOVED
from translators.redaction.stream import MASK
from translators.redaction.stretches import Stretch, stretches_in
from translators.redaction.texts import REPEAT, Cut, SearchedText

_SHORTEST_HISTORY_BYTES = SLICE_BYTES // 2
_BEFORE_NUMBER = re.compile(rb"[:\[,]\s{0,60}+[-\d.]{0,40}+\Z")
_NUMBER_TO_ITS_END = re.compile(rb"([-+\d.eE]{1,400}+)\s{0,60}+[,\]}]")
_NINES = bytes.maketrans(b"012345678", b"9" * 9)


class SearchedBody:
    def __init__(self, data: bytes, *, is_reply: bool) -> None:
        strands = find_strands(data) if is_reply else []
        self._texts: list[SearchedText | Stretch] = [SearchedText(data, spans) for spans in strands]
        is_history = not is_reply and len(data) > _SHORTEST_HISTORY_BYTES
        self._texts += stretches_in(data) if is_history else [SearchedText(data, [(0, len(data))])]

    def secrets(self) -> Iterator[tuple[str, str]]:
        """Each value that was found, with its kind."""
        return chain.from_iterable(text.secrets() for text in self._texts)

    def find_cuts(self, known: KnownSecrets) -> list[Cut]:
        """In order, and none overlaps another."""
        found = [cut for text in self._texts for cut in text.find_cuts(known)]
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
    number = _NUMBER_TO_ITS_END.match(body, cut.start) if cut.kind == REPEAT else None
    return bool(number and number.end(1) >= cut.end and _BEFORE_NUMBER.search(body, max(0, cut.start - 101), cut.start))
