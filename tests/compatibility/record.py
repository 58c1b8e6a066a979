"""Records what this tree offers, stores and serves, for every later release to be tested against.

Run `python -m tests.compatibility.record` before a release, after `python -m tests.fixtures.releases.write`.
It needs PostgreSQL's programs, and replaces no file.
"""

import json
import os
import re
import sqlite3
import subprocess
import tempfile
import threading
from contextlib import closing
from hashlib import sha256
from importlib.metadata import version
from itertools import product
from pathlib import Path

import django

from tests.compatibility import commands, names, routes, team
from tests.compatibility.databases import VISITOR, new_server, read_dump, serving
from tests.compatibility.digests import digest_of, migration_digests
from tests.compatibility.releases import RELEASES
from tests.compatibility.using import HTMX, export
from tests.support.provider import Provider
from tests.support.services import PostgresServer, find_program

_DOWNLOADS = ("neutral-request", "neutral-reply", "events", "findings", "archive", "bug-report")
_TABS = ("request/", "frames/", "reply/", "findings/", "timeline/", "code/")


def write(name, content):
    with (RELEASES / name).open("xb") as file:
        file.write(content if isinstance(content, bytes) else _as_lines(content).encode() + b"\n")


def _as_lines(value, depth=0):
    """JSON with one entry of a table to a line."""
    if not (isinstance(value, dict) and value) or depth == 3:
        return json.dumps(value)
    entries = (f"{' ' * (depth + 1)}{json.dumps(key)}: {_as_lines(item, depth + 1)}" for key, item in value.items())
    return "{\n" + ",\n".join(entries) + f"\n{' ' * depth}}}"


def describe_surface():
    from translators import PROVIDERS

    public = names.public_names()
    return {
        "public names": public,
        "names": names.describe(public),
        "key variables": {each.id: each.key_variables for each in PROVIDERS.values()},
        "finding codes": names.finding_codes(),
        "routes": sorted(routes.list_patterns()),
        "flags": {command: commands.flags_of(command, _new_folder()) for command in commands.COMMANDS},
        "uses": {use: commands.outcome_of(use, _new_folder()) for use in commands.USES},
        "migrations": migration_digests(),
    }


def dump_team(provider):
    server = new_server(_new_folder())
    team.fill(server, provider)
    with closing(sqlite3.connect(server.data_dir / "toolwire.sqlite3")) as database:
        return "\n".join([*database.iterdump(), ""]).encode()


def dump_postgres_schema():
    with PostgresServer.running() as postgres:
        new_server(_new_folder(), postgres.url).manage("migrate")
        dump = subprocess.check_output([find_program("pg_dump"), "--schema-only", "--no-owner", postgres.url])
    # What is left is plain SQL that any version of the server takes.
    return re.sub(rb"(?m)^(--.*|\\.*|SET .*|SELECT pg_catalog.*|)\n", b"", dump)


def describe_served(name):
    """For each user and for a visitor: the exports, the digests of raw bytes, and the pages that answer."""
    with closing(read_dump(name)) as rows, serving(name, _new_folder()) as (_, clients):
        owned = "SELECT username, s.id, s.id FROM saved_sessions_session s JOIN auth_user u ON u.id = owner_id"
        views = rows.execute(f"{owned} WHERE snapshot_of_id IS NULL ORDER BY created_at").fetchall()
        views += rows.execute("SELECT ?, token, coalesce(snapshot_id, session_id) FROM sharing_link", [VISITOR])
        served = {part: {user: {} for user in clients} for part in ("exports", "bytes", "pages", "fragments")}
        for user, key, session_id in views:
            client = clients[user]
            served["exports"][user][key] = _file_holding(export(client, key), name)
            exchanges = "SELECT e.id FROM runs_exchange e JOIN runs_run r ON r.id = run_id WHERE session_id = ?"
            places = [f"/s/{key}/exchanges/{each}/" for (each,) in rows.execute(exchanges, [session_id])]
            for place, file in product(places, ("request", "response", "frame/0")):
                if (response := client.get(address := f"{place}download/{file}/")).status_code == 200:
                    served["bytes"][user][address] = sha256(response.content).hexdigest()
            runs = rows.execute("SELECT number FROM runs_run WHERE session_id = ?", [session_id])
            pages = [f"/s/{key}/?run={number}" for (number,) in runs]
            served["pages"][user] |= _answers(client, pages)
            if user != VISITOR:
                served["fragments"][user] |= _answers(client, map("".join, product(places, _TABS)), HTMX)
        user, key, _ = views[0]
        addresses = _every_route(rows, key)
        served["pages"][user] |= _answers(clients[user], addresses)
        served["fragments"][user] |= _answers(clients[user], addresses, HTMX)
        allowed = {address: clients[user].put(address).headers.get("allow", "") for address in addresses}
        served["posts"] = {user: [address for address, methods in allowed.items() if "POST" in methods]}
    return served


def _answers(client, addresses, headers=None):
    statuses = {address: client.get(address, headers=headers).status_code for address in addresses}
    return {address: status for address, status in statuses.items() if status < 400}


def _every_route(rows, key):
    from playground.exports.snippets import SNIPPET_KINDS

    draft = json.loads(rows.execute("SELECT draft FROM saved_sessions_session WHERE id = ?", [key]).fetchone()[0])
    (connection_id,) = rows.execute("SELECT id FROM connections_connection").fetchone()
    values = {"key": key, "lane_id": draft["lanes"][0]["id"], "entry_id": draft["tools"][0]["id"]}
    values["connection_id"] = connection_id
    addresses = []
    for pattern in routes.list_patterns():
        for name in (*_DOWNLOADS, *SNIPPET_KINDS) if "download/<" in pattern else ("parallel-calls",):
            addresses.append(routes.fill(pattern, lambda each, name=name: (values | {"name": name}).get(each, 1)))
    return addresses


def _file_holding(content, name):
    files = sorted(RELEASES.glob("*.toolwire.json"))
    if same := [path.name for path in files if path.read_bytes() == content]:
        return same[0]
    number = 1 + sum(path.name.startswith(f"{name}-") for path in files)
    write(file_name := f"{name}-{number}.toolwire.json", content)
    return file_name


def _new_folder():
    return Path(tempfile.mkdtemp(dir=os.environ["TOOLWIRE_DATA_DIR"]))


def main():
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    release = version("toolwire")
    write(f"{release}.surface.json", describe_surface())
    write(f"{release}.postgres-schema.sql", dump_postgres_schema())
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        write(f"{release}-team.sql", dump_team(provider))
    for name in (release, f"{release}-team"):
        write(f"{name}.served.json", describe_served(name))
    files = sorted(RELEASES.glob(f"{release}[.-]*"))
    write(f"{release}.digests.json", {path.name: digest_of(path) for path in files})


if __name__ == "__main__":
    main()
