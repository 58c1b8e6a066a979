"""Rooms and their audience, on the engine's loop, with outboxes in place of sockets."""

import asyncio
import time
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from playground.access.sessions import open_session
from playground.base.bus import Watching, bus
from playground.pages.board import renderer
from playground.pages.board.renderer import BoardSubject
from playground.pages.live import room as room_module
from playground.pages.live.rooms import rooms
from playground.pages.live.viewer import ACCESS_ENDED, Viewer
from playground.sharing import audience as audience_module
from playground.sharing.audience import audience
from tests.sharing.links import new_link, revoke, share
from tests.support.sessions import make_session
from tests.support.waiting import wait_until


@pytest.fixture
def join(engine, monkeypatch):
    """Rooms never look for changes by themselves here, so whatever a viewer gets was caused by the test."""
    monkeypatch.setattr(room_module, "RECHECK_IDLE_S", 3600)
    monkeypatch.setattr(room_module, "FRESH_S", 3600)
    joined = []

    async def enter(access):
        viewer = Viewer()
        joined.append((viewer, rooms.join(viewer, AnonymousUser(), access, BoardSubject())))
        await viewer.next_message()
        return viewer

    async def leave():
        for viewer, room in joined:
            rooms.leave(viewer, room)

    yield lambda key: engine.wait_for(enter(open_session(AnonymousUser(), key)))
    engine.wait_for(leave())


def receive(engine, viewer, text):
    async def until_text():
        async with asyncio.timeout(60):
            while text not in await viewer.next_message():
                pass

    engine.wait_for(until_text())


def test_a_crowd_costs_one_rendering_and_is_counted_with_other_processes(client, engine, join, monkeypatch):
    session = make_session()
    token, owner = share(client, session), join(session.id)
    loads, load_board = [], renderer.load_board
    monkeypatch.setattr(renderer, "load_board", lambda *arguments: loads.append(1) or load_board(*arguments))
    for _ in range(20):
        join(token)
    receive(engine, owner, "20 watching")
    bus.publish(Watching(session.id, "another process", 5))
    receive(engine, owner, "25 watching")
    assert len(loads) == 1


def test_the_count_of_a_process_that_fell_silent_is_dropped(monkeypatch):
    heard = audience_module.Audience()
    heard.hear(Watching("session", "process", 3))
    assert heard.count("session") == 3
    monkeypatch.setattr(audience_module, "monotonic", lambda: time.monotonic() + audience_module.COUNT_STALE_S)
    assert heard.count("session") == 0


@pytest.mark.parametrize("kind", ["live", "snapshot"])
def test_revoking_closes_the_sockets_of_that_link_only(client, join, kind):
    session = make_session()
    token = new_link(client, session, kind=kind)
    revoked, kept = join(token), join(new_link(client, session))
    revoke(client, session, token)
    assert (wait_until(lambda: revoked.close_code), kept.close_code) == (ACCESS_ENDED, None)


def test_deleting_a_session_closes_the_sockets_of_its_snapshots(client, join):
    session = make_session()
    viewer = join(new_link(client, session, kind="snapshot"))
    client.post(f"/s/{session.id}/delete/")
    assert wait_until(lambda: viewer.close_code) == ACCESS_ENDED


def test_a_socket_closes_when_its_link_expires(client, join):
    session = make_session()
    token = share(client, session)
    session.links.update(expires_at=timezone.now() + timedelta(seconds=2))
    viewer = join(token)
    assert wait_until(lambda: viewer.close_code) == ACCESS_ENDED


def test_viewers_get_only_the_panels_that_they_may_open(client, engine, join):
    session = make_session()
    viewer = join(share(client, session))

    def present(**query):
        client.post(f"/s/{session.id}/present/", {"position": urlencode(query)})

    present(run="2", dock="exchanges/7/frames/?frame=3", sheet="tools-import/", other="x")
    receive(engine, viewer, 'data-presenter="run=2&amp;dock=exchanges%2F7%2Fframes%2F%3Fframe%3D3"')
    present(dock="portability/", sheet="runs/2/compare/", enlarged="yes", round="3")
    receive(engine, viewer, '"round=3&amp;dock=portability%2F&amp;sheet=runs%2F2%2Fcompare%2F&amp;enlarged=1"')
    present(dock=f"exchanges/7/?from={session.id}", sheet="../../connections/", enlarged="1", round="x")
    receive(engine, viewer, 'data-presenter=""')
    client.post(f"/s/{session.id}/present/")
    wait_until(lambda: audience.position(session.id) is None)
