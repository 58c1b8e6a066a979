"""Turns what the leak scanner finds into calls, which may be shown while their markup is still open."""

from collections.abc import Callable

from translators.events import ArgumentsDelta
from translators.findings.reply_codes import LEAKED_CALL
from translators.leaks import LeakedCall, LeakFailed, LeakGrew
from translators.reply_codec.arguments import read_arguments
from translators.reply_codec.buffers import CallBuffer
from translators.reply_codec.calls import CallBook
from translators.reply_codec.event_log import EventLog
from translators.reply_codec.wire_values import excerpt
from translators.text import well_formed


class Recovery:
    def __init__(
        self, log: EventLog, calls: CallBook, open_buffer: Callable[[], CallBuffer], *, previews: bool
    ) -> None:
        self._log = log
        self._calls = calls
        self._open_buffer = open_buffer
        self._previews = previews
        self._growing: CallBuffer | None = None

    def take(self, leak: LeakedCall | LeakGrew | LeakFailed) -> None:
        if isinstance(leak, LeakedCall):
            self._end(leak)
        elif isinstance(leak, LeakFailed):
            self._withdraw()
        elif self._previews:
            self._growing = self._growing or self._start(leak)
            self._add(self._growing, well_formed(leak.arguments_text))

    def _start(self, leak: LeakedCall | LeakGrew) -> CallBuffer:
        buffer = self._open_buffer()
        buffer.name, buffer.recovered_from = well_formed(leak.name), leak.family
        self._calls.start(buffer)
        return buffer

    def _add(self, buffer: CallBuffer, text: str) -> None:
        if text:
            buffer.fragments.append(text)
            self._log.events.append(ArgumentsDelta(self._log.frame, buffer.part, text))

    def _withdraw(self) -> None:
        if self._growing:
            self._calls.withdraw(self._growing)
            self._growing = None

    def _end(self, leak: LeakedCall) -> None:
        if self._growing and self._growing.name != leak.name:
            self._withdraw()
        buffer, self._growing = self._growing or self._start(leak), None
        whole, shown = well_formed(leak.arguments_text), buffer.text
        if whole.startswith(shown):
            self._add(buffer, whole[len(shown) :])
        buffer.fragments, buffer.is_signalled = [whole], True
        message = f"A call to `{excerpt(buffer.name)}` was written as text, in {leak.family} markup, and was recovered."
        self._log.report(LEAKED_CALL, message, buffer, frame=leak.frame)
        self._calls.end(buffer, read_arguments(buffer.fragments))
