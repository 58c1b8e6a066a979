"""Keeps a traffic page current in a room. Only the rows that changed are drawn and sent again."""

from collections.abc import Iterator
from dataclasses import dataclass

from playground.access.sessions import Access
from playground.pages.live.room import Room
from playground.pages.live.sections import Sections, SectionsRenderer, render_sections
from playground.pages.traffic.listing import Drawn, Traffic
from playground.pages.traffic.selection import Selection

_LISTING = "traffic-listing"
SECTIONS = {
    "traffic-bar": "traffic/_bar.html",
    "traffic-names": "traffic/_names.html",
    "traffic-gaps": "traffic/_gaps.html",
    _LISTING: "traffic/_listing.html",
}


@dataclass(frozen=True)
class TrafficSubject:
    selection: Selection

    def make_renderer(self, room: Room) -> "TrafficRenderer":
        return TrafficRenderer(room, self.selection)


class TrafficRenderer(SectionsRenderer):
    def __init__(self, room: Room, selection: Selection) -> None:
        super().__init__(room)
        self._selection = selection
        self._drawn: Drawn = {}

    def render(self, access: Access) -> Sections:
        traffic = Traffic(access, self._selection, self._drawn)
        self._drawn = traffic.drawn
        rows = {f"t{key}": html for key, (_, html) in self._drawn.items()}
        return render_sections(access, SECTIONS, traffic=traffic) | rows

    def changes(self, old: Sections, new: Sections) -> Iterator[str]:
        """Where rows are all that changed in the listing, they are sent in its place."""
        rows = [name for name in new if name[1:].isdigit()]
        patched: str = old.get(_LISTING, "")
        for name in (name for name in rows if old.get(name, new[name]) != new[name]):
            patched = patched.replace(old[name], new[name])
        left_out = {_LISTING} if patched == new[_LISTING] else set(rows)
        return super().changes(old, {name: html for name, html in new.items() if name not in left_out})
