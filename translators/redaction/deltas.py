"""Finds the strings that a client joins, in any dialect and framing, wherever the chunks split them."""

import re
from collections import defaultdict
from itertools import groupby

from translators.redaction.escapes import SLICE_BYTES, Span

# A field's name, and the index of the block or call that it belongs to.
StrandName = tuple[bytes, bytes]

_STRING = rb'((?:[^"\\\n]++|\\.)*+)'
_INDEX_OR_DELTA = re.compile(
    rb'"(?:(?:index|output_index|contentBlockIndex)" ?: ?(\d{1,4})(?=\D)'
    rb"|(content|text|delta|refusal|transcript|token|arguments|partial_json|input|stringValue"
    rb'|thinking|reasoning|reasoning_content|reasoning_text|summary|tool_plan)" ?: ?"' + _STRING + rb")"
)
_REST_OF_STRING = re.compile(_STRING)
_LONGEST_OPENING = 32
_SHORTEST_REPEAT = 20


class DeltaFinder:
    def __init__(self) -> None:
        self._unread = b""
        self._offset = 0
        self._index = b""
        self._open: StrandName | None = None

    def feed(self, chunk: bytes) -> list[tuple[StrandName, int, bytes]]:
        """Each new piece of a string, still escaped, with its offset in the stream."""
        data, pieces, at = self._unread + chunk, [], 0
        if self._open and (rest := _REST_OF_STRING.match(data)):
            pieces.append((self._open, self._offset, rest[0]))
            at = rest.end()
        last = self._open
        for match in _INDEX_OR_DELTA.finditer(data, at):
            index, field, text = match.groups()
            at = match.end()
            if index:
                self._index, last = index, None
            else:
                last = field, self._index
                pieces.append((last, self._offset + at - len(text), text))
        self._open = last if last and data[at : at + 2] in (b"", b"\\") else None
        at = max(at, len(data) - _LONGEST_OPENING)
        self._unread, self._offset = data[at:], self._offset + at
        return pieces


def find_strands(body: bytes) -> list[list[Span]]:
    """The pieces of each string in a whole body that came in more than one."""
    finder = DeltaFinder()
    by_field: dict[bytes, list[tuple[bytes, Span]]] = defaultdict(list)
    previous: dict[bytes, bytes] = {}
    for offset in range(0, len(body), SLICE_BYTES):
        for (field, index), start, text in finder.feed(body[offset : offset + SLICE_BYTES]):
            # Some dialects repeat a finished text whole, several times. Those copies are not joined.
            if text and not (len(text) >= _SHORTEST_REPEAT and previous.get(field) == text):
                by_field[field].append((index, (start, start + len(text))))
                previous[field] = text
    return [strand for pieces in by_field.values() for strand in _untangle(pieces) if len(strand) > 1]


def _untangle(pieces: list[tuple[bytes, Span]]) -> list[list[Span]]:
    """An index may follow its string, so it is trusted only where calls take turns."""
    turns = [index for index, _ in groupby(index for index, _ in pieces)]
    if len(turns) == len(set(turns)):
        return [[span for _, span in pieces]]
    by_index: dict[bytes, list[Span]] = defaultdict(list)
    for index, span in pieces:
        by_index[index].append(span)
    return list(by_index.values())
