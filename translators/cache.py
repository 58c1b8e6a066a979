"""A cache that is bounded by the size of what it holds, since one schema can be a thousand times another."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from typing import Generic, TypeVar

Held = TypeVar("Held")


class SizedCache(Generic[Held]):
    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[Hashable, tuple[Held, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable) -> Held | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Held, size: int) -> None:
        """Add an entry, and forget the least recently used ones until all fit."""
        with self._lock:
            if key in self._entries:
                return
            self._entries[key] = value, size
            self._room -= size
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]
