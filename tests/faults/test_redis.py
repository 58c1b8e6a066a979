"""Redis restarts while one process runs a lane and another shows it."""

import threading

from tests.support.accounts import http_client
from tests.support.cluster import create_session_at, read_until, watch
from tests.support.provider import chat_call
from tests.support.sessions import HTMX


def test_viewers_are_told_and_miss_nothing(redis, two_servers, provider):
    runner, other = two_servers
    is_down, is_back = threading.Event(), threading.Event()
    provider.answer(*chat_call("t", '{"a": "before', is_down, " during", is_back, " after", threading.Event()))
    session_id, token = create_session_at(runner, provider, "bob")
    bob = http_client(runner, "bob")
    with watch(other, token) as viewer, watch(runner, session_id, bob) as owner:
        read_until(viewer, 'data-state="idle"')
        bob.post(f"/s/{session_id}/run/", headers=HTMX)
        read_until(viewer, "before")

        redis.stop()
        is_down.set()
        read_until(viewer, "(?s)(?=.*Redis cannot be reached)(?=.* during)")
        read_until(owner, "Redis cannot be reached")

        redis.start()
        read_until(viewer, "Redis is back")
        read_until(owner, "Redis is back")
        is_back.set()
        read_until(viewer, " after")
        bob.post(f"{other.url}/s/{session_id}/runs/1/stop/", headers=HTMX)
        assert "before during after" in read_until(viewer, 'data-state="cancelled"')
