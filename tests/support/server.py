"""The real `toolwire serve`, in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.support.services import fresh_database
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]
# With the last, every start would compile Django anew.
_NOT_INHERITED = {"DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL", "PYTHONDONTWRITEBYTECODE"}
_EVERY_ROW = """
import zlib
from django.apps import apps
for model in apps.get_models():
    if model.__module__.startswith("playground.") or model.__name__ == "User":
        for row in model.objects.order_by("pk"):
            names = [field.attname for field in model._meta.fields] + list(getattr(model, "stored_values", ()))
            print(model.__name__, {name: getattr(row, name) for name in names})
            if model.__name__ == "Piece":
                print(zlib.decompress(row.data))
"""


class Server:
    def __init__(self, folder, arguments=(), environment=None, port=0, command=(sys.executable, ROOT / "manage.py")):
        self._command = command
        self.data_dir = folder / "data"
        self.port = port
        self._log = folder / "server.log"
        self._arguments = arguments
        inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        self.environment = inherited | {"TOOLWIRE_DATA_DIR": str(self.data_dir)} | (environment or {})

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        """A restart keeps the port, so that open pages can reconnect."""
        command = [*self._command, "serve", "--port", str(self.port), *self._arguments]
        with self._log.open("a") as log:
            start = log.tell()
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

        def printed_port():
            assert self.process.poll() is None, self.log
            return re.search(r"Toolwire is at http://\S+:(\d+)/", self._log.read_bytes()[start:].decode())

        self.port = int(wait_until(printed_port)[1])
        assert httpx.get(f"{self.url}/healthz", timeout=60).status_code == 200
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait(60)

    def run_python(self, code):
        """Run code with Django set up on this server's data, to arrange or read what no page offers."""
        return self.manage("shell", "-v", "0", "-c", code)

    def read_rows(self):
        """Every row that Toolwire stores, as text. Unlike `dumpdata`, it leaves bytes legible."""
        return self.run_python(_EVERY_ROW)

    def manage(self, *arguments):
        command = [*self._command, *arguments]
        result = subprocess.run(command, env=self.environment, cwd=ROOT, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()


@pytest.fixture
def start_server(tmp_path_factory):
    """`start_server(*arguments, **environment)`. A traceback in a server's log fails the test.

    When the suite runs on PostgreSQL and Redis, so do these servers, unless a test sets those variables itself.
    """
    servers, databases = [], ExitStack()

    def start(*arguments, port=0, **environment):
        if "DATABASE_URL" not in environment and (url := os.environ.get("DATABASE_URL")):
            environment["DATABASE_URL"] = databases.enter_context(fresh_database(url))
            environment.setdefault("REDIS_URL", os.environ.get("REDIS_URL", ""))
        servers.append(Server(tmp_path_factory.mktemp("server"), arguments, environment, port))
        return servers[-1].start()

    yield start
    for server in servers:
        server.stop()
    databases.close()
    assert not [server.log for server in servers if "Traceback" in server.log]


@pytest.fixture
def server(start_server):
    return start_server()
