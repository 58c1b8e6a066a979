"""The steps of docs/deployment.md that move data, run as they are printed there."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.accounts import create_users, http_client
from tests.support.cluster import create_session_at, read_until, watch
from tests.support.provider import chat_call
from tests.support.server import ROOT
from tests.support.services import find_program, fresh_database
from tests.support.sessions import HTMX

KEY = "sk-must-survive-the-move"


def follow_steps(heading, server, folder, **environment):
    guide = (ROOT / "docs/deployment.md").read_text()
    steps = re.search(rf"(?s)# {heading}\n.*?```sh\n(.*?)```", guide)[1]
    path = os.pathsep.join([str(Path(sys.executable).parent), environment.pop("PATH", ""), os.environ["PATH"]])
    environment = server.environment | {"PATH": path} | environment
    done = subprocess.run(["sh", "-ec", steps], env=environment, cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()


def run_once(server, session_id):
    ada = http_client(server, "ada")
    assert ada.post(f"/s/{session_id}/run/", headers=HTMX).is_success
    with watch(server, session_id, ada) as socket:
        read_until(socket, 'data-state="done"')


@pytest.fixture
def fill(provider):
    """Leave a stopped server with an account, a key, a link, and a reply that is not clean text."""

    def fill_server(server):
        provider.answer(
            b": \x00\xff\r\n\n", *chat_call("get_weather", '{"z":"Z\u00fcrich\\u0000\u2028",', '"a":1e400}')
        )
        create_users(server, "ada")
        session_id, _ = create_session_at(server, provider, "ada", KEY)
        run_once(server, session_id)
        server.stop()
        rows = server.read_rows()
        assert r"\x00\xff" in rows
        return session_id, rows

    return fill_server


def assert_whole(server, provider, session_id, rows):
    assert server.read_rows() == rows
    # New rows need the sequences to have moved on, and the key needs the secret.
    run_once(server.start(), session_id)
    server.stop()
    assert [request.headers["authorization"] for request in provider.received] == [f"Bearer {KEY}"] * 2


def test_moving_from_sqlite_to_postgresql(database_url, start_team_server, provider, fill, tmp_path):
    server = start_team_server(DATABASE_URL="")
    session_id, rows = fill(server)
    follow_steps("Move from SQLite to PostgreSQL", server, tmp_path, NEW_DATABASE=database_url)
    server.environment["DATABASE_URL"] = database_url
    assert_whole(server, provider, session_id, rows)


def test_a_backup_of_sqlite_restores(start_team_server, provider, fill, tmp_path):
    server = start_team_server(DATABASE_URL="")
    session_id, rows = fill(server)
    follow_steps("Back up SQLite", server, tmp_path)
    server.environment["TOOLWIRE_DATA_DIR"] = str(tmp_path / "backup")
    assert_whole(server, provider, session_id, rows)


def test_a_backup_of_postgresql_restores(postgres, database_url, start_team_server, provider, fill, tmp_path):
    server = start_team_server(DATABASE_URL=database_url)
    session_id, rows = fill(server)
    follow_steps("Back up PostgreSQL", server, tmp_path, PATH=str(Path(find_program("pg_dump")).parent))
    with fresh_database(postgres.url) as restored:
        subprocess.run(
            [find_program("pg_restore"), "--dbname", restored, tmp_path / "backup/toolwire.dump"], check=True
        )
        server.environment |= {"DATABASE_URL": restored, "TOOLWIRE_DATA_DIR": str(tmp_path / "backup")}
        assert_whole(server, provider, session_id, rows)
