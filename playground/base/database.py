"""Threads for database work, and the turns that keep one user's work from holding up another's stream.

SQLite has one writer at a time, and its waiters are not served in order. So a large job is cut into short steps, and
each step queues for the same thread that stores the streams' chunks.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from functools import partial
from threading import Barrier, Event, Lock, current_thread
from time import sleep
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

from django.db import Error, connection, connections, transaction

P = ParamSpec("P")
T = TypeVar("T")

WORKER_COUNT = 8
# Dumping or parsing this much in one call takes some tens of milliseconds, in which no other thread runs.
_FELT_BYTES = 4_000_000
_CATCH_UP_S = 0.04
_WRITER_NAME = "toolwire-writer"
_WRITER = ThreadPoolExecutor(1, _WRITER_NAME)
_WORKERS = ThreadPoolExecutor(WORKER_COUNT, "toolwire-worker")
_serving = Event()
_locks: WeakValueDictionary[str, AbstractContextManager[bool]] = WeakValueDictionary()
_locks_lock = Lock()


async def write(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """A short write. These run one at a time, in the order in which they were asked for."""
    return await asyncio.get_running_loop().run_in_executor(_WRITER, _call, partial(function, *args, **kwargs))


async def work(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Anything that may take long: reading, rendering, or writing in steps."""
    return await asyncio.get_running_loop().run_in_executor(_WORKERS, _call, partial(function, *args, **kwargs))


def in_turn(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """A short write from a view or a worker. It waits for the writes that were asked for before it."""
    has_turn = connection.in_atomic_block or current_thread().name.startswith(_WRITER_NAME)
    if has_turn or connection.vendor != "sqlite" or not _serving.is_set():
        return function(*args, **kwargs)
    return _WRITER.submit(_call, partial(function, *args, **kwargs)).result()


def transact(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """A short transaction, in its turn. Encode, parse and compress before it, never in it."""
    return in_turn(transaction.atomic(function), *args, **kwargs)


def pause_after(size: int) -> None:
    """Let the streams catch up after one long call, so that its delay and the next one's do not add up."""
    if size > _FELT_BYTES and not connection.in_atomic_block:
        sleep(_CATCH_UP_S)


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    """Keep out others who ask for this name, in every process, without holding up any other write."""
    if connection.vendor == "sqlite":
        # One process serves an SQLite file.
        with _locks_lock:
            lock = _locks.setdefault(name, Lock())
        with lock:
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [name])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])


@asynccontextmanager
async def serving() -> AsyncIterator[None]:
    """The threads keep their connections until this ends."""
    _serving.set()
    try:
        yield
    finally:
        everyone = Barrier(WORKER_COUNT)
        await asyncio.gather(*(work(_close_with, everyone) for _ in range(WORKER_COUNT)))
        _serving.clear()
        await write(connections.close_all)


def _close_with(others: Barrier) -> None:
    connections.close_all()
    others.wait()


def _call(function: Callable[[], T]) -> T:
    try:
        return function()
    except Error:
        # The next call reconnects, in case the database server went away.
        connection.close()
        raise
