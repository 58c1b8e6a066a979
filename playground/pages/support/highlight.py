"""JSON as highlighted HTML. The input is untrusted, so everything is escaped and the output is bounded."""

import json
import re
from collections.abc import Iterator, Mapping
from html import escape
from itertools import islice
from typing import Any

from django.utils.safestring import SafeString

from playground.base.raw_text import show_controls
from translators.pointers import join_pointer

MAX_NAMED_CONTROLS = 2_000
MAX_LINES = 3_000
MAX_LINE_CHARACTERS = 5_000
MAX_HIGHLIGHTED_CHARACTERS = 100_000

_TOKEN = re.compile(
    r'(?P<key>"(?:[^"\\\n]|\\.)*+"(?=\s*:))|(?P<string>"(?:[^"\\\n]|\\.)*+"?)'
    r"|(?P<number>-?\b\d+(?:\.\d+)?(?:[eE][+-]?\d+)?\b)|(?P<literal>\b(?:true|false|null)\b)"
)
_PICTURE = re.compile("[\u2400-\u241f\u2421]")


def highlight_text(text: str) -> SafeString:
    """Colour the JSON tokens in any text, leaving it as it is laid out."""
    text = show_controls(text)
    pieces, position = [], 0
    for token in _TOKEN.finditer(text, 0, MAX_HIGHLIGHTED_CHARACTERS):
        pieces.append(escape(text[position : token.start()]))
        pieces.append(f'<span class="json-{token.lastgroup}">{escape(token[0])}</span>')
        position = token.end()
    html = "".join(pieces) + escape(text[position:])
    return SafeString(_PICTURE.sub(_name_picture, html, MAX_NAMED_CONTROLS))


def _name_picture(picture: re.Match[str]) -> str:
    """Many fonts lack these pictures, so the page draws the character's escape over each."""
    code = 0x7F if picture[0] == "\u2421" else ord(picture[0]) - 0x2400
    return f'<span class="control" data-escape="{repr(chr(code))[1:-1]}">{picture[0]}</span>'


def highlight_value(value: Any, marks: Mapping[str, str] | None = None) -> SafeString:
    """Lay a value out in lines. Those of the value at each pointer in `marks` get its text as `data-mark`."""
    lines = list(islice(_lines(value, "", "", "", "", marks or {}, ""), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        lines[-1] = f'<span class="line muted">… cut at {MAX_LINES:,} lines</span>'
    return SafeString("".join(lines))


def _lines(
    value: Any, pointer: str, indent: str, label: str, comma: str, marks: Mapping[str, str], mark: str
) -> Iterator[str]:
    mark = marks.get(pointer, mark)

    def line(text: str, *, opens: bool = True) -> str:
        attributes = f' data-mark="{escape(mark)}"' if mark else ""
        if opens and pointer in marks:
            attributes += f' data-pointer="{escape(pointer)}"'
        clipped = text if len(text) <= MAX_LINE_CHARACTERS else f"{text[:MAX_LINE_CHARACTERS]} … ({len(text):,} long)"
        return f'<span class="line"{attributes}>{indent}{highlight_text(clipped)}\n</span>'

    if not value or not isinstance(value, dict | list | tuple):
        yield line(label + json.dumps(value, ensure_ascii=False) + comma)
        return
    is_object = isinstance(value, dict)
    yield line(label + ("{" if is_object else "["))
    for count, (key, item) in enumerate(value.items() if isinstance(value, dict) else enumerate(value), 1):
        name = f"{json.dumps(key, ensure_ascii=False)}: " if is_object else ""
        after = "," if count < len(value) else ""
        yield from _lines(item, join_pointer(pointer, key), indent + "  ", name, after, marks, mark)
    yield line(("}" if is_object else "]") + comma, opens=False)
