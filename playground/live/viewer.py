"""One socket's outbox. A viewer who falls far behind is dropped, slows nobody, and catches up on reconnecting."""

import asyncio

from translators.limits import MEGABYTE

MAX_BACKLOG_CHARACTERS = 4 * MEGABYTE
# Websocket close codes. The page reconnects after the first only.
TRY_AGAIN = 1013
POLICY_VIOLATION = 1008
ACCESS_ENDED = 4403


class Viewer:
    def __init__(self) -> None:
        self.close_code: int | None = None
        self._backlog: list[str] = []
        self._backlog_characters = 0
        self._ready = asyncio.Event()

    def send(self, html: str) -> None:
        if self.close_code:
            return
        # Checked first, so that one large board is never taken for a slow viewer.
        if self._backlog_characters > MAX_BACKLOG_CHARACTERS:
            self.dismiss(TRY_AGAIN)
            return
        self._backlog.append(html)
        self._backlog_characters += len(html)
        self._ready.set()

    def dismiss(self, close_code: int) -> None:
        self.close_code, self._backlog = close_code, []
        self._ready.set()

    async def next_message(self) -> str | None:
        """Everything that is waiting, as one message; None once the viewer is dismissed."""
        await self._ready.wait()
        if self.close_code:
            return None
        self._ready.clear()
        backlog, self._backlog, self._backlog_characters = self._backlog, [], 0
        return "".join(backlog)
