"""The rooms of this process."""

import asyncio
from functools import partial
from time import monotonic

from playground.access.sessions import Access, Visitor, open_session
from playground.base.bus import EVERY_SESSION, Signal, Watching, bus
from playground.base.ids import new_id
from playground.pages.live.room import Room, Subject
from playground.pages.live.viewer import Viewer
from playground.sharing.audience import REPEAT_COUNT_S

# However many come and go, the owner's count changes no more often than this.
COUNT_EVERY_S = 0.5

_Address = tuple[str, Subject]


class Rooms:
    def __init__(self) -> None:
        self._by_session: dict[str, dict[_Address, Room]] = {}
        self._counters: dict[str, asyncio.Task[None]] = {}
        self._process = new_id()
        bus.listen(self._hear)

    def join(self, viewer: Viewer, visitor: Visitor, access: Access, subject: Subject) -> Room:
        session_id = access.session.id
        rooms, address = self._by_session.setdefault(session_id, {}), (access.key, subject)
        if address not in rooms:
            rooms[address] = Room(access, partial(open_session, visitor, access.key), subject)
        rooms[address].join(viewer)
        if not access.can_edit and not access.is_snapshot and session_id not in self._counters:
            self._counters[session_id] = asyncio.create_task(self._report_watchers(session_id))
        return rooms[address]

    def leave(self, viewer: Viewer, room: Room) -> None:
        room.leave(viewer)
        session_id = room.access.session.id
        occupied = {address: each for address, each in self._by_session.pop(session_id).items() if each.viewer_count}
        if occupied:
            self._by_session[session_id] = occupied

    def _hear(self, signal: Signal) -> None:
        for session_id in self._by_session if signal.session_id == EVERY_SESSION else [signal.session_id]:
            for room in self._by_session.get(session_id, {}).values():
                room.hear(signal)

    async def _report_watchers(self, session_id: str) -> None:
        said, said_at = 0, monotonic()
        try:
            while count := self._count_watchers(session_id):
                if count != said or monotonic() - said_at > REPEAT_COUNT_S:
                    bus.publish(Watching(session_id, self._process, count))
                    said, said_at = count, monotonic()
                await asyncio.sleep(COUNT_EVERY_S)
        finally:
            del self._counters[session_id]
            bus.publish(Watching(session_id, self._process, 0))

    def _count_watchers(self, session_id: str) -> int:
        rooms = self._by_session.get(session_id, {}).values()
        return sum(room.viewer_count for room in rooms if not room.access.can_edit)


rooms = Rooms()
