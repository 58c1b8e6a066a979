"""A room keeps one board current for everyone in this process who opened the same address.

Each update is rendered once. A newcomer gets the whole board as the others have it and then the same updates,
with no `await` in between, so there is no gap and no repeat.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import itemgetter, or_
from time import monotonic

from django.conf import settings
from django.db import Error
from django.db.models import Q
from django.http import Http404
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.base import database
from playground.base.bus import Alert, BytesStored, Presenting, SessionChanged, Signal, Watching
from playground.pages.board.board import SECTIONS, cards_marker, load_board
from playground.pages.board.follower import Follower
from playground.pages.live.viewer import ACCESS_ENDED, Viewer
from playground.pages.support.responses import notice, partial
from playground.runs.models import ChunkBatch, Exchange

logger = logging.getLogger(__name__)

# A signal from another process can be lost.
RECHECK_ACTIVE_S = 2
RECHECK_IDLE_S = 10
# The lanes of a run start and end within moments of each other; one repaint serves them all.
SETTLE_S = 0.02
# Newcomers within this long of a rendering are given that one, so that a crowd costs no more than a few.
FRESH_S = 1


@dataclass(frozen=True)
class _Rendering:
    sections: dict[str, SafeString]
    lanes: dict[str, SafeString]
    active: list[Exchange]


class Room:
    def __init__(self, access: Access, reopen: Callable[[], Access], run_number: int | None) -> None:
        self.access = access
        self._reopen, self._run_number = reopen, run_number
        self._viewers: set[Viewer] = set()
        self._newcomers: set[Viewer] = set()
        self._followers: dict[int, Follower] = {}
        self._shown = _Rendering({}, {}, [])
        self._board_is_stale = True
        self._checked_at = monotonic()
        self._woken = asyncio.Event()
        self._task = asyncio.create_task(self._keep_current())

    @property
    def viewer_count(self) -> int:
        return len(self._viewers) + len(self._newcomers)

    def join(self, viewer: Viewer) -> None:
        self._newcomers.add(viewer)
        # If a signal was lost, the newcomer's page is newer than what this room last rendered.
        self._wake(board_is_stale=monotonic() - self._checked_at > FRESH_S)

    def leave(self, viewer: Viewer) -> None:
        self._viewers.discard(viewer)
        self._newcomers.discard(viewer)
        if not self.viewer_count:
            self._task.cancel()

    def hear(self, signal: Signal) -> None:
        match signal:
            case BytesStored():
                follower = self._followers.get(signal.exchange_id)
                if follower and signal.data is not None:
                    self.broadcast(follower.feed(signal.status, signal.offset, signal.data))
                if follower and (signal.data is None or follower.has_gap):
                    self._wake(board_is_stale=False)
            case SessionChanged():
                self._wake(board_is_stale=True)
            case Alert():
                self.broadcast(notice(signal.message, "error" if signal.is_error else "info"))
            case Watching() | Presenting() if self._shown.sections:
                if (html := self._render_audience()) != self._shown.sections["audience"]:
                    self._shown.sections["audience"] = html
                    self.broadcast(partial("audience", html))

    def broadcast(self, *updates: str) -> None:
        for viewer in self._viewers if any(updates) else ():
            viewer.send(*updates)

    def _wake(self, *, board_is_stale: bool) -> None:
        self._board_is_stale |= board_is_stale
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
                self._board_is_stale = True
                logger.warning("The database failed: %s", error)
            except Exception:
                logger.exception("Could not repaint a session")
            # A board that is slow to render is rendered less often, so that it never takes the whole process.
            await asyncio.sleep(max(SETTLE_S, min(monotonic() - began, RECHECK_ACTIVE_S)))
            with suppress(TimeoutError):
                async with asyncio.timeout(self._until_recheck_s()):
                    await self._woken.wait()

    def _until_recheck_s(self) -> float:
        """Counted from the last check, so that a busy stream cannot put off noticing that access has ended."""
        since_check_s = monotonic() - self._checked_at
        wait_s = (RECHECK_ACTIVE_S if self._followers and settings.REDIS_URL else RECHECK_IDLE_S) - since_check_s
        if self.access.expires_at:
            until_expiry_s = (self.access.expires_at - timezone.now()).total_seconds()
            if until_expiry_s + since_check_s > 0:
                return min(wait_s, until_expiry_s)
        return wait_s

    async def _update(self) -> None:
        newcomers = set(self._newcomers)
        is_due = self._until_recheck_s() <= 0
        # In one process no signal is lost, so a board that is streaming is not rendered just in case.
        may_be_behind = is_due and (settings.REDIS_URL or not self._followers)
        if self._board_is_stale or may_be_behind or not self._shown.sections:
            await self._repaint()
        elif is_due:
            self._checked_at = monotonic()
            await database.work(self._reopen)
        await self._catch_up()
        if newcomers := newcomers & self._newcomers:
            whole = "".join(self._changes(_Rendering({}, {}, []), self._shown))
            for viewer in newcomers:
                viewer.send(whole)
            self._newcomers -= newcomers
            self._viewers |= newcomers

    async def _repaint(self) -> None:
        self._board_is_stale, self._checked_at = False, monotonic()
        rendering = await database.work(self._render)
        if not self.access.can_edit:
            # The board may show a run that began, with a credential in it, after access was checked.
            await database.work(self._reopen)
        self._followers = {e.id: self._followers.get(e.id) or Follower(e) for e in rendering.active}
        # The audience may have changed since the thread rendered it.
        rendering.sections["audience"] = self._render_audience()
        self.broadcast(*self._changes(self._shown, rendering))
        self._shown = rendering

    def _render_audience(self) -> SafeString:
        """This section needs no database, so it is repainted without the board."""
        return SafeString(render_to_string(SECTIONS["audience"], {"access": self.access}).strip())

    def _render(self) -> _Rendering:
        board = load_board(self._reopen(), self._run_number)
        return _Rendering(board.render_sections(), board.render_lanes(), board.active_exchanges)

    async def _catch_up(self) -> None:
        offsets = {exchange_id: follower.offset for exchange_id, follower in self._followers.items()}
        for exchange_id, status, offset, data in await database.work(_read_bytes, offsets) if offsets else ():
            self.broadcast(self._followers[exchange_id].feed(status, offset, data))

    def _changes(self, old: _Rendering, new: _Rendering) -> list[SafeString]:
        updates = [partial(name, html) for name, html in new.sections.items() if old.sections.get(name) != html]
        if list(old.lanes) != list(new.lanes):
            updates.append(partial("lanes", self._with_cards("".join(new.lanes.values())), "innerMorph"))
        else:
            updates += [
                partial(name, self._with_cards(html)) for name, html in new.lanes.items() if old.lanes[name] != html
            ]
        return updates

    def _with_cards(self, html: str) -> SafeString:
        for exchange_id, follower in self._followers.items():
            if (marker := cards_marker(exchange_id)) in html:
                html = html.replace(marker, follower.snapshot())
        return SafeString(html)


def _read_bytes(offsets: dict[int, int]) -> list[tuple[int, int | None, int, bytes]]:
    """What each exchange has stored from its offset on, with its status."""
    wanted = reduce(or_, (Q(exchange_id=exchange_id, offset__gte=offset) for exchange_id, offset in offsets.items()))
    batches = ChunkBatch.objects.filter(wanted).order_by("exchange_id", "offset")
    return [
        (exchange_id, status, offsets[exchange_id], b"".join(row[2] for row in rows))
        for (exchange_id, status), rows in groupby(
            batches.values_list("exchange_id", "exchange__status", "data"), itemgetter(0, 1)
        )
    ]
