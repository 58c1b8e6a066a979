"""One socket's outbox. A viewer who falls far behind is dropped, slows nobody, and catches up on reconnecting."""

import asyncio
from collections import deque

from translators.limits import MEGABYTE

MAX_BACKLOG_CHARACTERS = 4 * MEGABYTE
# A browser applies a message in one task, so updates are joined only up to this.
MESSAGE_CHARACTERS = 8_000
# Websocket close codes. The page reconnects after the first only.
TRY_AGAIN = 1013
POLICY_VIOLATION = 1008
ACCESS_ENDED = 4403


class Viewer:
    def __init__(self) -> None:
        self.close_code: int | None = None
        self._backlog: deque[str] = deque()
        self._backlog_characters = 0
        self._ready = asyncio.Event()

    def send(self, *updates: str) -> None:
        if self.close_code:
            return
        # Checked first, so that one large board is never taken for a slow viewer.
        if self._backlog_characters > MAX_BACKLOG_CHARACTERS:
            self.dismiss(TRY_AGAIN)
            return
        self._backlog += updates
        self._backlog_characters += sum(map(len, updates))
        self._ready.set()

    def dismiss(self, close_code: int) -> None:
        self.close_code = close_code
        self._backlog.clear()
        self._ready.set()

    async def next_message(self) -> str | None:
        """The updates that have waited longest; None once the viewer is dismissed."""
        await self._ready.wait()
        if self.close_code:
            return None
        message = update = self._backlog.popleft()
        while self._backlog and len(message) + len(self._backlog[0]) <= MESSAGE_CHARACTERS and not _adds_target(update):
            update = self._backlog.popleft()
            message += update
        self._backlog_characters -= len(message)
        if not self._backlog:
            self._ready.clear()
        return message


def _adds_target(update: str) -> bool:
    """htmx finds all the targets of a message before it applies any, and drops an update whose target is missing."""
    return ' id="' in update
