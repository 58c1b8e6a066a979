"""Says where in a body something stood, in terms that a reader can find again."""

import re
from collections.abc import Iterator

from translators.pointers import join_pointer

# Every repeat is bounded, so that no one call runs long.
_TO_NEXT_MARK = re.compile(rb'[^"{}\[\],]{0,65536}+(.?)', re.DOTALL)
_SOME_OF_A_STRING = re.compile(rb'(?:[^"\\]{1,256}+|\\.?){0,256}+', re.DOTALL)
_LONGEST_STEP = 40
_MOST_STEPS = 12


def pointers_at(document: bytes, offsets: list[int]) -> Iterator[str]:
    """The JSON pointer of the string at each offset. The offsets are in order, and the JSON may be damaged."""
    steps: list[str | int] = []
    at, expects_name = 0, False
    for offset in offsets:
        while at <= offset and at < len(document) and (match := _TO_NEXT_MARK.match(document, at)):
            mark, at = match[1], match.end()
            if mark == b'"':
                start = at
                while (piece := _SOME_OF_A_STRING.match(document, at)) and piece.end() > at:
                    at = piece.end()
                if expects_name and steps:
                    steps[-1] = document[start : min(at, start + _LONGEST_STEP)].decode(errors="replace")
                at, expects_name = at + 1, False
            elif mark in (b"{", b"["):
                expects_name = mark == b"{"
                steps.append("" if expects_name else 0)
            elif mark in (b"}", b"]"):
                del steps[-1:]
                expects_name = False
            elif mark == b"," and steps:
                if isinstance(last := steps[-1], int):
                    steps[-1] = last + 1
                expects_name = isinstance(last, str)
        yield join_pointer("", *steps[:_MOST_STEPS])
