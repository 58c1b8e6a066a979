"""Drives a real server in local mode with no browser."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx

from tests.sharing.links import token_in
from tests.support.cluster import watch
from tests.support.waiting import wait_until


class Owner:
    def __init__(self, server):
        self.server = server
        self.http = httpx.Client(base_url=server.url, timeout=60)
        self.http.get("/sessions/")

    def make_sessions(self, base_url, models_by_session):
        """A session for each list of model names, with a lane at `base_url` for each name. Return their ids."""
        code = (
            "from tests.support.sessions import lane_at, make_session\n"
            "from playground.sessions.draft import Lane\n"
            f"at = lane_at({base_url!r}).model_dump(include={{'connection', 'provider'}})\n"
            f"for models in {json.dumps(models_by_session)}:\n"
            "    print(make_session([Lane(model=model, **at) for model in models]).id)"
        )
        return self.server.run_python(code).split()

    def post(self, path, **data):
        headers = {"HX-Request": "true", "X-CSRFToken": self.http.cookies["toolwire_csrf"]}
        return self.http.post(path, data=data, headers=headers)

    def upload(self, data, path="/sessions/import/"):
        """The new session's id, or None if the file is refused."""
        token = {"X-CSRFToken": self.http.cookies["toolwire_csrf"]}
        response = self.http.post(path, files={"file": ("upload.json", data)}, headers=token)
        return response.headers["location"].split("/")[2] if response.is_redirect else None

    def run(self, session_id):
        self.post(f"/s/{session_id}/run/").raise_for_status()

    def socket_url(self, key):
        return f"ws://127.0.0.1:{self.server.port}/s/{key}/live/"

    def watch(self, key, **options):
        return watch(self.server, key, **options)

    def share(self, session_id):
        """The token of a live link."""
        return token_in(self.post(f"/s/{session_id}/share/"))

    def query(self, sql, *values):
        with closing(self.open_database()) as database:
            return database.execute(sql, values).fetchall()

    def open_database(self):
        return sqlite3.connect(self.server.data_dir / "toolwire.sqlite3", timeout=60, isolation_level=None)

    def database_bytes(self):
        """The file and its log."""
        return b"".join(path.read_bytes() for path in self.server.data_dir.glob("toolwire.sqlite3*"))

    def endings(self, count):
        """Wait until this many exchanges have ended, and return how, in order."""
        wait_until(lambda: self.query("SELECT count(*) FROM runs_exchange WHERE ending != ''") == [(count,)], 120)
        return [ending for (ending,) in self.query("SELECT ending FROM runs_exchange ORDER BY id")]

    def stored(self, expression):
        """A JSON-able expression of `exchange` for each exchange, in order. The server may be stopped."""
        code = (
            "import json; from playground.runs.models import Exchange\n"
            f"print(json.dumps([{expression} for exchange in Exchange.objects.order_by('id')]))"
        )
        return json.loads(self.server.run_python(code))

    def memory_mb(self, field="VmRSS"):
        """The server's resident memory; with "VmHWM", its peak. Linux only."""
        status = Path(f"/proc/{self.server.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in status if line.startswith(field)) * 1024 / 1e6
