"""The lock on the data folder, between real processes."""

import json
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from playground.commands.data_folder import running_servers
from tests.compatibility.using import export, post, wait_for_exchanges
from tests.support.accounts import http_client
from tests.support.cluster import create_session_at
from tests.support.provider import chat_call
from tests.support.server import ROOT, Server
from tests.support.waiting import wait_until

TOOLWIRE = (sys.executable, ROOT / "manage.py")


@pytest.fixture
def server(start_server):
    return start_server(DATABASE_URL="")


def refusal(server, *arguments, **variables):
    command, environment = [*TOOLWIRE, *arguments], server.environment | variables
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode == 2, result.stderr
    [line] = result.stderr.splitlines()
    return line


def addresses(server):
    return sorted(each.address for each in running_servers(server.data_dir))


def applied_migrations(server):
    with closing(sqlite3.connect(server.data_dir / "toolwire.sqlite3")) as database:
        return database.execute("SELECT app, name FROM django_migrations").fetchall()


def test_a_second_server_names_the_first_and_leaves_its_run_alone(server, provider):
    goes_on = threading.Event()
    provider.answer(*chat_call("get_weather", '{"city":', goes_on, '"Paris"}'))
    key, _ = create_session_at(server, provider, None)
    with closing(http_client(server)) as client:
        post(client, f"/s/{key}/run/")
        wait_until(lambda: json.loads(export(client, key))["runs"][0]["exchanges"][0]["chunks"])
        for port in (0, server.port):
            line = refusal(server, "serve", "--port", str(port))
            assert f"already running at {server.url}/ on the data folder {server.data_dir}." in line
        goes_on.set()
        [exchange] = wait_for_exchanges(client, key, 1)
    assert exchange["reply"]["parts"][0]["arguments"] == {"city": "Paris"}


@pytest.mark.parametrize("end", [Server.stop, Server.kill])
def test_the_lock_ends_with_the_process(server, end):
    assert addresses(server) == [server.url]
    end(server)
    server.port = 0
    server.start()
    assert addresses(server) == [server.url]
    end(server)
    assert addresses(server) == []
    assert {path.name for path in (server.data_dir / "servers").iterdir()} <= {"turn.lock"}


def test_looking_at_an_unused_folder_writes_nothing(tmp_path):
    assert running_servers(tmp_path) == []
    assert list(tmp_path.iterdir()) == []


def test_of_servers_that_start_together_one_serves(tmp_path):
    command, environment = [*TOOLWIRE, "serve", "--port", "0"], Server(tmp_path).environment
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    processes = [subprocess.Popen(command, env=environment, **output) for _ in range(3)]
    try:
        lines = [process.stdout.readline() for process in processes]
    finally:
        for process in processes:
            process.kill()
            process.communicate()
    assert sorted("already running" in line for line in lines) == [False, True, True], lines
    assert len({re.search(r"http://\S+", line)[0] for line in lines}) == 1


def test_other_commands_work_beside_a_server(server):
    server.manage("migrate")
    server.manage("createsuperuser", "--no-input", "--username", "ada", "--email", "ada@example.com")
    assert '"ada"' in server.manage("dumpdata", "auth.user")


def test_nothing_migrates_under_a_server(server):
    before = applied_migrations(server)
    assert f"the server at {server.url}/ is using it" in refusal(server, "migrate", "sessions", "zero")
    assert applied_migrations(server) == before

    # As if a later version had been installed.
    with closing(sqlite3.connect(server.data_dir / "toolwire.sqlite3")) as database:
        database.executescript("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
    for command in (["serve", "--port", "0"], ["migrate"], ["createsuperuser", "--no-input"]):
        assert server.url in refusal(server, *command)
    assert len(applied_migrations(server)) == len(before) - 1

    server.stop()
    server.manage("migrate")
    assert len(applied_migrations(server)) == len(before)


def test_servers_on_postgresql_and_redis_share_a_folder_only_with_their_like(shared, start_server):
    first = start_server("--workers", "2", **shared)
    second = start_server(**shared, TOOLWIRE_DATA_DIR=str(first.data_dir))
    assert addresses(first) == sorted([first.url, second.url])
    first.stop()
    assert second.url in refusal(first, "serve", "--port", "0", REDIS_URL="")
    second.stop()

    alone = start_server(**shared | {"REDIS_URL": ""}, TOOLWIRE_DATA_DIR=str(first.data_dir))
    assert alone.url in refusal(first, "serve", "--port", "0")
