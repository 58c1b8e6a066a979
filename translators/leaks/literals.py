"""Values in Python's and Gemma's notations. They are parsed here and never evaluated."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from translators.leaks.cursor import Cursor, NoCallError, Reading
from translators.leaks.typing_by_schema import Expected, read_json_or_text
from translators.limits import MAX_NESTING
from translators.values import JsonObject

DEFAULT_API = "default_api"
_WORD = re.compile(r"[\w.+$-]*")
_RAW_QUOTES = ('<|"|>', "<escape>", "<ctrl46>")
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": "", **{mark: mark for mark in "\\'\"/"}}
_HEX_LENGTHS = {"x": 2, "u": 4, "U": 8}
_HEX = re.compile("[0-9a-fA-F]*")
_ANY = re.compile(".*", re.DOTALL)
_UNQUOTED_STOPS = (",", *_CLOSERS, *_CLOSERS.values(), "<tool_call|>")
# A comma between members, with the next key or the object's end. Or as much of that as has arrived.
_NEXT_MEMBER = re.compile(
    r"""(,\s{0,40}(?:[})]|(?!https?:)["']?[^\W\d][\w$-]{0,64}["']? ?[:=]))|,\s{0,40}["']?[\w$-]{0,65}["']? ?\Z"""
)

# Is asked at a comma whether that ends an unquoted value.
_Ends = Callable[[], Reading[bool]] | None


def read_members(cursor: Cursor, closer: str, expected: Expected | None = None, depth: int = 0) -> Reading[JsonObject]:
    """Read `key=value` or `key: value` pairs up to and including `closer`. With `expected`, strings need no quotes."""
    members: JsonObject = {}
    ends = partial(_is_member_next, cursor, closer, expected, members) if expected else None
    while not (yield from _is_closed(cursor, closer, is_first=not members)):
        key = yield from read_string(cursor)
        key = (yield from cursor.run(_WORD)) if key is None else key
        yield from cursor.space()
        if not (yield from cursor.take("=", ":")):
            raise NoCallError("an argument has no name")
        members[key] = None
        members[key] = yield from _read_value(cursor, closer, expected and expected.member(key), ends, depth + 1)
    return members


def _is_closed(cursor: Cursor, closer: str, *, is_first: bool) -> Reading[bool]:
    yield from cursor.space()
    if not is_first and (yield from cursor.expect(closer, ",")) == closer:
        return True
    yield from cursor.space()
    return bool((yield from cursor.take(closer)))


def _read_value(cursor: Cursor, closer: str, expected: Expected | None, ends: _Ends, depth: int) -> Reading[Any]:
    if depth > MAX_NESTING:
        raise NoCallError(f"its arguments nest more than {MAX_NESTING} levels deep")
    yield from cursor.space()
    if (text := (yield from read_string(cursor))) is not None:
        return text
    types = expected.types() if expected else set()
    is_text = expected and not expected.keeps_literals and types - {"null"} == {"string"}
    opener = "" if is_text else (yield from cursor.take(*_CLOSERS))
    if opener == "{":
        return (yield from read_members(cursor, "}", expected, depth))
    if opener:
        items: list[Any] = []
        item = expected and expected.item()
        while not (yield from _is_closed(cursor, _CLOSERS[opener], is_first=not items)):
            items.append((yield from _read_value(cursor, _CLOSERS[opener], item, None, depth + 1)))
        return items
    if expected:
        text = yield from _read_unquoted(cursor, closer, ends if "string" in types or not types else None)
        return expected.convert(text) if types and not expected.keeps_literals else read_json_or_text(text)
    word = yield from cursor.run(_WORD)
    # Gemini builds a nested object with a class that it names after the parameter.
    if (word == "dict" or word.startswith(f"{DEFAULT_API}.")) and (yield from cursor.take("(")):
        return (yield from read_members(cursor, ")", None, depth))
    value = read_json_or_text(word)
    if isinstance(value, str):
        raise NoCallError("an argument is not a literal value")
    return value


def _read_unquoted(cursor: Cursor, closer: str, ends: _Ends) -> Reading[str]:
    """Read up to the comma or `closer` that ends a value. Brackets of the closer's kind may nest inside it."""
    pieces, depth = [], 0
    while True:
        try:
            pieces.append((yield from cursor.until(*_UNQUOTED_STOPS)))
        except NoCallError:
            raise NoCallError(f"the text ends before `{closer}`") from None
        mark = yield from cursor.peek(*_UNQUOTED_STOPS)
        if len(mark) > 1:
            raise NoCallError(f"`{closer}` is missing where it is expected")
        if depth == 0 and (mark == closer or (mark == "," and (ends is None or (yield from ends())))):
            return "".join(pieces).strip()
        depth += (_CLOSERS.get(mark) == closer) - (mark == closer)
        pieces.append((yield from cursor.take(mark)))


def _is_member_next(cursor: Cursor, closer: str, expected: Expected, members: JsonObject) -> Reading[bool]:
    """The notation has no space after its commas, and prose has. So after a space, only a declared key counts."""
    ahead = yield from cursor.peek_group(_NEXT_MEMBER)
    if not ahead.endswith((":", "=") if closer == ")" else ":"):
        return ahead.endswith(closer)
    key = ahead[1:-1].strip().strip("\"'")
    return key not in members and (not ahead[1].isspace() or expected.may_have(key))


def read_string(cursor: Cursor) -> Reading[str | None]:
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
