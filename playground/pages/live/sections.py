"""A renderer for a page that is made of sections, each of which is sent again when it changes."""

import asyncio
from collections.abc import Iterator, Mapping
from time import monotonic
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.base import database
from playground.base.bus import Presenting, Signal, Watching
from playground.pages.live.audience import AudienceBadge
from playground.pages.live.room import Room
from playground.pages.support.responses import partial

# A busy app changes its recording hundreds of times a second.
REPAINT_EVERY_S = 0.25
_COMMON = {"session-heading": "sessions/_heading.html", "audience": "sharing/_audience.html"}

# By the id of each one's root element.
Sections = dict[str, SafeString]


def render_sections(access: Access, templates: Mapping[str, str], **values: Any) -> Sections:
    context = {"access": access, "audience": AudienceBadge.of(access), **values}
    return {
        name: SafeString(render_to_string(each, context).strip()) for name, each in {**_COMMON, **templates}.items()
    }


class SectionsRenderer:
    # It follows no bytes. The inspector shows those as they come.
    is_streaming = False

    def __init__(self, room: Room) -> None:
        self._room, self._shown, self._painted_at = room, Sections(), 0.0

    def render(self, access: Access) -> Sections:
        """Called in a thread."""
        raise NotImplementedError

    def changes(self, old: Sections, new: Sections) -> Iterator[str]:
        return (partial(name, html) for name, html in new.items() if old.get(name) != html)

    async def repaint(self, access: Access) -> None:
        await asyncio.sleep(self._painted_at + REPAINT_EVERY_S - monotonic())
        sections = await database.work(self.render, access)
        await self._room.confirm_access()
        self._room.broadcast(*self.changes(self._shown, sections))
        self._shown, self._painted_at = sections, monotonic()

    async def catch_up(self) -> None:
        """Every change comes with a signal to repaint."""

    def hear(self, signal: Signal) -> None:
        if isinstance(signal, Watching | Presenting):
            self._room.wake(is_stale=True)

    def whole(self) -> list[str]:
        return list(self.changes({}, self._shown))

    def close(self) -> None:
        """It has nothing under way."""
