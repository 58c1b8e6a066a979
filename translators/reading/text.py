"""Turns a file, however it was saved, into text with plain line ends."""

import codecs
import re

from translators.errors import InputError
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
# With no mark, the zero bytes of the first ASCII characters give the encoding away.
_ZERO_BYTES = {"x000": "utf-32-le", "000x": "utf-32-be", "x0x0": "utf-16-le", "0x0x": "utf-16-be"}
_BINARY_FORMATS = {b"PK\x03\x04": "a zip or Office file", b"\x1f\x8b": "a gzip file", b"%PDF-": "a PDF file"}
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")


def decode_text(data: bytes | str) -> str:
    if len(data) > MAX_IMPORT_BYTES:
        raise InputError(f"The input is past the limit of {MAX_IMPORT_BYTES // MEGABYTE} MB.")
    text = data if isinstance(data, str) else _decode(data)
    # Ctrl+Z ends files that passed through some Windows tools.
    text = text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise error_at(text, text.index("\0"), "There is a NUL byte, so this is not a text file.")
    return text


def place_of(text: str, offset: int) -> tuple[int, int]:
    """The line and column, both from 1."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def error_at(text: str, offset: int, reason: str) -> InputError:
    line, column = place_of(text, offset)
    return InputError(reason, line=line, column=column)


def _decode(data: bytes) -> str:
    for signature, kind in _BINARY_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"This is {kind}, not text. Save or unpack it as JSON or YAML.")
    stated = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    stated = stated or _ZERO_BYTES.get("".join("x" if byte else "0" for byte in data[:4]))
    try:
        return data.decode(stated or "utf-8")
    except UnicodeDecodeError as error:
        # Damaged UTF-8 would read as Windows-1252 too, with every other accent garbled.
        if stated or _UTF8_CHARACTER.search(data, 0, error.start):
            before = data[: error.start].decode(stated or "utf-8", errors="replace")
            reason = f"The bytes here are not valid {error.encoding.upper()}. Save the file again as UTF-8."
            raise error_at(before, len(before), reason) from None
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError as error:
        reason = "The file is not in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8."
        raise error_at(data.decode("latin-1"), error.start, reason) from None
