"""Bytes with their JSON escapes undone, however often they were escaped, and the way back to the bytes as written."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

# No single call reads more than this, since it holds up every other thread while it runs.
SLICE_BYTES = 64 * 1024
# A quote keeps its depth, so that one inside a value is told from the one that ends it: bare, `\"`, `\\\"`, deeper.
QUOTES = b'"\x01\x02\x03'

Span = tuple[int, int]

_ESCAPE = re.compile(rb'\\\\{0,31}+(?:u[0-9a-fA-F]{4}|["/nrtbf])?')
_LONGEST_ESCAPE = 37
_CONTROLS = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b" ", b"f": b" ", b"/": b"/", b"": b"\\"}


def unescape(data: bytes) -> bytes:
    """For short data. `Unescaped` takes any length."""
    return _ESCAPE.sub(lambda escape: _meaning(escape[0]), data) if b"\\" in data else data


class Unescaped:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._written_starts, self._starts, pieces = [0], [0], []
        while (start := self._written_starts[-1]) < len(data):
            end = _slice_end(data, start)
            pieces.append(unescape(data[start:end]))
            self._written_starts.append(end)
            self._starts.append(self._starts[-1] + len(pieces[-1]))
        self.text = b"".join(pieces)
        self._maps: dict[int, tuple[list[int], list[int]]] = {}

    def as_written(self, start: int, end: int) -> Span:
        """Where a span of `text` stands in the data. It never cuts an escape in two."""
        return self._written_offset(start), self._written_offset(end)

    def _written_offset(self, offset: int) -> int:
        number = bisect_right(self._starts, offset) - 1
        if number == len(self._starts) - 1:
            return len(self._data)
        if number not in self._maps:
            here, written = [self._starts[number]], [self._written_starts[number]]
            for escape in _ESCAPE.finditer(self._data, written[0], self._written_starts[number + 1]):
                here.append(here[-1] + escape.start() - written[-1] + len(_meaning(escape[0])))
                written.append(escape.end())
            self._maps[number] = here, written
        here, written = self._maps[number]
        last = bisect_right(here, offset) - 1
        return written[last] + offset - here[last]


def search_in_slices(pattern: re.Pattern[bytes], text: bytes) -> Iterator[re.Match[bytes]]:
    """Like `finditer`, for a pattern whose matches are shorter than a quarter of a slice."""
    at = 0
    while at < len(text):
        end = at + SLICE_BYTES
        for match in pattern.finditer(text, at, end + SLICE_BYTES // 4):
            if match.start() >= end:
                break
            yield match
            at = match.end()
        at = max(at, end)


def _slice_end(data: bytes, start: int) -> int:
    end = start + SLICE_BYTES
    if end >= len(data):
        return len(data)
    around = _ESCAPE.finditer(data, end - _LONGEST_ESCAPE, end + _LONGEST_ESCAPE)
    return next((escape.end() for escape in around if escape.start() < end < escape.end()), end)


@lru_cache(maxsize=4096)
def _meaning(escape: bytes) -> bytes:
    code = escape.lstrip(b"\\")
    backslashes = len(escape) - len(code)
    if code == b'"':
        # Each level doubles the backslashes and adds one. Any others end the text before the quote.
        depth = (backslashes ^ (backslashes + 1)).bit_length() - 1
    elif code == b"u0022":
        depth = backslashes.bit_length()
    else:
        return _CONTROLS.get(code) or chr(int(code[1:], 16)).encode(errors="replace")
    return bytes([QUOTES[min(depth, len(QUOTES) - 1)]])
