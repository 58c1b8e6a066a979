"""A room knows nothing of the board: here it keeps a session's title current."""

import asyncio
from dataclasses import dataclass, field

from django.contrib.auth.models import AnonymousUser

from playground.access.sessions import open_session
from playground.base import database
from playground.base.bus import Presenting, SessionChanged, bus
from playground.pages.live.rooms import rooms
from playground.pages.live.viewer import ACCESS_ENDED, Viewer
from playground.sessions.models import Session
from tests.support.sessions import make_session


class TitleRenderer:
    is_streaming = False

    def __init__(self, room, prefix):
        self.room, self.prefix, self.title, self.is_closed = room, prefix, None, False

    async def repaint(self, access):
        if access.session.title != self.title:
            self.title = access.session.title
            self.room.broadcast(f"{self.prefix} is now {self.title}")

    async def catch_up(self):
        pass

    def hear(self, signal):
        if isinstance(signal, Presenting):
            self.room.broadcast(f"{self.prefix} heard {signal.position}")

    def whole(self):
        return [f"{self.prefix} is {self.title}"]

    def close(self):
        self.is_closed = True


@dataclass(frozen=True)
class Title:
    prefix: str
    made: list = field(compare=False)

    def make_renderer(self, room):
        self.made.append(TitleRenderer(room, self.prefix))
        return self.made[-1]


def next_messages(viewers):
    return asyncio.wait_for(asyncio.gather(*(viewer.next_message() for viewer in viewers)), 60)


def test_a_room_works_with_any_renderer(engine):
    session = make_session()
    access = open_session(AnonymousUser(), session.id)
    row, renderers = Session.objects.filter(id=session.id), []

    async def watch():
        viewers = [Viewer() for _ in range(3)]
        joined = [
            rooms.join(viewer, AnonymousUser(), access, Title(prefix, renderers))
            for viewer, prefix in zip(viewers, "AAB", strict=True)
        ]
        assert await next_messages(viewers) == ["A is Test", "A is Test", "B is Test"]
        assert len(renderers) == 2

        await database.work(lambda: row.update(title="New"))
        bus.publish(SessionChanged(session.id))
        assert await next_messages(viewers) == ["A is now New", "A is now New", "B is now New"]
        bus.publish(Presenting(session.id, "this"))
        assert await next_messages(viewers) == ["A heard this", "A heard this", "B heard this"]

        await database.work(row.delete)
        bus.publish(SessionChanged(session.id))
        assert await next_messages(viewers) == [None] * 3
        assert {viewer.close_code for viewer in viewers} == {ACCESS_ENDED}

        closed = []
        for viewer, room in zip(viewers, joined, strict=True):
            rooms.leave(viewer, room)
            closed.append([renderer.is_closed for renderer in renderers])
        assert closed == [[False, False], [True, False], [True, True]]

    engine.wait_for(watch())
