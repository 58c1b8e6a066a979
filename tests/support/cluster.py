"""Two server processes that share a database, a Redis and a secret, and a websocket client for them."""

import re
from contextlib import contextmanager, suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.accounts import create_users

SECRET = "a-secret-that-only-these-tests-use-0123456789abcdefghijklmnopqrstuvwxyz"


@pytest.fixture
def shared(database_url, redis):
    """The environment that servers of one installation have in common."""
    return {"DATABASE_URL": database_url, "REDIS_URL": redis.url, "TOOLWIRE_SECRET_KEY": SECRET}


@pytest.fixture
def two_servers(shared, start_team_server):
    """In team mode, with the admin `ada` and the member `bob`."""
    servers = start_team_server(**shared), start_team_server(**shared)
    create_users(servers[0], "ada", "bob")
    return servers


def create_session_at(server, provider, owner, key=""):
    """A session with one lane on the scripted provider, and a live link to it. Return the id and the token."""
    return server.run_python(
        "from django.contrib.auth.models import User\n"
        "from playground.sharing.models import Link\n"
        "from tests.support.sessions import lane_at, make_session\n"
        f"owner = User.objects.filter(username={owner!r}).first()\n"
        f"session = make_session([lane_at({provider.url!r}, {key!r}, owner)], owner)\n"
        "print(session.id, Link.objects.create(session=session).token)"
    ).split()


@contextmanager
def watch(server, key, client=None, **options):
    """The session's websocket, with the cookies of an httpx client if one is given."""
    headers = {"Cookie": "; ".join(map("=".join, client.cookies.items()))} if client else {}
    address = f"ws://127.0.0.1:{server.port}/s/{key}/live/"
    with connect(address, additional_headers=headers, proxy=None, open_timeout=60, max_size=None, **options) as socket:
        yield socket


def read_until(socket, pattern):
    """Return all that arrives up to the message that completes the pattern."""
    seen = ""
    while not re.search(pattern, seen):
        seen += socket.recv(timeout=60)
    return seen


def read_to_close(socket):
    """Return the close code, and all that arrived before it."""
    seen = ""
    with suppress(ConnectionClosed):
        while True:
            seen += socket.recv(timeout=60)
    return socket.close_code, seen
