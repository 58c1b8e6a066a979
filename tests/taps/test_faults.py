"""The app gets its reply whatever happens to the recording."""

import re
import resource
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest

from tests.faults.test_crashes import NUMBERED, drip
from tests.support.cluster import read_until, watch
from tests.support.provider import Script, chat_call
from tests.support.waiting import wait_until
from tests.taps.tapped import Tapped, called, chat, words_in

REPLY = b"".join(chat_call("get_weather", "{}"))


@pytest.fixture
def on_sqlite(start_server, provider):
    return Tapped(start_server(DATABASE_URL="", REDIS_URL=""), provider.url)


def test_after_a_kill_the_call_reads_interrupted_and_the_tap_still_works(on_sqlite, provider):
    tapped, server = on_sqlite, on_sqlite.server
    provider.scripts[:] = [Script(drip()), Script([REPLY])]
    # Large, so that the helper process is started.
    body = chat("Long " * 40_000)
    with suppress(httpx.HTTPError), tapped.app.stream("POST", f"{tapped.address}/chat/completions", json=body) as reply:
        chunks = reply.iter_raw()
        wait_until(
            lambda: (
                next(chunks)
                and b"#150;" in tapped.owner.http.get(f"{tapped.path}exchanges/1/download/response/").content
            )
        )
        children = [
            pid
            for file in Path(f"/proc/{server.process.pid}/task").glob("*/children")
            for pid in file.read_text().split()
        ]
        server.kill()
    wait_until(lambda: not any(is_running(pid) for pid in children))
    server.start()
    assert tapped.call(body).content == REPLY
    cut, whole = tapped.exchanges(2)
    assert (cut["ending"], "150" in NUMBERED.findall(cut["response_body"].decode())) == ("interrupted", True)
    assert whole["ending"] == "finished"
    assert [row[:10] for row in tapped.rows()] == ["1: 1 m Use", "1: 1 again"]
    assert len(tapped.rows("?finding=any")) == 1


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size, which needs Linux")
def test_a_full_disk_never_reaches_the_app_and_the_page_shows_the_gap(on_sqlite, provider):
    tapped, server, more = on_sqlite, on_sqlite.server, threading.Event()
    steps = list(chat_call("get_weather", '{"a": "saved', more, " lost" * 1000, '"}'))
    provider.scripts[:] = [Script(steps), Script([REPLY])]
    _, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    with tapped.owner.watch(tapped.session) as viewer:
        with tapped.app.stream("POST", f"{tapped.address}/chat/completions", json=chat("One")) as response:
            read_until(viewer, '<td class="mono">\\s*get_weather')
            log_size = (server.data_dir / "toolwire.sqlite3-wal").stat().st_size
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (log_size, unlimited))
            more.set()
            assert response.read() == b"".join(step for step in steps if step is not more)
        assert tapped.call(chat("Two")).content == REPLY
        read_until(viewer, "but was not recorded")
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        read_until(viewer, r"1 call reached the provider, but is missing here\. The database failed")
    assert tapped.call(chat("Three")).content == REPLY
    assert [each["ending"] for each in tapped.exchanges(2)] == ["interrupted", "finished"]


def test_a_locked_database_does_not_hold_the_app_up(on_sqlite, provider):
    tapped = on_sqlite
    provider.answer(REPLY)
    with closing(tapped.owner.open_database()) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        assert [tapped.call(chat(f"Call {number}")).content for number in range(12)] == [REPLY] * 12
        assert tapped.rows() == []
    tapped.settle()
    missing = re.search(r"(\d+) calls? reached the provider", words_in(tapped.page()))
    assert len(tapped.rows()) + (int(missing[1]) if missing else 0) == 12


def test_two_processes_share_a_tap_its_conversations_and_its_closing(shared, start_server, provider):
    first, second = start_server(**shared), start_server(**shared)
    tapped = Tapped(first, provider.url)
    at_first, at_second = tapped.address, tapped.address.replace(first.url, second.url)
    provider.answer(REPLY)
    with watch(first, tapped.session) as viewer:
        tapped.call(chat("Hi"))
        tapped.address = at_second
        tapped.call(chat("Hi", *called('{"changed": 1}')))
        read_until(viewer, "App’s fault")
    assert [row[:4] for row in tapped.rows()] == ["1: 1", "1: 2"]
    tapped.owner.post(f"{tapped.path}taps/1/close/")
    assert tapped.app.get(at_first).status_code == 404
    wait_until(lambda: tapped.app.get(at_second).status_code == 404)
