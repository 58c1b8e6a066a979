"""Outlines what has no rules of its own: text, and the user's JSON."""

import re
from typing import Any

from translators.pointers import join_pointer
from translators.shrinking.outline import Kind, Member, Node, Outline, Unit

_SHORTEST_STRETCH = 48
# Stretches grow with the request, so that their number does not.
_MAX_STRETCHES = 20_000
_LONGEST_WORD = 24


class ValueOutliner:
    def __init__(self, outline: Outline, request_bytes: int) -> None:
        self.outline = outline
        self._length = max(_SHORTEST_STRETCH, request_bytes // _MAX_STRETCHES)
        # No stretch is blank or ends in a space that the text did not end in: providers refuse both.
        self._stretch = re.compile(rf"\s*\S(?:.{{0,{self._length}}}\S)?\S{{0,{_LONGEST_WORD}}}(?:\s*\Z)?", re.DOTALL)

    def text(self, text: str, pointer: str, owner: Unit | None) -> Node:
        """A text that must be there. A stand-in takes its place when no stretch of it is kept."""
        stretches = self._stretch.findall(text) if text.strip() else [text]
        units = [self.outline.add("text", pointer, owner, text=stretch) for stretch in stretches]
        return Node(text, members=[(at, Node(unit.text, unit)) for at, unit in enumerate(units)])

    def whole(self, kind: Kind, value: Any, pointer: str, owner: Unit | None, name: str = "") -> Node:
        return Node(value, self.outline.add(kind, pointer, owner, name))

    def data(self, kind: Kind, value: Any, pointer: str, owner: Unit | None, name: str = "") -> Node:
        """A value that can be left out, and of which any member or stretch can be."""
        unit = self.outline.add(kind, pointer, owner, name)
        return Node(value, unit, members=self.members(value, pointer, unit))

    def members(self, value: Any, pointer: str, owner: Unit | None) -> list[Member] | None:
        if isinstance(value, str) and len(value) > self._length + _LONGEST_WORD:
            return self.text(value, pointer, owner).members
        if not isinstance(value, dict | list):
            return None
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [(key, self.data("value", item, join_pointer(pointer, key), owner)) for key, item in items]
