"""Moves each row's large values into pieces. One value is in memory at a time, and a stopped migration goes on."""

import json
import logging
from collections.abc import Iterator
from typing import Any

from django.db import connection, migrations, transaction

from playground.storage.pieces import Holder, store_bytes
from translators.json_text import reload_json

logger = logging.getLogger(__name__)

_RUNS = "runs_run r JOIN saved_sessions_session s ON s.id = r.session_id"
_EXCHANGE_VALUES = ("conversation", "request_body", "request_findings", "reply", "blocks")
_PAGE_ROWS = 500


def move_values(*_: object) -> None:
    if count := _query("SELECT count(*) FROM runs_exchange WHERE stored_conversation IS NULL")[0][0]:
        logger.warning("Upgrading %s stored exchanges. If this is stopped, it goes on at the next start.", f"{count:,}")
    for run_id, holder in _unmoved("r", _RUNS, "stored_inputs"):
        with transaction.atomic():
            inputs = _move("runs_run", run_id, "inputs", holder)
            names = json.dumps([lane["model"] for lane in reload_json(inputs.decode())["lanes"]])
            _query("UPDATE runs_run SET model_names = %s WHERE id = %s", names, run_id)
    for exchange_id, holder in _unmoved("e", f"{_RUNS} JOIN runs_exchange e ON e.run_id = r.id", "stored_conversation"):
        with transaction.atomic():
            for name in _EXCHANGE_VALUES:
                _move("runs_exchange", exchange_id, name, holder)
            _move_batches(exchange_id, holder)


def _unmoved(table: str, tables: str, column: str) -> Iterator[tuple[int, Holder]]:
    last = -1
    query = (
        f"SELECT {table}.id, s.id, s.owner_id FROM {tables} WHERE {table}.id > %s AND {table}.{column} IS NULL "
        f"ORDER BY {table}.id LIMIT {_PAGE_ROWS}"
    )
    while rows := _query(query, last):
        for last, session_id, owner_id in rows:
            yield last, Holder(session_id, owner_id)


def _move(table: str, row_id: int, name: str, holder: Holder) -> bytes:
    """The old column is emptied, so that the pieces take the space which it frees."""
    [(value,)] = _query(f"SELECT {name} FROM {table} WHERE id = %s", row_id)
    data, empty = (value.encode(), "null") if isinstance(value, str) else (bytes(value), b"")
    _query(
        f"UPDATE {table} SET stored_{name} = %s, {name} = %s WHERE id = %s", store_bytes(data, holder), empty, row_id
    )
    return data


def _move_batches(exchange_id: int, holder: Holder) -> None:
    """An exchange that was still arriving keeps its batches, and the sweep ends it from them."""
    if _query("SELECT state FROM runs_exchange WHERE id = %s", exchange_id)[0][0] in ("waiting", "streaming"):
        return
    batches = _query('SELECT data, marks FROM runs_chunkbatch WHERE exchange_id = %s ORDER BY "offset"', exchange_id)
    body = b"".join(data for data, _ in batches)
    chunks = json.dumps([mark for _, marks in batches for mark in reload_json(marks)], separators=(",", ":"))
    references = store_bytes(body, holder), store_bytes(chunks.encode(), holder)
    _query(
        "UPDATE runs_exchange SET stored_response_body = %s, stored_chunks = %s WHERE id = %s", *references, exchange_id
    )
    _query("DELETE FROM runs_chunkbatch WHERE exchange_id = %s", exchange_id)


def _query(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.description else []


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("runs", "0002_stored_columns")]

    operations = [migrations.RunPython(move_values)]
