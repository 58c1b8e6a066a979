"""Parses JSON and its relatives: comments, trailing commas, and Python and JavaScript literals.

It is a parser of data only, so nothing is ever evaluated. Its errors quote no more than one character,
since the text may hold a key.
"""

import re
from collections.abc import Iterator
from typing import Any

from translators.limits import MAX_IMPORT_VALUES, MAX_NESTING
from translators.pointers import join_pointer
from translators.reading import plain
from translators.reading.plain import Document, Place
from translators.text import error_at, has_lone_surrogate, place_of, well_formed

_GAP = re.compile(r"(?:[\s\u200b\ufeff]++|//[^\n]*+|#[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_STRING = re.compile(
    r"""(?P<prefix>[ur]?)(?:"{3}(?P<a>(?:[^\\"]++|\\.|"(?!""))*+)"{3}|'{3}(?P<b>(?:[^\\']++|\\.|'(?!''))*+)'{3}"""
    r"""|"(?P<c>(?:[^\\"\n]++|\\[^\n])*+)"|'(?P<d>(?:[^\\'\n]++|\\[^\n])*+)'"""
    r"""|`(?P<e>(?:[^\\`$]++|\\.|\$(?!\{))*+)`)""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": ""} | {same: same for same in "\\\"'`/"}
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_NAME = re.compile(r"[A-Za-z_$][\w$.]*+")
_NOT_FINITE = re.compile(r"[-+]?(?:NaN|nan|Infinity|inf)\b")
# How Python prints an enum member, and an object with its fields.
_ENUM_MEMBER = re.compile(r"<[\w.]++: ")
_RECORD = re.compile(r"[A-Za-z_][\w.]*+\((?=\s*+\w++\s*+=)")
_ASSIGNMENT = re.compile(r"(?:export\s++)?(?:default\s++|(?:(?:const|let|var)\s++)?[\w.]++(?::[^=\n{]{1,80})?\s*+=)")
CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}


def looks_like_literal(text: str) -> bool:
    parser = LiteralParser(text)
    return parser.start_document() in ("{", "[", "(") or bool(_RECORD.match(text, parser.offset))


def read_literals(text: str) -> Iterator[Document]:
    """Yield each of the values that follow one another in `text`."""
    parser = LiteralParser(text)
    while parser.start_document():
        start = parser.offset
        yield Document(parser.value(0, None), _Locator(text, start))
        if parser.peek() in (",", ";"):
            parser.offset += 1


class _Locator:
    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._start = start

    def __call__(self, pointers: set[str]) -> dict[str, Place]:
        parser = LiteralParser(self._text, self._start, pointers)
        parser.value(0, "")
        return {pointer: place_of(self._text, offset) for pointer, offset in parser.offsets.items()}


class LiteralParser:
    _gap = _GAP

    def __init__(self, text: str, offset: int = 0, wanted: set[str] | None = None) -> None:
        self.text = text
        self.offset = offset
        self.offsets: dict[str, int] = {}
        self._wanted = wanted or set()
        self.value_count = 0

    def peek(self) -> str:
        if gap := self._gap.match(self.text, self.offset):
            self.offset = gap.end()
        return self.text[self.offset : self.offset + 1]

    def start_document(self) -> str:
        self.peek()
        self._take(_ASSIGNMENT)
        return self.peek()

    def count_values(self, count: int) -> None:
        self.value_count += count
        if self.value_count > MAX_IMPORT_VALUES:
            raise error_at(self.text, self.offset, plain.TOO_MANY)

    def value(self, depth: int, pointer: str | None) -> Any:
        """Read one value. `pointer` is None unless places are wanted."""
        first, start = self.peek(), self.offset
        self.count_values(1)
        if pointer in self._wanted:
            self.offsets[pointer] = start
        if first in ("{", "[", "("):
            self.offset += 1
            return self._object("}", ":", depth, pointer) if first == "{" else self._array(first, depth, pointer)
        if (string := self._string()) is not None:
            return string
        if (number := self._number()) is not None:
            return number
        if self._take(_RECORD):
            return self._object(")", "=", depth, pointer)
        if self._take(_ENUM_MEMBER) and (string := self._string()) is not None:
            self._expect(">")
            return string
        if (name := self._take(_NAME)) and name[0] in CONSTANTS:
            return CONSTANTS[name[0]]
        self.offset = start
        if _NOT_FINITE.match(self.text, start):
            raise self._error(plain.NOT_FINITE)
        if name:
            raise self._error("Expected a value, but found a bare word. Put text in quotes; code is never run.")
        raise self._unexpected("a value")

    def _object(self, closer: str, separator: str, depth: int, pointer: str | None) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for _ in self._members(closer, depth):
            start = self.offset
            key = self._string()
            if key is None:
                if not (bare := self._take(_NAME) or self._take(_NUMBER)):
                    raise self._unexpected(f"a key or '{closer}'")
                key = bare[0]
            self._expect(separator)
            value = self.value(depth + 1, None if pointer is None else join_pointer(pointer, key))
            if members.setdefault(key, value) != value:
                raise self._error(plain.REPEATED_KEY, start)
        return members

    def _array(self, opener: str, depth: int, pointer: str | None) -> Any:
        items: list[Any] = []
        is_grouping = False
        for _ in self._members("]" if opener == "[" else ")", depth):
            items.append(self.value(depth + 1, None if pointer is None else f"{pointer}/{len(items)}"))
            is_grouping = opener == "(" and len(items) == 1 and self.peek() == ")"
        return items[0] if is_grouping else items

    def _members(self, closer: str, depth: int) -> Iterator[None]:
        """Stop at the start of each member, and consume the commas and the closing bracket."""
        if depth >= MAX_NESTING:
            raise self._error(plain.TOO_DEEP, self.offset - 1)
        while self.peek() != closer:
            yield
            if self.peek() == ",":
                self.offset += 1
            elif self.peek() != closer:
                raise self._unexpected(f"',' or '{closer}'")
        self.offset += 1

    def _number(self) -> int | float | None:
        number = self._take(_NUMBER)
        try:
            return plain.read_number(number[0]) if number else None
        except ValueError as error:
            raise self._error(str(error), number.start() if number else None) from None

    def _string(self) -> str | None:
        start = self.offset
        pieces = []
        while match := self._take(_STRING):
            body = match[match.lastindex or 0]
            pieces.append(body if match["prefix"] == "r" else unescape(body))
            end = self.offset
            # Python splits a long string over lines, at white space. Anywhere else, a missing comma is likelier.
            self.peek()
            is_at_space = pieces[-1][-1:].isspace() or self.text[self.offset + 1 : self.offset + 2] == " "
            if not is_at_space or self.text.find("\n", end, self.offset) < 0:
                self.offset = end
                break
        if not pieces:
            return None
        string = "".join(pieces)
        if has_lone_surrogate(string):
            raise self._error(plain.LONE_SURROGATE, start)
        return well_formed(string)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.offset):
            self.offset = match.end()
        return match

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._unexpected(f"'{character}'")
        self.offset += 1

    def _unexpected(self, expected: str) -> Exception:
        found = self.peek()
        if not found:
            return self._error(f"The text ends where {expected} should be. Was it cut off?")
        if found in "\"'" and not _STRING.match(self.text, self.offset):
            return self._error("This string is not closed on its line. Write a line break as \\n.")
        advice = " Replace curly quotes with straight ones." if found in "“”‘’" else ""
        return self._error(f"Expected {expected}, but found {found!r}.{advice}")

    def _error(self, reason: str, offset: int | None = None) -> Exception:
        return error_at(self.text, self.offset if offset is None else offset, reason)


def unescape(body: str) -> str:
    return _ESCAPE.sub(_unescape, body) if "\\" in body else body


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    # An unknown escape keeps its backslash, as in Python: it is nearly always a regex's `\d`.
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, match[0])
