"""Reads a HAR of any allowed size, with one entry in memory at a time."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, BinaryIO

from translators.captures.har_calls import HarCalls
from translators.captures.json_cursor import CutShort, JsonCursor
from translators.errors import InputError
from translators.json_text import JsonError, load_json
from translators.limits import MAX_HAR_BYTES, MAX_HAR_ENTRY_BYTES, MEGABYTE
from translators.reading.documents import has_too_many_values
from translators.reading.plain import TOO_MANY
from translators.text import WIDE_ENCODINGS, decode_bytes, encoding_of

HEAD_BYTES = 64 * 1024
_BLOCK_BYTES = 256 * 1024
# A packed head can hold a thousand times its size.
_HEAD_BLOCKS = 8
# Enough to tell an encoding by, and a whole number of characters in each.
_OPENING_BYTES = 16
_GZIP = b"\x1f\x8b"
# Comments, or the opening of a Markdown code fence.
_PREAMBLE = re.compile(rb"\A(?:\s*+(?:#|//|```)[^\n]*+\n)*+")
_TOO_LARGE = f"The HAR is past the limit of {MAX_HAR_BYTES // MEGABYTE} MB."


def looks_like_har(head: bytes) -> bool:
    """`head` is a file's first 64 KB, or all of a shorter one."""
    cursor = JsonCursor(islice(_text_blocks(io.BytesIO(head[:HEAD_BYTES]), []), _HEAD_BLOCKS))
    with suppress(InputError, CutShort):
        return any(_members_named(cursor, b'"log"')) and cursor.peek() == b"{"
    return False


def stream_har(file: BinaryIO) -> HarCalls:
    """Iterate over the model calls in a seekable file, from its start. Iterating can raise `InputError` too."""
    if file.seek(0, io.SEEK_END) > MAX_HAR_BYTES:
        raise InputError(_TOO_LARGE)
    file.seek(0)
    notes: list[str] = []
    return HarCalls(_entries(JsonCursor(_text_blocks(file, notes)), notes), notes)


def _entries(cursor: JsonCursor, notes: list[str]) -> Iterator[Any]:
    count, has_log = 0, False
    try:
        for _ in _members_named(cursor, b'"log"') if cursor.peek() == b"{" else ():
            has_log = True
            _require(cursor, b"{", "an object", "/log")
            for _ in _members_named(cursor, b'"entries"'):
                _require(cursor, b"[", "a list", "/log/entries")
                for _ in cursor.items():
                    yield _read_entry(cursor, f"/log/entries/{count}", notes)
                    count += 1
    except CutShort:
        whole = f"{count:,} whole {'entry' if count == 1 else 'entries'}"
        notes.append(f"The file is cut short or damaged: it ends at line {cursor.line}, after {whole}.")
    if not has_log:
        raise InputError('This is not a HAR file: it is not a JSON object with a "log".', line=cursor.line)
    if cursor.peek():
        notes.append(f"The HAR ends at line {cursor.line}, and the text after it was not read.")


def _members_named(cursor: JsonCursor, wanted: bytes) -> Iterator[bool]:
    for name in cursor.members():
        if name == wanted:
            yield True
        else:
            cursor.take()


def _require(cursor: JsonCursor, opening: bytes, kind: str, pointer: str) -> None:
    if cursor.peek() not in (opening, b""):
        raise InputError(f"A HAR file must have {kind} here.", pointer=pointer)


def _read_entry(cursor: JsonCursor, pointer: str, notes: list[str]) -> Any:
    """Its value, or the `InputError` that says why it has none."""
    line = cursor.line
    if (data := cursor.take(MAX_HAR_ENTRY_BYTES)) is None:
        return InputError(
            f"It is past the limit of {MAX_HAR_ENTRY_BYTES // MEGABYTE} MB for one entry.", pointer=pointer
        )
    if has_too_many_values(text := _as_text(data, notes)):
        return InputError(TOO_MANY, pointer=pointer)
    try:
        # Lenient, since a browser's HAR may hold broken text from any page.
        return load_json(text, lenient=True)
    except JsonError as error:
        return InputError(f"{pointer} is not valid JSON: {error.cause}.", line=line + (error.line or 1) - 1)


def _as_text(data: bytes, notes: list[str]) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        note = "Some of the file is not valid UTF-8. It was read as Windows-1252 where that fits, else as U+FFFD."
        notes += [note] * (note not in notes)
        with suppress(InputError):
            return decode_bytes(data)
    return data.decode(errors="replace")


def _text_blocks(file: BinaryIO, notes: list[str]) -> Iterator[bytes]:
    """The file as UTF-8, however it was saved."""
    blocks = _blocks(file, notes)
    first = b""
    while len(first) < _OPENING_BYTES and (block := next(blocks, b"")):
        first += block
    if first and (encoding := encoding_of(first[:_OPENING_BYTES])) in WIDE_ENCODINGS:
        notes.append("The file was converted to UTF-8.")
        blocks = (text.encode() for text in codecs.iterdecode(chain([first], blocks), encoding, "replace"))
        first = next(blocks, b"")
    # Blank lines stand in for a preamble, so that line numbers stay true.
    yield _PREAMBLE.sub(lambda lines: b"\n" * lines[0].count(b"\n"), first.removeprefix(codecs.BOM_UTF8), count=1)
    yield from blocks


def _blocks(file: BinaryIO, notes: list[str]) -> Iterator[bytes]:
    read = file.read
    is_packed = read(len(_GZIP)) == _GZIP
    file.seek(0)
    if is_packed:
        notes.append("The file was unpacked from gzip.")
        # Unlike `read`, this loses nothing when the data stops early.
        read = gzip.GzipFile(fileobj=file, mode="rb").read1
    size = 0
    try:
        while block := read(_BLOCK_BYTES):
            if (size := size + len(block)) > MAX_HAR_BYTES:
                raise InputError(_TOO_LARGE)
            yield block
    except EOFError:
        return
    except (zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"The gzip data is damaged, after {size:,} unpacked bytes.") from error
