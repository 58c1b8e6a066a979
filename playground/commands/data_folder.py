"""Which servers are running on a data folder.

Each has two files in `servers/`: a lock that it holds, and a note of its address. The system releases the lock however
the process ends, so a note counts only while its lock is held. Those who look or register take turns.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel

from playground.base.environment import SettingError

_TURN_TIMEOUT_S = 30


class RunningServer(BaseModel):
    address: str
    uses_postgres: bool
    uses_redis: bool


def running_servers(data_dir: Path) -> list[RunningServer]:
    """A server is listed from the moment it listens. Requests to it wait until it has migrated the database."""
    folder = data_dir / "servers"
    if not folder.is_dir():
        return []
    with _turn(folder):
        return _read_notes(folder)


@contextmanager
def lock_data_folder(data_dir: Path, *, uses_postgres: bool, uses_redis: bool) -> Iterator[Callable[[str], None]]:
    """Refuse a folder that is in use, or yield a function to call with this server's address as soon as it is known."""
    folder = data_dir / "servers"
    folder.mkdir(exist_ok=True)
    note = folder / f"{uuid4().hex}.json"
    with ExitStack() as held, ExitStack() as turn:
        turn.enter_context(_turn(folder))
        for other in _read_notes(folder):
            # Only servers that share runs can tell another's from those that a crash left.
            if not (uses_postgres and uses_redis and other.uses_postgres and other.uses_redis):
                raise SettingError(
                    f"A server is already running at {other.address}/ on the data folder {data_dir}. "
                    "Use it, stop it, or set TOOLWIRE_DATA_DIR to another folder."
                )

        def register(address: str) -> None:
            held.enter_context(FileLock(note.with_suffix(".lock")))
            server = RunningServer(address=address, uses_postgres=uses_postgres, uses_redis=uses_redis)
            note.write_text(server.model_dump_json(), "utf-8")
            turn.close()

        yield register


@contextmanager
def borrowing_server(data_dir: Path) -> Iterator[None]:
    """A server that was started only for one command stays up while any other holds this."""
    folder = data_dir / "servers"
    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / f"{uuid4().hex}.borrower")
    with _turn(folder):
        lock.acquire()
    try:
        yield
    finally:
        with _turn(folder):
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)


def is_server_borrowed(data_dir: Path) -> bool:
    folder = data_dir / "servers"
    with _turn(folder):
        for path in folder.glob("*.borrower"):
            try:
                FileLock(path, blocking=False).acquire().lock.release()
            except Timeout:
                return True
            path.unlink(missing_ok=True)
    return False


def refuse_migration_under_server(plan: list[object], **_: object) -> None:
    """Receives `pre_migrate`. A server on the SQLite file would go on reading tables that have changed."""
    from django.conf import settings
    from django.db import connection

    if plan and connection.vendor == "sqlite":
        for server in running_servers(settings.DATA_DIR):
            if not server.uses_postgres:
                raise SettingError(
                    f"The database needs migrating, but the server at {server.address}/ is using it. Stop it first."
                )


def _turn(folder: Path) -> FileLock:
    return FileLock(folder / "turn.lock", timeout=_TURN_TIMEOUT_S)


def _read_notes(folder: Path) -> list[RunningServer]:
    """Also clears away the files of servers that have ended."""
    servers = []
    for note in sorted(folder.glob("*.json")):
        lock = note.with_suffix(".lock")
        try:
            with FileLock(lock, blocking=False):
                note.unlink()
        except Timeout:
            servers.append(RunningServer.model_validate_json(note.read_bytes()))
        else:
            lock.unlink(missing_ok=True)
    return servers
