"""A database that is locked or full. The user is told, and nothing is reported saved that was not."""

import resource
import sys
import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.browser import expect_lanes, expect_saved
from tests.support.cluster import read_until
from tests.support.owner import Owner
from tests.support.provider import chat_call


def test_an_edit_that_meets_a_locked_database_reads_not_saved_and_is_saved_later(page, server):
    page.goto(server.url)
    owner = Owner(server)
    with closing(owner.open_database()) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        page.get_by_label("Session title").fill("Typed under a lock")
        expect(page.locator("#notices")).to_contain_text("database is locked")
        expect(page.locator("#save-state")).not_to_have_text("Saved")
    expect_saved(page)
    assert owner.query("SELECT title FROM saved_sessions_session") == [("Typed under a lock",)]
    page.errors[:] = [error for error in page.errors if "503" not in error]


def test_a_reply_that_meets_a_locked_database_is_shown_only_as_far_as_it_was_saved(page, server, provider):
    more = threading.Event()
    provider.answer(*chat_call("search_docs", '{"query": "saved', more, " lost", threading.Event()))
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [["m"]])
    page.goto(f"{server.url}/s/{session}/")
    owner.run(session)
    expect(page.locator(".arguments")).to_contain_text("saved")
    with closing(owner.open_database()) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        more.set()
        expect(page.locator("#notices")).to_contain_text("could not be saved")
        assert provider.hung_up.wait(60)
    expect_lanes(page, "failed", 1)
    expect(page.locator(".arguments")).to_have_text('{"query": "saved')
    expect(page.locator(".failure")).to_contain_text("database is locked")


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size, which needs Linux")
def test_a_full_disk_is_reported_and_the_server_recovers(server, provider):
    more = threading.Event()
    provider.answer(*chat_call("search_docs", '{"query": "saved', more, " lost" * 1000, '"}'))
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [["m"]])
    _, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    with owner.watch(session) as viewer:
        owner.run(session)
        read_until(viewer, "saved")
        log_size = (server.data_dir / "toolwire.sqlite3-wal").stat().st_size
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (log_size, unlimited))
        more.set()
        assert " lost" not in read_until(viewer, "could not be saved")
        refused = owner.post(f"/s/{session}/rename/", title="No room")
        assert (refused.status_code, "Nothing was saved" in refused.text) == (503, True)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    owner.run(session)
    assert owner.endings(2) == ["interrupted", "finished"]
