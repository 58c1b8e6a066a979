"""Turns a file, however it was saved, into text with plain line ends."""

from translators.errors import InputError
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE
from translators.text import decode_bytes, error_at

_BINARY_FORMATS = {b"PK\x03\x04": "a zip or Office file", b"\x1f\x8b": "a gzip file", b"%PDF-": "a PDF file"}


def decode_text(data: bytes | str) -> str:
    if len(data) > MAX_IMPORT_BYTES:
        raise InputError(f"The input is past the limit of {MAX_IMPORT_BYTES // MEGABYTE} MB.")
    text = data if isinstance(data, str) else _decode(data)
    # Ctrl+Z ends files that passed through some Windows tools.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise error_at(text, text.index("\0"), "There is a NUL byte, so this is not a text file, or it is damaged.")
    return text


def _decode(data: bytes) -> str:
    for signature, kind in _BINARY_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"This is {kind}, not text. Save or unpack it as JSON or YAML.")
    return decode_bytes(data)
