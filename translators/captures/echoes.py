"""Finds secrets in a body and cuts them out, also where a stream has split one over several deltas."""

import re
import struct
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from zlib import crc32

from translators.framing import split_frames
from translators.reading.credentials import REMOVED

# A response that is pasted alone can hold a key that no header gives away.
_VENDOR_KEY = re.compile(
    rb"(?:(?<![\w+/-])|(?<=\\n))(?:sk-|xai-|gsk_|AIza)(?=[\w-]{0,300}[A-Za-z0-9]{20})[\w-]{30,300}"
)
_INDEX_OR_DELTA = re.compile(
    rb'"(?:(?:index|output_index|contentBlockIndex)":\s?(\d++)'
    rb"|(content|text|delta|arguments|partial_json|input|stringValue|thinking|reasoning|reasoning_content|tool_plan)"
    rb'":\s?"((?:[^"\\]++|\\.)++)")'
)
_PRELUDE = struct.Struct(">II")
_CHECKSUM_BYTES = 4

Span = tuple[int, int]
# A span and what takes its place.
Cut = tuple[int, int, bytes]


def scrub(data: bytes, spellings: list[bytes]) -> bytes:
    for spelling in spellings:
        data = data.replace(spelling, REMOVED.encode())
    return _VENDOR_KEY.sub(REMOVED.encode(), data)


def scrub_stream(body: bytes, spellings: list[bytes]) -> bytes:
    """The mark stands where a split secret began, so the deltas still join into text that reads and parses."""
    cuts = sorted(set(_split_secrets(body, spellings)))

    def scrub_part(start: int, end: int) -> bytes:
        kept = []
        for cut_start, cut_end, mark in cuts[bisect_left(cuts, (start,)) : bisect_left(cuts, (end,))]:
            if cut_start >= start:
                kept += [body[start:cut_start], mark]
            start = max(start, cut_end)
        return scrub(b"".join([*kept, body[start:end]]), spellings)

    scrubbed = scrub_part(0, len(body))
    if scrubbed == body or not body.startswith(b"\x00"):
        return scrubbed
    frames = []
    for frame in split_frames(body):
        if frame.damage:
            frames.append(scrub_part(frame.start, frame.end))
            continue
        headers_start = frame.start + _PRELUDE.size + _CHECKSUM_BYTES
        payload_start = headers_start + _PRELUDE.unpack_from(body, frame.start)[1]
        payload = scrub_part(payload_start, frame.end - _CHECKSUM_BYTES)
        frames.append(_binary_frame(scrub_part(headers_start, payload_start), payload))
    return b"".join(frames)


def _split_secrets(body: bytes, spellings: list[bytes]) -> Iterator[Cut]:
    patterns = [*(re.compile(re.escape(spelling)) for spelling in spellings), _VENDOR_KEY]
    for spans in _strands(body):
        text = b"".join(body[start:end] for start, end in spans)
        offsets = list(accumulate((end - start for start, end in spans), initial=0))
        for pattern in patterns:
            for match in pattern.finditer(text):
                first, stop = bisect_right(offsets, match.start()) - 1, bisect_left(offsets, match.end())
                for piece in range(first, stop) if stop - first > 1 else ():
                    (start, end), shift = spans[piece], spans[piece][0] - offsets[piece]
                    mark = REMOVED.encode() if piece == first else b""
                    yield max(start, match.start() + shift), min(end, match.end() + shift), mark


def _strands(body: bytes) -> list[list[Span]]:
    """The strings that a client joins: those of one field, and, as calls interleave, those of one field and index."""
    by_field: dict[bytes, list[Span]] = defaultdict(list)
    by_index: dict[tuple[bytes, bytes], list[Span]] = defaultdict(list)
    index = b""
    for match in _INDEX_OR_DELTA.finditer(body):
        if match[1]:
            index = match[1]
        else:
            by_field[match[2]].append(match.span(3))
            by_index[match[2], index].append(match.span(3))
    return [
        *by_field.values(),
        *(spans for (name, _), spans in by_index.items() if 1 < len(spans) < len(by_field[name])),
    ]


def _binary_frame(headers: bytes, payload: bytes) -> bytes:
    """With new checksums, so that scrubbing does not look like damage."""
    prelude = _PRELUDE.pack(_PRELUDE.size + len(headers) + len(payload) + 2 * _CHECKSUM_BYTES, len(headers))
    message = prelude + crc32(prelude).to_bytes(_CHECKSUM_BYTES) + headers + payload
    return message + crc32(message).to_bytes(_CHECKSUM_BYTES)
