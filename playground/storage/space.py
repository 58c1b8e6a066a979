"""Gives an SQLite file's space back to the disk, also when that disk is full. PostgreSQL vacuums by itself."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any, TypeVar

from django.db import OperationalError, connection, transaction

from playground.base import database
from translators.limits import MEGABYTE

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Even a delete must first be written to the log. This covers a log of the size at which it is checkpointed.
RESERVE_BYTES = 3 * MEGABYTE
STEP_PAGES = 128
MAX_WAIT_FOR_READERS_S = 5
_INCREMENTAL = 2


def prepare_file(**signal: Any) -> None:
    """After migrating. A file that was made without incremental vacuum has to be written again once."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    if _pragma("auto_vacuum") != _INCREMENTAL:
        try:
            _pragma(f"auto_vacuum={_INCREMENTAL}")
            connection.connection.execute("VACUUM")
            _pragma("wal_checkpoint(TRUNCATE)")
        except connection.Database.OperationalError as error:  # type: ignore[attr-defined]
            logger.warning("The database file cannot shrink until the next start: %s", error)
    elif _pragma("freelist_count") > STEP_PAGES:
        return_space()
    _keep_reserve()


def delete_in_turn(step: Callable[[], T]) -> T:
    """Run one short transaction that deletes."""
    try:
        return database.transact(step)
    except OperationalError as error:
        if not make_room(error):
            raise
    return database.in_turn(_without_wiping, step)


def make_room(error: OperationalError) -> bool:
    """If the error is a full disk, give up the reserve and return True."""
    if not getattr(error.__cause__, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return False
    _reserve().unlink(missing_ok=True)
    with suppress(OperationalError):
        # Once all of it is in the file, the log is written from its start again.
        _pragma("wal_checkpoint(PASSIVE)")
    return True


def return_space() -> None:
    """Cut the free pages off the file, and empty the log, which still has copies of what was deleted."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    for _ in range(0, _pragma("freelist_count"), STEP_PAGES):
        try:
            database.in_turn(_vacuum_some)
        except OperationalError as error:
            if not make_room(error):
                raise
            database.in_turn(_vacuum_some)
    give_up_at = monotonic() + MAX_WAIT_FOR_READERS_S
    # This one does the copying, and holds up no writer.
    _pragma("wal_checkpoint(PASSIVE)")
    while not database.in_turn(_empty_log):
        if monotonic() > give_up_at:
            logger.warning("Another program is reading the database, so its log keeps deleted data for now.")
            break
        sleep(0.02)
    _keep_reserve()


def _without_wiping(step: Callable[[], T]) -> T:
    """Zeroing the freed pages would need as much log as they are large. They are cut off the file soon after."""
    _pragma("secure_delete=FAST")
    try:
        with transaction.atomic():
            return step()
    finally:
        _pragma("secure_delete=ON")


def _vacuum_some() -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        # `execute` would stop after the first page.
        cursor.executescript(f"PRAGMA incremental_vacuum({STEP_PAGES})")


def _empty_log() -> bool:
    """It keeps writers out while it waits for readers, so it does not wait."""
    patience_ms = _pragma("busy_timeout")
    _pragma("busy_timeout=0")
    try:
        return not _pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(f"busy_timeout={patience_ms}")


def _pragma(text: str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {text}")
        return (cursor.fetchone() or [None])[0]


def _reserve() -> Path:
    return Path(connection.settings_dict["NAME"]).with_name("reserve")


def _keep_reserve() -> None:
    reserve = _reserve()
    try:
        if not reserve.exists():
            # Random, so that a file system which compresses gives it real room.
            reserve.write_bytes(os.urandom(RESERVE_BYTES))
    except OSError:
        reserve.unlink(missing_ok=True)
