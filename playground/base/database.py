"""Database work for the event loop. Long-lived threads keep their connections, and a slow read never delays a write."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from django.db import Error, connection, connections

P = ParamSpec("P")
T = TypeVar("T")

_WRITER = ThreadPoolExecutor(1, "toolwire-writer")
_READER = ThreadPoolExecutor(1, "toolwire-reader")


async def write(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Writes run one at a time, in the order in which they were asked for."""
    return await asyncio.get_running_loop().run_in_executor(_WRITER, _call, partial(function, *args, **kwargs))


async def work(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_READER, _call, partial(function, *args, **kwargs))


async def close_connections() -> None:
    await write(connections.close_all)
    await work(connections.close_all)


def _call(function: Callable[[], T]) -> T:
    try:
        return function()
    except Error:
        # The next call reconnects, in case the database server went away.
        connection.close()
        raise
