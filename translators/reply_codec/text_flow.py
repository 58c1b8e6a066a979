"""Passes the visible text through the scanner for leaked calls, and reports what that finds."""

from collections.abc import Iterable, Mapping
from itertools import accumulate

from translators.events import TextDelta
from translators.findings import reply_codes as codes
from translators.leaks import THOUGHT_CLOSERS, THOUGHT_OPENERS, LeakedCall, LeakedFragment, LeakScanner, Scanned
from translators.reply_codec.buffers import PartBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.event_log import EventLog
from translators.reply_codec.recovery import Recovery
from translators.reply_codec.wire_values import excerpt
from translators.tool import Tool


class TextFlow:
    def __init__(self, log: EventLog, tools: Mapping[str, Tool], recovery: Recovery, recovers: bool) -> None:
        self._log = log
        self._tools = tools
        self._recovery = recovery
        self._recovers = recovers
        self._scanner = LeakScanner(tools)
        self._buffer: TextBuffer | None = None
        # Each with how many of its buffer's fragments came before it.
        self._stray_markup: list[tuple[LeakedFragment, int]] = []

    def add(self, buffer: TextBuffer, text: str) -> None:
        self._buffer = buffer
        if not self._recovers:
            self._show(buffer, text)
        items = self._scanner.feed(text, self._log.frame)
        # The common delta is plain text, given back as it came.
        if self._recovers and len(items) == 1 and items[0] is text:
            buffer.fragments.append(text)
            self._log.events.append(TextDelta(self._log.frame, buffer.part, text))
        elif items:
            self._take(buffer, items)
        else:
            self._log.held_frames.append(self._log.frame)

    def flush(self, *, is_cut: bool = False) -> None:
        if self._buffer:
            buffer, self._buffer = self._buffer, None
            self._take(buffer, self._scanner.flush(is_cut=is_cut))
            if self._stray_markup:
                self._report_stray_markup(buffer)

    def check_reasoning(self, buffers: Iterable[PartBuffer]) -> None:
        for buffer in buffers:
            scanner = LeakScanner(self._tools)
            for item in scanner.feed(_reasoning_of(buffer), buffer.frame) + scanner.flush():
                if isinstance(item, LeakedCall):
                    message = f"The reasoning holds a call to `{excerpt(item.name)}` in {item.family} markup."
                    self._log.report(codes.CALL_IN_REASONING, message, frame=buffer.frame)

    def _take(self, buffer: TextBuffer, items: list[Scanned]) -> None:
        for item in items:
            if isinstance(item, str):
                if self._recovers:
                    self._show(buffer, item)
            elif isinstance(item, LeakedFragment):
                self._stray_markup.append((item, len(buffer.fragments)))
            elif self._recovers:
                buffer.has_leaked_call = buffer.has_leaked_call or isinstance(item, LeakedCall)
                self._recovery.take(item)
            elif isinstance(item, LeakedCall):
                message = (
                    f"A call to `{excerpt(item.name)}` was written as text, in {item.family} markup. "
                    "Recovery is off, so it stays text."
                )
                self._log.report(codes.LEAKED_CALL, message, frame=item.frame)

    def _report_stray_markup(self, buffer: TextBuffer) -> None:
        """Some templates open the thinking themselves, so only its closing tag shows that a tag was just talk."""
        thought_end = max(map(buffer.text.rfind, THOUGHT_CLOSERS))
        offsets = list(accumulate(map(len, buffer.fragments), initial=0))
        for item, position in self._stray_markup:
            if offsets[min(position, len(buffer.fragments))] > thought_end:
                message = f"The text has the call markup `{excerpt(item.marker)}`, but {item.problem}."
                self._log.report(codes.LEAKED_FRAGMENT, message, frame=item.frame)
        self._stray_markup.clear()

    def _show(self, buffer: TextBuffer, text: str) -> None:
        buffer.fragments.append(text)
        self._log.events.append(TextDelta(self._log.frame, buffer.part, text))


def _reasoning_of(buffer: PartBuffer) -> str:
    if isinstance(buffer, ReasoningBuffer):
        return buffer.text
    text = buffer.text.lstrip()
    return text.partition(">")[2] if text.startswith(THOUGHT_OPENERS) else ""
