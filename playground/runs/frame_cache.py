"""Keeps the indexes that were used last, within a bound on their memory."""

from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import Lock

from playground.runs.frame_index import FrameIndex
from playground.runs.models import Exchange
from translators.limits import MEGABYTE

MAX_INDEXES = 32
MAX_WEIGHT_BYTES = 160 * MEGABYTE

_entries: OrderedDict[Hashable, tuple[FrameIndex, Lock]] = OrderedDict()
_entries_lock = Lock()


@contextmanager
def open_index(exchange: Exchange) -> Iterator[FrameIndex]:
    """The exchange's index, up to date. It is the caller's alone until the block ends."""
    # A database can reuse an id, and a decoder is made for one status.
    key = (exchange.id, exchange.started_at, exchange.status, exchange.target.dialect)
    with _entries_lock:
        if key not in _entries:
            _entries[key] = FrameIndex(exchange), Lock()
        _entries.move_to_end(key)
        index, lock = _entries[key]
    with lock:
        index.catch_up(exchange)
        _evict()
        yield index


def _evict() -> None:
    """The newest index stays whatever it weighs, or each step through a huge reply would decode it again."""
    with _entries_lock:
        while len(_entries) > MAX_INDEXES or (
            len(_entries) > 1 and sum(index.weight_bytes for index, _ in _entries.values()) > MAX_WEIGHT_BYTES
        ):
            _entries.popitem(last=False)
