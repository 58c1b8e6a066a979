"""Bytes as a page shows them: raw, pretty or in hex. A view that fails falls back to the bytes, and says so."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

from django.utils.safestring import SafeString

from playground.base.raw_text import hex_dump, read_json
from playground.pages.support.highlight import highlight_text, highlight_value

MAX_RAW_BYTES = 200_000
MAX_HEX_BYTES = 16_384


@dataclass(frozen=True)
class Shown:
    view: str
    html: SafeString
    note: str = ""


def show_bytes(raw: bytes, view: str, payload: bytes | None = None, *, is_binary: bool = False) -> Shown:
    """`payload` is the JSON inside `raw`, if there is framing around it."""
    if view == "pretty":
        try:
            return Shown(view, show_value(read_json(raw if payload is None else payload)))
        except ValueError as error:
            plain = show_bytes(raw, "raw", is_binary=is_binary)
            return Shown(plain.view, plain.html, f"Shown as it came, because {error}. {plain.note}".strip())
    if view == "hex" or is_binary:
        return Shown("hex", SafeString(escape(hex_dump(raw[:MAX_HEX_BYTES]))), _cut_note(raw, MAX_HEX_BYTES))
    text = raw[:MAX_RAW_BYTES].decode(errors="backslashreplace")
    note = _cut_note(raw, MAX_RAW_BYTES) or ("" if is_utf8(raw) else r"Bytes that are not UTF-8 are written as \xNN.")
    # Line ends are part of the framing, so they get a symbol too.
    return Shown("raw", highlight_text(text.replace("\n", "↵\n")), note)


def show_value(value: Any, marks: Mapping[str, str] | None = None) -> SafeString:
    return SafeString(encodable(highlight_value(value, marks)))


def encodable(text: str) -> str:
    """Half a surrogate pair has no UTF-8 form, so it is written as its JSON escape."""
    return text.encode(errors="backslashreplace").decode()


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _cut_note(data: bytes, limit: int) -> str:
    return f"The first {limit:,} of {len(data):,} bytes. The download has them all." if len(data) > limit else ""
