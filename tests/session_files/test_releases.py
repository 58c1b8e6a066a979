"""What each release wrote must open whole in every later one."""

import json
import sqlite3
from contextlib import closing

import jsonschema_rs
import pytest

from playground.session_files.format import json_schema
from tests.fixtures.releases import write
from tests.session_files.files import RELEASES, changed, every_page, export, import_file, leaves, sample
from tests.support.accounts import http_client


def assert_holds_all_of(exported, path):
    """A later release may add fields, but loses and changes none."""
    now, then = dict(leaves(json.loads(exported))), dict(leaves(json.loads(path.read_bytes())))
    assert {pointer: now.get(pointer, "lost") for pointer in then} == then


@pytest.mark.django_db
@pytest.mark.parametrize("path", sorted(RELEASES.glob("*.toolwire.json")), ids=lambda path: path.name)
def test_a_released_file_opens_whole(client, path):
    session = import_file(client, path.read_bytes())
    assert_holds_all_of(export(client, session.id), path)
    assert "Simulated rate limit" in every_page(client, session, session.id)[f"/s/{session.id}/?run=1"]


@pytest.mark.parametrize("path", sorted(RELEASES.glob("*.sql")), ids=lambda path: path.name)
def test_a_released_database_opens_whole(start_server, tmp_path, path):
    with closing(sqlite3.connect(tmp_path / "toolwire.sqlite3")) as database:
        database.executescript(path.read_bytes().decode())
        links = database.execute("SELECT session_id, token FROM sharing_link ORDER BY id").fetchall()
    (session_id, live), (_, snapshot) = links
    server = start_server(
        TOOLWIRE_DATA_DIR=str(tmp_path), TOOLWIRE_SECRET_KEY=write.SECRET, DATABASE_URL="", REDIS_URL=""
    )
    with closing(http_client(server, "admin", write.PASSWORD)) as owner, closing(http_client(server)) as visitor:
        assert_holds_all_of(owner.get(f"/s/{session_id}/export/").content, path.with_suffix(".toolwire.json"))
        assert [visitor.get(f"/s/{token}/").status_code for token in (live, snapshot)] == [200, 200]
    read_key = (
        "from playground.connections.models import Connection as C; print(C.objects.get().read_credentials().key)"
    )
    assert server.run_python(read_key) == write.KEY


def test_the_published_schema_is_current(client):
    assert json.loads(write.SCHEMA.read_text()) == json_schema(), "Write it again: see docs/session-file.md."
    assert client.get("/sessions/schema.json").json() == json_schema()


def test_another_validator_agrees_with_the_published_schema():
    validator = jsonschema_rs.validator_for(json.loads(write.SCHEMA.read_text()))
    assert validator.is_valid(sample())
    assert not validator.is_valid(changed(sample(), {"/inputs/lanes/0/connection": "saved:abc"}))
