"""A process for the work on large requests, which in a thread would delay the app's next call."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from threading import Lock, Thread
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Below this the work takes a few milliseconds, and is not worth starting a process for.
LARGE_BYTES = 100_000
_NICENESS = 10

_pool: ProcessPoolExecutor | None = None
_lock = Lock()


def work_on(size: int, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call this in a thread. `size` is that of the request, in bytes."""
    global _pool
    if size < LARGE_BYTES:
        return function(*args, **kwargs)
    with _lock:
        pool = _pool = _pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in)
    try:
        return pool.submit(function, *args, **kwargs).result()
    except BrokenProcessPool:
        with _lock:
            _pool = None if _pool is pool else _pool
        return function(*args, **kwargs)


def stop_helper() -> None:
    global _pool
    with _lock:
        pool, _pool = _pool, None
    if pool:
        pool.shutdown(cancel_futures=True)


def _settle_in() -> None:
    # Ctrl+C reaches the whole group, and the server still has work for this process then.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
