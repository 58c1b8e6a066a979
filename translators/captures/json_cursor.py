"""Walks JSON that comes in blocks, and hands over one value's bytes at a time. Parsing them is the caller's job."""

import re
from collections.abc import Iterator

from translators.errors import InputError

# Ctrl+Z and NUL end files that passed through some Windows tools.
_SPACE = re.compile(rb"[\s\x00\x1a]*+")
_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"[^"]{0,500}+")*+')
_TO_END_OF_WORD = re.compile(rb'[^\s,:"\[\]{}]*+')
_LONGEST_NAME = 1_000


class CutShort(Exception):
    """The text ended inside a value."""


class JsonCursor:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        # `_plain` is the block with its escaped quotes and backslashes blanked, so that each quote in it counts.
        self._block = self._plain = b""
        self._at = self._counted = 0
        self._line = 1

    @property
    def line(self) -> int:
        self._line += self._block.count(b"\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> bytes:
        """The next byte that is not a space, or nothing at the end."""
        while self._skip(_SPACE) == len(self._block):
            if not self._next_block():
                return b""
        return self._block[self._at : self._at + 1]

    def members(self) -> Iterator[bytes]:
        """Yield each name of an object, in its quotes. The caller takes the value."""
        for _ in self._sequence(b"{", b"}"):
            self._expect(b'"', "a name in double quotes")
            name = self.take(_LONGEST_NAME) or b""
            self._expect(b":", "a colon")
            self._at += 1
            yield name

    def items(self) -> Iterator[None]:
        """Stop before each item of an array. The caller takes it."""
        return self._sequence(b"[", b"]")

    def take(self, most_bytes: int = 0) -> bytes | None:
        """Pass one value. Return it, unless it is longer than `most_bytes`."""
        first = self.peek()
        if first and first in b",:]}":
            raise self._error("a value")
        pieces, size, start = [], 0, self._at
        for is_whole in self._pass_nested() if first in b'"[{' else self._pass_word():
            size += self._at - start
            if fits := size <= most_bytes:
                pieces.append(self._block[start : self._at])
            if is_whole:
                break
            if not self._next_block():
                raise CutShort
            start = 0
        return b"".join(pieces) if fits else None

    def _pass_word(self) -> Iterator[bool]:
        while True:
            yield self._skip(_TO_END_OF_WORD) < len(self._block)

    def _pass_nested(self) -> Iterator[bool]:
        """Yield False at the end of each block, and True at the end of the value."""
        depth = 0
        while True:
            while (self._skip(_TO_BRACKET) if depth else self._at) == len(self._block):
                yield False
            mark = self._plain[self._at]
            self._at += 1
            if mark == ord('"'):
                while not (end := self._plain.find(b'"', self._at) + 1):
                    self._at = len(self._block)
                    yield False
                self._at = end
            else:
                depth += 1 if mark in b"[{" else -1
            if not depth:
                yield True

    def _sequence(self, opening: bytes, closing: bytes) -> Iterator[None]:
        self._expect(opening, f"`{opening.decode()}`")
        self._at += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(b",", f"a comma or `{closing.decode()}`")
                self._at += 1
        self._at += 1

    def _expect(self, mark: bytes, description: str) -> None:
        if (found := self.peek()) != mark:
            raise self._error(description) if found else CutShort()

    def _error(self, expected: str) -> InputError:
        return InputError(f"This is not valid JSON: {expected} should come here.", line=self.line)

    def _skip(self, pattern: re.Pattern[bytes]) -> int:
        match = pattern.match(self._plain, self._at)
        assert match is not None  # Each pattern also matches nothing.
        self._at = match.end()
        return self._at

    def _next_block(self) -> bool:
        if not (block := next(filter(None, self._blocks), b"")):
            return False
        self._line += self._block.count(b"\n", self._counted)
        plain = b"_" + block[1:] if self._plain.endswith(b"\\") else block
        self._block, self._plain = block, plain.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        self._at = self._counted = 0
        return True
