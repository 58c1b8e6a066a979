"""Values in Python's and Gemma's notations. They are parsed here and never evaluated."""

import re
from typing import Any

from translators.leaks.cursor import Cursor, NoCallError, Reading
from translators.leaks.typing_by_schema import read_json_or_text
from translators.limits import MAX_NESTING
from translators.values import JsonObject

_WORD = re.compile(r"[\w.+$-]*")
_RAW_QUOTES = ('<|"|>', "<escape>")
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": "", **{mark: mark for mark in "\\'\"/"}}
_HEX_LENGTHS = {"x": 2, "u": 4, "U": 8}
_HEX = re.compile("[0-9a-fA-F]*")
_ANY = re.compile(".*", re.DOTALL)


def read_members(cursor: Cursor, closer: str, depth: int = 0) -> Reading[JsonObject]:
    """Read `key=value` or `key: value` pairs up to and including `closer`."""
    members: JsonObject = {}
    while not (yield from _is_closed(cursor, closer, is_first=not members)):
        key = yield from _read_string(cursor)
        key = (yield from cursor.run(_WORD)) if key is None else key
        yield from cursor.space()
        if not (yield from cursor.take("=", ":")):
            raise NoCallError("an argument has no name")
        members[key] = yield from _read_value(cursor, depth + 1)
    return members


def _is_closed(cursor: Cursor, closer: str, *, is_first: bool) -> Reading[bool]:
    yield from cursor.space()
    if not is_first and (yield from cursor.expect(closer, ",")) == closer:
        return True
    yield from cursor.space()
    return bool((yield from cursor.take(closer)))


def _read_value(cursor: Cursor, depth: int) -> Reading[Any]:
    if depth > MAX_NESTING:
        raise NoCallError(f"its arguments nest more than {MAX_NESTING} levels deep")
    yield from cursor.space()
    if (text := (yield from _read_string(cursor))) is not None:
        return text
    opener = yield from cursor.take(*_CLOSERS)
    if opener == "{":
        return (yield from read_members(cursor, "}", depth))
    if opener:
        items: list[Any] = []
        while not (yield from _is_closed(cursor, _CLOSERS[opener], is_first=not items)):
            items.append((yield from _read_value(cursor, depth + 1)))
        return items
    value = read_json_or_text((yield from cursor.run(_WORD)))
    if isinstance(value, str):
        raise NoCallError("an argument is not a literal value")
    return value


def _read_string(cursor: Cursor) -> Reading[str | None]:
    quote = yield from cursor.take("'", '"', *_RAW_QUOTES)
    if not quote:
        return None
    if quote not in _RAW_QUOTES and (yield from cursor.take(quote * 2)):
        quote *= 3
    stops, pieces = (quote,) if quote in _RAW_QUOTES else (quote, "\\"), []
    while True:
        pieces.append((yield from cursor.until(*stops)))
        if (yield from cursor.take(*stops)) == quote:
            return "".join(pieces)
        pieces.append((yield from _read_escape(cursor)))


def _read_escape(cursor: Cursor) -> Reading[str]:
    letter = yield from cursor.run(_ANY, 1)
    if letter not in _HEX_LENGTHS:
        return _ESCAPES.get(letter, "\\" + letter)
    digits = yield from cursor.run(_HEX, _HEX_LENGTHS[letter])
    if len(digits) < _HEX_LENGTHS[letter] or int(digits, 16) > 0x10FFFF:
        raise NoCallError("a string has a broken escape")
    return chr(int(digits, 16))
