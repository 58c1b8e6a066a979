"""Deleting gives the space back and leaves no trace, on a full disk and after a crash too."""

import os
import resource
import shutil
import subprocess
import sys
import zlib
from contextlib import suppress
from datetime import timedelta

import pytest
from django.utils import timezone

from playground.engine import deleting
from playground.engine.deleting import ABANDONED_AFTER, delete_abandoned
from playground.runs.models import Exchange
from playground.session_files.packing import pack
from playground.session_files.restoring import freeze
from playground.sessions.models import Session
from playground.sharing.models import Link
from playground.storage.models import Piece
from playground.storage.pieces import SessionGone
from tests.session_files.files import import_file, sample
from tests.support.agent import agent_draft, as_file
from tests.support.owner import Owner
from tests.support.server import Server

PROMPT = "a-prompt-that-must-be-gone"


@pytest.fixture
def serve():
    """A server on an SQLite file in the folder, whatever database the suite runs on."""
    servers = []

    def start(folder):
        servers.append(Server(folder).start())
        return Owner(servers[-1])

    yield start
    for server in servers:
        server.stop()
        assert "Traceback" not in server.log


@pytest.fixture
def small_disk(tmp_path):
    command = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", tmp_path / "data"]
    (tmp_path / "data").mkdir()
    if not shutil.which("mount") or subprocess.run(command, capture_output=True, check=False).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield tmp_path
    subprocess.run(["umount", tmp_path / "data"], check=True)


def run_long_session(owner):
    """Return its id, with what must not outlive it: the prompt, and the start of each compressed piece."""
    draft = agent_draft(100)
    draft.system += PROMPT
    session = owner.upload(as_file(draft))
    owner.run(session)
    owner.endings(8)
    owner.post(f"/s/{session}/links/", kind="snapshot").raise_for_status()
    pieces = [data for (data,) in owner.query("SELECT data FROM storage_piece")]
    traces = [PROMPT.encode(), *(data[:40] for data in pieces if PROMPT.encode() in zlib.decompress(data))]
    assert len(traces) > 8
    assert sum(trace in owner.database_bytes() for trace in traces) > 8
    return session, traces


def assert_deletes_without_trace(owner, session, traces):
    before = len(owner.database_bytes())
    owner.post(f"/s/{session}/delete/").raise_for_status()
    left = owner.database_bytes()
    assert [trace for trace in traces if trace in left] == []
    assert len(left) < 600_000 < before / 5
    assert owner.query("SELECT count(*) FROM saved_sessions_session") == [(0,)]
    assert owner.query("PRAGMA integrity_check") == [("ok",)]


def test_the_space_comes_back_and_the_prompt_is_gone(serve, tmp_path):
    owner = serve(tmp_path)
    assert_deletes_without_trace(owner, *run_long_session(owner))


def test_a_full_disk_still_deletes(small_disk, serve):
    owner = serve(small_disk)
    session, traces = run_long_session(owner)
    # An empty log is the worst case: it has no room of its own to write over.
    owner.query("PRAGMA wal_checkpoint(TRUNCATE)")
    with suppress(OSError), (owner.server.data_dir / "filler").open("wb", buffering=0) as filler:
        while filler.write(os.urandom(65_536)):
            pass
    assert owner.post(f"/s/{session}/rename/", title="No room").status_code == 503
    assert_deletes_without_trace(owner, session, traces)
    assert (owner.server.data_dir / "reserve").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size, which needs Linux")
def test_files_that_cannot_grow_still_delete(serve, tmp_path):
    owner = serve(tmp_path)
    session, traces = run_long_session(owner)
    [(size,)] = owner.query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    _, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(owner.server.process.pid, resource.RLIMIT_FSIZE, (size, unlimited))
    assert_deletes_without_trace(owner, session, traces)


@pytest.mark.django_db
def test_a_half_made_or_half_deleted_session_is_hidden_and_then_cleared(client):
    kept, abandoned, under_way = (import_file(client, sample()) for _ in range(3))
    long_ago = timezone.now() - ABANDONED_AFTER - timedelta(seconds=1)
    Session.objects.filter(id=abandoned.id).update(hidden_at=long_ago)
    Session.objects.filter(id=under_way.id).update(hidden_at=timezone.now())
    assert list(client.get("/sessions/").context["page"]) == [kept]
    assert client.get(f"/s/{under_way.id}/").status_code == 404
    pieces = Piece.objects.count()
    delete_abandoned()
    assert set(Exchange.objects.values_list("run__session", flat=True)) == {kept.id, under_way.id}
    assert set(Session.objects.all()) == {kept, under_way}
    assert Piece.objects.count() == pieces > 0


@pytest.mark.django_db(transaction=True)
def test_a_snapshot_that_is_made_during_a_delete_goes_too(client, monkeypatch):
    session = import_file(client, sample())
    file, hide = pack(session), deleting._hide

    def hide_then_freeze(session_id):
        family = hide(session_id)
        freeze(file, Link(session=session))
        return family

    monkeypatch.setattr(deleting, "_hide", hide_then_freeze)
    deleting.delete_session(session.id)
    assert (Session.objects.count(), Piece.objects.count()) == (0, 0)
    monkeypatch.undo()
    with pytest.raises(SessionGone):
        freeze(file, Link(session=session))


@pytest.mark.django_db
def test_the_pieces_of_a_session_that_went_some_other_way_are_cleared(client):
    import_file(client, sample()).delete()
    assert Piece.objects.exists()
    delete_abandoned()
    assert not Piece.objects.exists()
