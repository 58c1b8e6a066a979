"""The rooms of this process."""

from functools import partial

from playground.live.room import Room
from playground.live.viewer import Viewer
from playground.runs.bus import Signal, bus
from playground.sessions.access import Access, Visitor, open_session

_Address = tuple[str, int | None]


class Rooms:
    def __init__(self) -> None:
        self._by_session: dict[str, dict[_Address, Room]] = {}
        bus.listen(self._hear)

    def join(self, viewer: Viewer, visitor: Visitor, access: Access, run_number: int | None) -> Room:
        rooms, address = self._by_session.setdefault(access.session.id, {}), (access.key, run_number)
        if address not in rooms:
            rooms[address] = Room(access.session.id, partial(open_session, visitor, access.key), run_number)
        rooms[address].join(viewer)
        return rooms[address]

    def leave(self, viewer: Viewer, room: Room) -> None:
        room.leave(viewer)
        occupied = {
            address: each for address, each in self._by_session.pop(room.session_id).items() if each.viewer_count
        }
        if occupied:
            self._by_session[room.session_id] = occupied

    def _hear(self, signal: Signal) -> None:
        for room in self._by_session.get(signal.session_id, {}).values():
            room.hear(signal)


rooms = Rooms()
