"""A room keeps one board current for everyone in this process who opened the same address.

Each update is rendered once. A newcomer gets the whole board as the others have it and then the same updates,
with no `await` in between, so there is no gap and no repeat.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from django.db import Error
from django.http import Http404
from django.utils.safestring import SafeString

from playground.live.board import cards_marker, load_board
from playground.live.follower import Follower
from playground.live.viewer import ACCESS_ENDED, Viewer
from playground.runs import database
from playground.runs.bus import Alert, BytesStored, SessionChanged, Signal
from playground.runs.models import ChunkBatch, Exchange
from playground.sessions.access import Access
from playground.web.responses import notice, partial

logger = logging.getLogger(__name__)

# A signal from another process can be lost, and a link can expire without one.
RECHECK_ACTIVE_S = 2
RECHECK_IDLE_S = 10
# The lanes of a run start and end within moments of each other; one repaint serves them all.
SETTLE_S = 0.02


@dataclass(frozen=True)
class _Rendering:
    sections: dict[str, SafeString]
    lanes: dict[str, SafeString]
    active: list[Exchange]


class Room:
    def __init__(self, session_id: str, reopen: Callable[[], Access], run_number: int | None) -> None:
        self.session_id = session_id
        self._reopen, self._run_number = reopen, run_number
        self._viewers: set[Viewer] = set()
        self._newcomers: set[Viewer] = set()
        self._followers: dict[int, Follower] = {}
        self._shown = _Rendering({}, {}, [])
        self._board_is_stale = True
        self._woken = asyncio.Event()
        self._task = asyncio.create_task(self._keep_current())

    @property
    def viewer_count(self) -> int:
        return len(self._viewers) + len(self._newcomers)

    def join(self, viewer: Viewer) -> None:
        self._newcomers.add(viewer)
        # The newcomer's page may be newer than what this room last rendered.
        self._wake(board_is_stale=True)

    def leave(self, viewer: Viewer) -> None:
        self._viewers.discard(viewer)
        self._newcomers.discard(viewer)
        if not self.viewer_count:
            self._task.cancel()

    def hear(self, signal: Signal) -> None:
        match signal:
            case BytesStored():
                follower = self._followers.get(signal.exchange_id)
                if follower and signal.data is not None and signal.offset <= follower.offset:
                    self.broadcast(follower.feed(signal.status, signal.offset, signal.data))
                else:
                    self._wake(board_is_stale=False)
            case SessionChanged():
                self._wake(board_is_stale=True)
            case Alert():
                self.broadcast(notice(signal.message, "error"))

    def broadcast(self, html: str) -> None:
        for viewer in self._viewers if html else ():
            viewer.send(html)

    def _wake(self, *, board_is_stale: bool) -> None:
        self._board_is_stale |= board_is_stale
        self._woken.set()

    async def _keep_current(self) -> None:
        while True:
            self._woken.clear()
            try:
                await self._update()
            except Http404:
                for viewer in self._viewers | self._newcomers:
                    viewer.dismiss(ACCESS_ENDED)
            except Error as error:
                logger.warning("The database failed: %s", error)
            except Exception:
                logger.exception("Could not repaint a session")
            await asyncio.sleep(SETTLE_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(RECHECK_ACTIVE_S if self._followers else RECHECK_IDLE_S):
                    await self._woken.wait()
                continue
            self._board_is_stale = True

    async def _update(self) -> None:
        if not self._board_is_stale:
            await self._catch_up(self._followers)
            return
        self._board_is_stale, newcomers = False, set(self._newcomers)
        rendering = await database.read(self._render)
        followers = {e.id: self._followers.get(e.id) or Follower(e) for e in rendering.active}
        await self._catch_up(followers)
        self._followers = followers
        self.broadcast(self._changes(self._shown, rendering))
        self._shown = rendering
        if newcomers := newcomers & self._newcomers:
            whole = self._changes(_Rendering({}, {}, []), rendering)
            for viewer in newcomers:
                viewer.send(whole)
            self._newcomers -= newcomers
            self._viewers |= newcomers

    def _render(self) -> _Rendering:
        board = load_board(self._reopen(), self._run_number)
        return _Rendering(board.render_sections(), board.render_lanes(), board.active_exchanges)

    async def _catch_up(self, followers: dict[int, Follower]) -> None:
        offsets = {exchange_id: follower.offset for exchange_id, follower in followers.items()}
        for exchange_id, status, offset, data in await database.read(_read_bytes, offsets) if offsets else ():
            updates = followers[exchange_id].feed(status, offset, data)
            if exchange_id in self._followers:
                self.broadcast(updates)

    def _changes(self, old: _Rendering, new: _Rendering) -> str:
        updates = [partial(name, html) for name, html in new.sections.items() if old.sections.get(name) != html]
        if list(old.lanes) != list(new.lanes):
            updates.append(partial("lanes", self._with_cards("".join(new.lanes.values())), "innerMorph"))
        else:
            updates += [
                partial(name, self._with_cards(html)) for name, html in new.lanes.items() if old.lanes[name] != html
            ]
        return "".join(updates)

    def _with_cards(self, html: str) -> SafeString:
        for exchange_id, follower in self._followers.items():
            if (marker := cards_marker(exchange_id)) in html:
                html = html.replace(marker, follower.snapshot())
        return SafeString(html)


def _read_bytes(offsets: dict[int, int]) -> list[tuple[int, int | None, int, bytes]]:
    """What each exchange has stored from its offset on, with its status."""
    found = []
    for exchange_id, offset in offsets.items():
        batches = ChunkBatch.objects.filter(exchange_id=exchange_id, offset__gte=offset).order_by("offset")
        if rows := list(batches.values_list("exchange__status", "data")):
            found.append((exchange_id, rows[0][0], offset, b"".join(data for _, data in rows)))
    return found
