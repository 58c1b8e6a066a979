"""Private PostgreSQL and Redis servers, on loopback, in temporary folders.

A test that needs one is skipped if the program is not installed, or fails if REQUIRE_SERVICES is set.
`python -m tests.support.services COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to a fresh pair.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
import pytest
from redis import Redis, RedisError

from tests.support.waiting import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def find_program(name):
    # Debian keeps PostgreSQL's server programs off the PATH.
    found = [*Path("/usr/lib/postgresql").glob(f"*/bin/{name}")]
    if program := max(found, key=lambda path: float(path.parts[-3]), default=None) or shutil.which(name):
        return str(program)
    reason = f"{name} is not installed, so the tests on real PostgreSQL and Redis servers did not run"
    return (pytest.fail if os.environ.get("REQUIRE_SERVICES") else pytest.skip)(reason)


class _Service:
    """It can be stopped and started again, on the same port."""

    stop_signal = signal.SIGTERM
    user = None

    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None

    def start(self):
        log = self.folder / "log"
        with log.open("a") as file:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=file, stderr=file, user=self.user)

        def is_up():
            assert self.process.poll() is None, log.read_text()
            return self.answers()

        wait_until(is_up)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)

    @classmethod
    @contextmanager
    def running(cls):
        with tempfile.TemporaryDirectory(prefix="toolwire-service-") as folder:
            service = cls(Path(folder))
            try:
                service.start()
                yield service
            finally:
                service.stop()


class RedisServer(_Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [find_program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        try:
            with Redis.from_url(self.url) as client:
                return client.ping()
        except RedisError:
            return False


class PostgresServer(_Service):
    stop_signal = signal.SIGINT

    def __init__(self, folder):
        super().__init__(folder)
        command = [find_program("initdb"), "data", "--username=toolwire", "--auth=trust", "--no-sync", "--no-locale"]
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            self.user = "nobody"
            shutil.chown(folder, self.user)
        subprocess.run([*command, "--encoding=UTF8"], cwd=folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    @property
    def url(self):
        return f"postgres://toolwire@127.0.0.1:{self.port}/postgres"

    def command(self):
        return [find_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def fresh_database(server_url):
    """An empty database on the server, as a URL."""
    name = f"test_{uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def postgres():
    with PostgresServer.running() as server:
        yield server


@pytest.fixture
def database_url(postgres):
    """Ask for this and `redis` before `start_server`, so that they outlive its servers."""
    with fresh_database(postgres.url) as url:
        yield url


@pytest.fixture
def redis():
    with RedisServer.running() as server:
        yield server


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with PostgresServer.running() as database, RedisServer.running() as layer:
        urls = {"DATABASE_URL": database.url, "REDIS_URL": layer.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
