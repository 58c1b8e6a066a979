"""The migration that moves a released database's values into pieces."""

import sqlite3
from contextlib import closing

import pytest

from tests.compatibility.databases import new_server, read_dump

_WATCHED_MIGRATE = """
import tracemalloc
from importlib import import_module
from django.core.management import call_command

migration = import_module("playground.runs.migrations.0003_store_values_once")
store_bytes, calls = migration.store_bytes, []

def store_until_stopped(data, holder):
    calls.append(None)
    if len(calls) == {stop_at}:
        raise KeyboardInterrupt
    return store_bytes(data, holder)

migration.store_bytes = store_until_stopped
call_command("migrate", "runs", "0002", verbosity=0)
tracemalloc.start()
try:
    call_command("migrate", verbosity=0)
except KeyboardInterrupt:
    print("stopped")
else:
    print(len(calls), tracemalloc.get_traced_memory()[1])
"""
_REQUESTS = """
from playground.runs.models import Exchange
print(sorted({(len(each.request_body), each.request_body[-7:]) for each in Exchange.objects.filter(trial=99)}))
"""
COPIES, BODY = 60, b'{"role":"user","content":"%s"},' % (b"Hello" * 1_000) * 200 + b"the end"


@pytest.fixture
def server(tmp_path):
    """On a released database that holds the same large request many times."""
    server = new_server(tmp_path)
    server.data_dir.mkdir()
    with closing(read_dump("0.1.0")) as rows, closing(sqlite3.connect(server.data_dir / "toolwire.sqlite3")) as file:
        rows.backup(file)
        names = [name for (name,) in file.execute("SELECT name FROM pragma_table_info('runs_exchange') WHERE NOT pk")]
        values = [{"request_body": "?", "trial": "99"}.get(name, name) for name in names]
        copy = f"INSERT INTO runs_exchange ({', '.join(names)}) SELECT {', '.join(values)} FROM runs_exchange LIMIT 1"
        file.executemany(copy, [(BODY,)] * COPIES)
        file.commit()
    return server


def test_it_goes_on_where_it_was_stopped_in_bounded_memory_and_shrinks_the_file(server):
    assert server.run_python(_WATCHED_MIGRATE.format(stop_at=200)) == "stopped"
    stored, peak = map(int, server.run_python(_WATCHED_MIGRATE.format(stop_at=0)).split())
    # Each exchange has seven values.
    assert 0 < stored < 7 * COPIES
    assert peak < len(BODY) * COPIES / 6
    assert server.run_python(_REQUESTS) == str([(len(BODY), b"the end")])
    assert (server.data_dir / "toolwire.sqlite3").stat().st_size < len(BODY)
