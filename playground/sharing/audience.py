"""Who is watching a session, and what its presenter shows.

Every process hears every signal, so each keeps the whole picture in memory and nothing is written. Both kinds of
signal are repeated and go stale, which covers a lost message, a process that died and a tab that crashed.
"""

from time import monotonic

from playground.base.bus import Presenting, Signal, Watching, bus

REPEAT_COUNT_S = 5
COUNT_STALE_S = 3 * REPEAT_COUNT_S
# A browser runs a hidden tab's timers once a minute.
POSITION_STALE_S = 90


class Audience:
    def __init__(self) -> None:
        # Inner dictionaries are replaced, never changed, because pages read them from other threads.
        self._counts: dict[str, dict[str, tuple[int, float]]] = {}
        self._positions: dict[str, tuple[str, float]] = {}

    def count(self, session_id: str) -> int:
        counts = self._counts.get(session_id, {}).values()
        return sum(count for count, heard_at in counts if monotonic() - heard_at < COUNT_STALE_S)

    def position(self, session_id: str) -> str | None:
        position, heard_at = self._positions.get(session_id, (None, 0))
        return position if monotonic() - heard_at < POSITION_STALE_S else None

    def hear(self, signal: Signal) -> None:
        match signal:
            case Watching(session_id, process, count):
                counts = self._counts.get(session_id, {}) | {process: (count, monotonic())}
                self._counts[session_id] = {name: heard for name, heard in counts.items() if heard[0]}
                if not self._counts[session_id]:
                    del self._counts[session_id]
            case Presenting(session_id, str(position)):
                self._positions[session_id] = position, monotonic()
            case Presenting(session_id, None):
                self._positions.pop(session_id, None)


audience = Audience()
bus.listen(audience.hear)
