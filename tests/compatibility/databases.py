"""Puts a released database in place as that release left it, and serves it with this tree."""

import sqlite3
from contextlib import ExitStack, closing, contextmanager

import psycopg

from tests.compatibility.releases import RELEASES
from tests.fixtures.releases.write import PASSWORD, SECRET
from tests.support.accounts import http_client
from tests.support.server import Server

VISITOR = "a visitor"


def read_dump(name):
    database = sqlite3.connect(":memory:")
    database.executescript((RELEASES / f"{name}.sql").read_bytes().decode())
    return database


def new_server(folder, database_url=""):
    variables = {"TOOLWIRE_SECRET_KEY": SECRET, "TOOLWIRE_ALLOW_PRIVATE": "127.0.0.1", "TOOLWIRE_SIMULATOR_PACE": "0"}
    return Server(folder, environment=variables | {"DATABASE_URL": database_url})


@contextmanager
def serving(name, folder, database_url="", provider_url=None):
    """Yield the server and a client for each user. Saved connections lead to `provider_url`, if given."""
    server = new_server(folder, database_url)
    with closing(read_dump(name)) as rows:
        rows.execute("UPDATE connections_connection SET base_url = coalesce(?, base_url)", [provider_url])
        rows.commit()
        users = [user for (user,) in rows.execute("SELECT username FROM auth_user")]
        if database_url:
            _copy_to_postgres(rows, name.partition("-")[0], database_url)
        else:
            server.data_dir.mkdir()
            with closing(sqlite3.connect(server.data_dir / "toolwire.sqlite3")) as file:
                rows.backup(file)
    with ExitStack() as stack:
        stack.callback(server.stop)
        server.start()
        clients = {user: http_client(server, user, PASSWORD) for user in users} | {VISITOR: http_client(server)}
        yield server, {user: stack.enter_context(closing(client)) for user, client in clients.items()}
    assert "Traceback" not in server.log


def _copy_to_postgres(rows, release, url):
    """The tables are those that the release made on PostgreSQL. It stored the same values in both databases."""
    tables = rows.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence'"
    ).fetchall()
    with psycopg.connect(url) as database, database.cursor() as cursor:
        cursor.execute((RELEASES / f"{release}.postgres-schema.sql").read_text())
        cursor.execute("SET TIME ZONE 'UTC'")
        for (table,) in tables:
            found = rows.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{column[0]}"' for column in found.description)
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in found:
                    copy.write_row(row)
        for table, last in rows.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0"):
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
