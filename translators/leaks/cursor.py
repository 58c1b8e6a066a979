"""Reads text that is still arriving.

Each method is a generator that yields while it needs more. A grammar written with them resumes where it stopped,
never goes back, and fails at the first character that cannot be part of a call.
"""

import re
from collections.abc import Callable, Generator
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")
Reading = Generator[None, None, T]
# Is given each piece of a long value as it is read.
Watch = Callable[[str], None] | None

_SPACE = re.compile(r"\s*")
_NAME = re.compile(r"[\w.:/-]*")
# `<` and a backtick cannot stand outside a JSON string, so an unclosed value does not swallow the markup after it.
_JSON_STRUCTURE = re.compile(r'["{}\[\]<`]')
_JSON_STRING_STOP = re.compile(r'["\\]')
_LONGEST_RUN = 200


class NoCallError(Exception):
    """The markup holds no call. With no message, it was not call markup after all."""


class Cursor:
    def __init__(self) -> None:
        self.text = ""
        self.at = 0
        self.is_final = False
        # What has been read since the mark may yet turn out to be plain text.
        self._earlier: list[str] = []
        self._mark = 0

    def extend(self, text: str) -> None:
        if self._mark < self.at:
            self._earlier.append(self.text[self._mark : self.at])
        self.text = self.text[self.at :] + text
        self.at = self._mark = 0

    def held(self) -> str:
        return "".join(self._earlier) + self.text[self._mark : self.at]

    def release(self) -> str:
        """Return what has been read since the last release."""
        text = self.held()
        self._earlier, self._mark = [], self.at
        return text

    def peek(self, *literals: str, skip: int = 0) -> Reading[str]:
        """Return whichever literal comes next, `skip` characters on, or "". None may be the start of another."""
        pattern = prefix_pattern(literals)
        while (match := pattern.match(self.text, self.at + skip)) or self.at + skip == len(self.text):
            if match and match[0] in literals:
                return match[0]
            if self.is_final:
                break
            yield
        return ""

    def peek_space(self) -> Reading[str]:
        while match := _SPACE.match(self.text, self.at, self.at + _LONGEST_RUN):
            if match.end() < len(self.text) or self.is_final:
                break
            yield
        return match[0] if match else ""

    def peek_group(self, pattern: re.Pattern[str]) -> Reading[str]:
        """The pattern matches with a group, which is returned, when it is sure, and without one when it needs more."""
        while (match := pattern.match(self.text, self.at)) and not match.lastindex and not self.is_final:
            yield
        return match[match.lastindex] if match and match.lastindex else ""

    def take(self, *literals: str) -> Reading[str]:
        found = yield from self.peek(*literals)
        self.at += len(found)
        return found

    def expect(self, *literals: str) -> Reading[str]:
        if found := (yield from self.take(*literals)):
            return found
        raise NoCallError(f"`{literals[0]}` is missing where it is expected")

    def run(self, pattern: re.Pattern[str], limit: int = _LONGEST_RUN) -> Reading[str]:
        """Read as many characters of one class as there are, up to `limit`."""
        found = ""
        while match := pattern.match(self.text, self.at, self.at + limit - len(found)):
            found, self.at = found + match[0], match.end()
            if self.at < len(self.text) or self.is_final or len(found) == limit:
                break
            yield
        return found

    def space(self) -> Reading[str]:
        return self.run(_SPACE)

    def name(self) -> Reading[str]:
        yield from self.space()
        if found := (yield from self.run(_NAME)):
            return found
        raise NoCallError("it names no tool")

    def until(self, *literals: str, watch: Watch = None) -> Reading[str]:
        """Read up to, and not including, the first of the literals."""
        pattern, pieces = prefix_pattern(literals), []
        while True:
            match = pattern.search(self.text, self.at)
            end = match.start() if match else len(self.text)
            pieces.append(self.text[self.at : end])
            self.at = end
            if match and match[0] in literals:
                return "".join(pieces)
            if self.is_final:
                raise NoCallError(f"the text ends before `{literals[0]}`")
            if watch:
                watch(pieces[-1])
            yield

    def bracketed(self, depth: int = 0, watch: Watch = None) -> Reading[str]:
        """Read JSON until its brackets balance. `depth` counts those that are already open."""
        pieces, start, in_string = [], self.at, False
        while True:
            match = (_JSON_STRING_STOP if in_string else _JSON_STRUCTURE).search(self.text, self.at)
            if match is None or (match[0] == "\\" and match.end() == len(self.text)):
                self.at = match.start() if match else len(self.text)
                if self.is_final:
                    raise NoCallError("the text ends inside its JSON")
                pieces.append(self.text[start : self.at])
                if watch:
                    watch(pieces[-1])
                yield
                start = self.at
                continue
            mark = match[0]
            if mark in "<`":
                self.at = match.start()
                raise NoCallError("its JSON is not closed")
            self.at = match.end() + (mark == "\\")
            if mark == '"':
                in_string = not in_string
            elif mark != "\\":
                depth += 1 if mark in "{[" else -1
                if depth <= 0:
                    if watch:
                        watch(self.text[start : self.at])
                    return "".join(pieces) + self.text[start : self.at]


@lru_cache(maxsize=256)
def prefix_pattern(literals: tuple[str, ...]) -> re.Pattern[str]:
    """Match any of the literals, or the start of one at the very end of the text."""
    return re.compile(_branch(literals))


def _branch(literals: tuple[str, ...]) -> str:
    heads = dict.fromkeys(literal[0] for literal in literals)
    rests = {head: tuple(literal[1:] for literal in literals if literal[0] == head) for head in heads}
    options = [re.escape(head) + ("" if "" in rest else rf"(?:{_branch(rest)}|\Z)") for head, rest in rests.items()]
    return "|".join(options)
