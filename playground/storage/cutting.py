"""Cuts bytes at places that their content chooses, so that a change in one message leaves the other pieces equal."""

import re
from collections.abc import Iterator
from zlib import crc32

AVERAGE_BYTES = 16_384
MAX_BYTES = 4 * AVERAGE_BYTES
# Between two objects of a JSON array, as between messages or tools. Inside a string the quote would be escaped.
_SEAM = re.compile(rb'\},(?=\s{0,200}+\{\s{0,200}+")')


def cut(data: bytes, average: int = AVERAGE_BYTES) -> Iterator[bytes]:
    """Joined, the pieces are `data`. If that is UTF-8, so is each of them."""
    start = position = 0
    while position < len(data):
        seam = _SEAM.search(data, position, position + MAX_BYTES)
        end = seam.end() if seam else _between_characters(data, position + MAX_BYTES)
        # The chance of a cut follows a stretch's length, so pieces are of one size whatever the messages' size.
        is_chosen = crc32(data[position:end]) % average < end - position
        if is_chosen or end - start >= MAX_BYTES or end == len(data):
            yield data[start:end]
            start = end
        position = end


def _between_characters(data: bytes, offset: int) -> int:
    if offset >= len(data):
        return len(data)
    return next((at for at in range(offset, offset - 4, -1) if data[at] & 0xC0 != 0x80), offset)
