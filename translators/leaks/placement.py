"""Tells a call that has lost its tokens from prose that quotes one, by what stands before and after it."""

import re
from collections.abc import Iterable

from translators.leaks.cursor import Cursor, Reading, prefix_pattern

# How much of the text before a call is looked at.
CONTEXT_LENGTH = 12
_LINE_START = r"\n {0,3}"
# Not the stop of a list's number or of "e.g.".
_AFTER_SENTENCE = r"(?<!\d)(?<!\.\w)[.!?。！？] {1,2}|[\w|]> "
# A stripped token leaves no space behind, but these characters lead into a quotation or a longer opener.
_AFTER_TOKEN = r"""[^\sA-Za-z0-9_"'“‘«(\[/\\=*-](?<!call:)(?<!declaration:)"""
_AT_BREAK = re.compile(rf"(?:{_LINE_START}|{_AFTER_SENTENCE}|{_AFTER_TOKEN})\Z")
_INTRODUCTION = re.compile(r"[:：]\s+\Z")


def opener_pattern(openers: Iterable[str], *, follows_anything: bool) -> str:
    """As `prefix_pattern`, but it passes over most places that `may_begin` refuses, so plain text stays quick."""
    rests: dict[str, list[str]] = {}
    for opener in openers:
        rests.setdefault(opener[0], []).append(opener[1:])
    # The first character comes before the look behind, since the search skips ahead by first characters.
    behind = "(?<![A-Za-z0-9,] .)" + ("" if follows_anything else "(?<![A-Za-z0-9].)")
    return "|".join(rf"{head}{behind}(?:{prefix_pattern(tuple(rest)).pattern}|\Z)" for head, rest in rests.items())


def may_begin(before: str, *, follows_anything: bool) -> bool:
    return bool(_AT_BREAK.search(before)) or (follows_anything and not before[-1].isspace())


def is_introduced(before: str) -> bool:
    return bool(_INTRODUCTION.search(before))


def stands_apart(cursor: Cursor, markers: tuple[str, ...], *, was_introduced: bool) -> Reading[bool]:
    """Whether what was just read is no part of a sentence. An example after a colon has more prose below it."""
    gap = yield from cursor.peek_space()
    following = cursor.text[cursor.at + len(gap) : cursor.at + len(gap) + 1]
    if not following or (yield from cursor.peek(*markers, skip=len(gap))):
        return True
    return not was_introduced and ("\n" in gap or (not gap and (following.isalnum() or following == "<")))
