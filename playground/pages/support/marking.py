"""A JSON document with notes on some of its places."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

from django.utils.safestring import SafeString

from playground.base.severity import SEVERITIES
from playground.pages.support.showing import Shown, encodable, show_value
from translators.pointers import is_within, join_pointer, resolve_pointer

_NOTE_CHARACTERS = 400
_NOTES_PER_PLACE = 3
_FOCUS = ' aria-current="true"'


@dataclass
class MarkedDocument:
    value: Any
    # The place that a link asked for.
    focus: str = ""
    _tones: dict[str, str] = field(default_factory=dict)
    _notes: dict[str, list[str]] = field(default_factory=dict)

    def explain(self, pointer: str, severity: str, note: str) -> None:
        """Mark a value's first line only, since most of a schema that a finding names is unchanged."""
        if not pointer:
            return
        self._notes.setdefault(pointer, []).append(note[:_NOTE_CHARACTERS])
        self._tones[pointer] = min(severity, self._tones.get(pointer) or severity, key=SEVERITIES.index)
        value = resolve_pointer(self.value, pointer)
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            self._tones.setdefault(join_pointer(pointer, key), "")

    def mark_change(self, pointer: str, note: str) -> None:
        """Mark a whole value, unless a finding already explains it."""
        if pointer not in self._notes:
            self._notes[pointer], self._tones[pointer] = [note[:_NOTE_CHARACTERS]], "info"

    def show(self) -> Shown:
        """A long document is cut, so a place past the cut is shown with only what is around it."""
        for root in dict.fromkeys(["", self.focus.rpartition("/")[0], self.focus]):
            html = self._render(root)
            if not self.focus or _FOCUS in html:
                break
        return Shown("pretty", SafeString(html), f"Only {root} is shown, since the whole is long." if root else "")

    def _render(self, root: str) -> str:
        tones = {place.removeprefix(root): tone for place, tone in self._tones.items() if is_within(place, root)}
        # Text is escaped, quotes included, so only a real attribute can match.
        head, *marked = show_value(resolve_pointer(self.value, root), tones).split(' data-pointer="')
        places = {encodable(escape(place)): root + place for place in tones}
        pieces = (piece.partition('"') for piece in marked)
        return head + "".join(self._attributes(places[pointer]) + rest for pointer, _, rest in pieces)

    def _attributes(self, place: str) -> str:
        if place not in self._notes:
            return ""
        note = " ".join(list(dict.fromkeys(self._notes[place]))[:_NOTES_PER_PLACE])
        return f'{_FOCUS if place == self.focus else ""} data-note="{encodable(escape(note))}"'
