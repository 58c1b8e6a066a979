"""A room keeps one page current for everyone in this process who opened the same address.

The room knows who is watching and when to look again. Its renderer knows what the page shows, and renders each update
once. A newcomer gets the whole page as the others have it and then the same updates, with no `await` in between, so
there is no gap and no repeat.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Protocol

from django.conf import settings
from django.db import Error
from django.http import Http404
from django.utils import timezone

from playground.access.sessions import Access
from playground.base import database
from playground.base.bus import Alert, SessionChanged, Signal
from playground.pages.live.viewer import ACCESS_ENDED, Viewer
from playground.pages.support.responses import notice

logger = logging.getLogger(__name__)

# A signal from another process can be lost.
RECHECK_ACTIVE_S = 2
RECHECK_IDLE_S = 10
# The lanes of a run start and end within moments of each other; one repaint serves them all.
SETTLE_S = 0.02
# Newcomers within this long of a rendering are given that one, so that a crowd costs no more than a few.
FRESH_S = 1


class Renderer(Protocol):
    """Works for one room, on the event loop, and sends what changes through the room's `broadcast`."""

    @property
    def is_streaming(self) -> bool:
        """Whether it is following bytes as they are stored."""

    async def repaint(self, access: Access) -> None:
        """Read the state afresh, in a thread, and send what differs."""

    async def catch_up(self) -> None:
        """Called at every wake-up, after any repaint: send what no signal has brought."""

    def hear(self, signal: Signal) -> None:
        """Any signal of the session but those that the room answers itself."""

    def whole(self) -> list[str]:
        """The updates that bring any copy of the page to the state that the viewers have."""

    def close(self) -> None:
        """The last viewer has left."""


class Subject(Protocol):
    """What a room shows. Viewers of equal subjects share a room, so a subject must be hashable."""

    def make_renderer(self, room: "Room") -> Renderer: ...


class Room:
    def __init__(self, access: Access, reopen: Callable[[], Access], subject: Subject) -> None:
        self.access = access
        self._reopen = reopen
        self._viewers: set[Viewer] = set()
        self._newcomers: set[Viewer] = set()
        self._is_stale = True
        self._is_painted = False
        self._checked_at = monotonic()
        self._woken = asyncio.Event()
        self._renderer = subject.make_renderer(self)
        self._task = asyncio.create_task(self._keep_current())

    @property
    def viewer_count(self) -> int:
        return len(self._viewers) + len(self._newcomers)

    def join(self, viewer: Viewer) -> None:
        self._newcomers.add(viewer)
        # If a signal was lost, the newcomer's page is newer than what this room last rendered.
        self.wake(is_stale=monotonic() - self._checked_at > FRESH_S)

    def leave(self, viewer: Viewer) -> None:
        self._viewers.discard(viewer)
        self._newcomers.discard(viewer)
        if not self.viewer_count:
            self._task.cancel()
            self._renderer.close()

    def hear(self, signal: Signal) -> None:
        match signal:
            case SessionChanged():
                self.wake(is_stale=True)
            case Alert():
                self.broadcast(notice(signal.message, "error" if signal.is_error else "info"))
            case _:
                self._renderer.hear(signal)

    def broadcast(self, *updates: str) -> None:
        for viewer in self._viewers if any(updates) else ():
            viewer.send(*updates)

    async def confirm_access(self) -> None:
        """Await this between reading and sending. A run that began after the last check may have paused the link."""
        if not self.access.can_edit:
            await database.work(self._reopen)

    def wake(self, *, is_stale: bool) -> None:
        self._is_stale |= is_stale
        self._woken.set()

    async def _keep_current(self) -> None:
        while True:
            self._woken.clear()
            began = monotonic()
            try:
                await self._update()
            except Http404:
                for viewer in self._viewers | self._newcomers:
                    viewer.dismiss(ACCESS_ENDED)
            except Error as error:
                self._is_stale = True
                logger.warning("The database failed: %s", error)
            except Exception:
                logger.exception("Could not repaint a session")
            # A page that is slow to render is rendered less often, so that it never takes the whole process.
            await asyncio.sleep(max(SETTLE_S, min(monotonic() - began, RECHECK_ACTIVE_S)))
            with suppress(TimeoutError):
                async with asyncio.timeout(self._until_recheck_s()):
                    await self._woken.wait()

    def _until_recheck_s(self) -> float:
        """Counted from the last check, so that a busy stream cannot put off noticing that access has ended."""
        since_check_s = monotonic() - self._checked_at
        may_miss_bytes = self._renderer.is_streaming and settings.REDIS_URL
        wait_s = (RECHECK_ACTIVE_S if may_miss_bytes else RECHECK_IDLE_S) - since_check_s
        if self.access.expires_at:
            until_expiry_s = (self.access.expires_at - timezone.now()).total_seconds()
            if until_expiry_s + since_check_s > 0:
                return min(wait_s, until_expiry_s)
        return wait_s

    async def _update(self) -> None:
        newcomers = set(self._newcomers)
        is_due = self._until_recheck_s() <= 0
        # In one process no signal is lost, so a page that is streaming is not rendered just in case.
        may_be_behind = is_due and (settings.REDIS_URL or not self._renderer.is_streaming)
        if self._is_stale or may_be_behind or not self._is_painted:
            self._is_stale, self._checked_at = False, monotonic()
            self.access = await database.work(self._reopen)
            await self._renderer.repaint(self.access)
            self._is_painted = True
        elif is_due:
            self._checked_at = monotonic()
            await database.work(self._reopen)
        await self._renderer.catch_up()
        if newcomers := newcomers & self._newcomers:
            whole = self._renderer.whole()
            for viewer in newcomers:
                viewer.send(*whole)
            self._newcomers -= newcomers
            self._viewers |= newcomers
