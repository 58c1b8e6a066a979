"""Builds one reply from what a dialect's reader tells it, and emits the events on the way."""

from collections.abc import Mapping
from typing import Any, TypeVar

from translators.events import ArgumentsDelta, NativeStarted, ReasoningDelta, Stopped
from translators.findings import reply_codes as codes
from translators.parts import Native, Part, Reasoning, Text
from translators.reply import StopReason
from translators.reply_codec.arguments import arguments_of, as_arguments_text
from translators.reply_codec.buffers import CallBuffer, NativeBuffer, PartBuffer, ReasoningBuffer, TextBuffer
from translators.reply_codec.callable_tools import CallableTools
from translators.reply_codec.calls import ArgumentCheck, CallBook
from translators.reply_codec.event_log import EventLog
from translators.reply_codec.failures import Failure, named_failure
from translators.reply_codec.outcome import Outcome
from translators.reply_codec.recovery import Recovery
from translators.reply_codec.text_flow import TextFlow
from translators.reply_codec.wire_values import as_label, storable
from translators.text import well_formed
from translators.values import JsonObject

AnyBuffer = TypeVar("AnyBuffer", bound=PartBuffer)


class Accumulator:
    def __init__(
        self,
        tools: CallableTools,
        check: ArgumentCheck,
        status: int,
        *,
        recovers_leaks: bool,
        previews_leaks: bool,
    ) -> None:
        self.log = EventLog()
        self.calls = CallBook(tools, check, self.log)
        self.outcome = Outcome(self.log, status)
        self.buffers: list[PartBuffer] = []
        # Off until a frame needs the lenient parser, so that ordinary deltas skip the check.
        self.expects_surrogates = False
        recovery = Recovery(self.log, self.calls, lambda: self._open(CallBuffer, None), previews=previews_leaks)
        self._text = TextFlow(self.log, tools.by_name, recovery, recovers_leaks)
        self._open_calls: dict[int, CallBuffer] = {}
        self._doubtful: list[CallBuffer] = []

    def open_text(self, opaque: JsonObject | None = None) -> TextBuffer:
        return self._open(TextBuffer, opaque)

    def add_text(self, buffer: TextBuffer, text: str) -> None:
        if self.expects_surrogates:
            text = self._rejoin(buffer, text)
        if text:
            self._text.add(buffer, text)

    def end_text(self) -> None:
        self._text.flush()

    def open_reasoning(self, opaque: JsonObject | None = None, text: str = "") -> ReasoningBuffer:
        buffer = self._open(ReasoningBuffer, opaque)
        self.add_reasoning(buffer, text)
        return buffer

    def add_reasoning(self, buffer: ReasoningBuffer, text: str) -> None:
        if self.expects_surrogates:
            text = self._rejoin(buffer, text)
        buffer.fragments.append(text)
        self.log.events.append(ReasoningDelta(self.log.frame, buffer.part, text))

    def open_native(self, kind: Any, opaque: JsonObject) -> NativeBuffer:
        buffer = self._open(NativeBuffer, opaque)
        buffer.kind = as_label(kind) or "unknown"
        self.log.events.append(NativeStarted(self.log.frame, buffer.part, buffer.kind))
        return buffer

    def open_call(self, provider_id: Any, name: Any, opaque: JsonObject | None = None) -> CallBuffer:
        self._text.flush()
        buffer = self._open(CallBuffer, opaque)
        buffer.provider_id, buffer.name = as_label(provider_id) or None, as_label(name)
        self._open_calls[buffer.part] = buffer
        self.calls.start(buffer)
        return buffer

    def open_free_form_call(self, provider_id: Any, name: Any, opaque: JsonObject) -> CallBuffer:
        buffer = self.open_call(provider_id, name, opaque)
        buffer.is_free_form = True
        return buffer

    def add_arguments(self, buffer: CallBuffer, text: str) -> None:
        if self.expects_surrogates:
            text = self._rejoin(buffer, text)
        if not text:
            return
        log, fragments = self.log, buffer.fragments
        if text[0] == "{" and fragments and fragments[-1].rstrip().endswith("}"):
            buffer.second_object_frame = buffer.second_object_frame or log.frame
        fragments.append(text)
        if buffer.is_signalled:
            buffer.has_late_fragments = True
            log.irregular("More arguments arrived after the stream had marked the call as finished.", buffer)
        if buffer.ended is None:
            log.events.append(ArgumentsDelta(log.frame, buffer.part, text))

    def add_text_arguments(self, buffer: CallBuffer, value: Any) -> None:
        """For a field that the dialect defines as a string of JSON."""
        if value is not None and not isinstance(value, str):
            self.log.irregular("The arguments are a JSON value, but this API should send them as a string.", buffer)
        self.add_arguments(buffer, as_arguments_text(value))

    def add_object_arguments(self, buffer: CallBuffer, value: Any) -> None:
        """For a field that the dialect defines as an object."""
        if value and isinstance(value, str):
            self.log.irregular("The arguments are a string, but this API should send them as an object.", buffer)
        self.add_arguments(buffer, as_arguments_text(value))

    def replace_arguments(self, buffer: CallBuffer, text: str) -> None:
        """Take the provider's own whole text in place of the fragments."""
        streamed = buffer.text
        if text.startswith(streamed):
            self.add_arguments(buffer, text[len(streamed) :])
        else:
            buffer.half_pair = ""
            buffer.fragments = [self._rejoin(buffer, text)]

    def end_call(self, buffer: CallBuffer) -> None:
        """Take the protocol's signal. Empty or broken arguments wait, as a token limit may yet explain them."""
        if buffer.is_signalled:
            return
        buffer.is_signalled = True
        self._drop_half_pair(buffer)
        arguments = arguments_of(buffer)
        if arguments.value:
            self._open_calls.pop(buffer.part, None)
            self.calls.end(buffer, arguments)
        else:
            self._doubtful.append(buffer)

    def end_buffer(self, buffer: PartBuffer | None) -> None:
        if isinstance(buffer, CallBuffer):
            self.end_call(buffer)
        elif isinstance(buffer, TextBuffer):
            self.end_text()

    def stop(self, word: str, meanings: Mapping[str, StopReason], detail: str = "", *, is_last: bool = True) -> None:
        """Take the provider's stop reason. Where more may follow it, `is_last` leaves calls and markup open."""
        reason = meanings.get(word.lower(), "other") if word else "end"
        is_cut = reason in ("length", "blocked", "error")
        if is_last or is_cut:
            self._text.flush(is_cut=is_cut)
        if reason == "error":
            self.outcome.fail(named_failure(word, detail))
        # A leaked call whose markup is still open may yet be withdrawn.
        has_calls = any(buffer.ended or not buffer.recovered_from for buffer in self.calls.buffers)
        self.outcome.stop("tool_calls" if reason == "end" and has_calls else reason, word, detail)
        if is_last or self.outcome.cut_by:
            self.settle_calls()
        else:
            for buffer in list(self._open_calls.values()):
                self.end_call(buffer)
        self.log.events.append(Stopped(self.log.frame, self.outcome.reason or reason, word or None))

    def fail(self, failure: Failure) -> None:
        self._text.flush(is_cut=True)
        self.outcome.fail(failure)

    def settle_calls(self) -> None:
        """End every call that is still open."""
        for buffer in self._open_calls.values():
            self._drop_half_pair(buffer)
            arguments = arguments_of(buffer)
            was_left_behind = buffer is not self.calls.buffers[-1] and self.outcome.reason == "length"
            is_whole = arguments.value is not None and was_left_behind
            if buffer.is_signalled and self.outcome.reason != "length":
                is_whole = arguments.value is not None or self.outcome.reason != "blocked"
            self.calls.end(buffer, arguments, None if is_whole else self.outcome.cut_by)
            if not is_whole and self.outcome.cut_by:
                self.outcome.unfinished.add(buffer.id)
            buffer.is_signalled = True
        self._open_calls.clear()
        self._doubtful.clear()

    def close(self) -> None:
        self._text.flush(is_cut=self.outcome.cut_by is not None)
        for buffer in self.buffers:
            self._drop_half_pair(buffer)
            if isinstance(buffer, CallBuffer) and buffer.ended and buffer.has_late_fragments:
                self.calls.revise(buffer)
        self.settle_calls()
        for buffer in self.buffers:
            replaced: set[str] = set()
            storable(buffer.opaque, replaced)
            for what in sorted(replaced):
                self.log.report(
                    codes.VALUE_REPLACED, f"Part of the reply held {what}, which was replaced.", frame=buffer.frame
                )
        if not self.calls.buffers:
            self._text.check_reasoning(self.buffers)
        self.outcome.review(self.calls.buffers, is_silent=all(map(_says_nothing, self.buffers)))

    def parts(self) -> tuple[Part, ...]:
        parts: list[Part] = []
        for buffer in self.buffers:
            opaque = storable(buffer.opaque, set())
            if isinstance(buffer, CallBuffer) and not buffer.is_withdrawn:
                parts.append(self.calls.snapshot(buffer).model_copy(update={"opaque": opaque}))
            elif isinstance(buffer, NativeBuffer):
                parts.append(Native(kind=buffer.kind, opaque=opaque))
            elif isinstance(buffer, ReasoningBuffer):
                parts.append(Reasoning(text=buffer.text, opaque=opaque))
            elif isinstance(buffer, TextBuffer):
                # The line breaks between recovered calls are no answer, and some providers refuse blank text.
                text = "" if buffer.has_leaked_call and buffer.text.isspace() else buffer.text
                if text or opaque:
                    parts.append(Text(text=text, opaque=opaque))
        return tuple(parts)

    def _open(self, kind: type[AnyBuffer], opaque: JsonObject | None) -> AnyBuffer:
        # The model has moved on, so no limit cut these short.
        for doubtful in self._doubtful:
            del self._open_calls[doubtful.part]
            self.calls.end(doubtful, arguments_of(doubtful))
        self._doubtful.clear()
        buffer = kind(len(self.buffers), self.log.frame, {} if opaque is None else opaque)
        self.buffers.append(buffer)
        return buffer

    def _rejoin(self, buffer: PartBuffer, text: str) -> str:
        text, buffer.half_pair = buffer.half_pair + text, ""
        if text and "\ud800" <= text[-1] <= "\udbff":
            text, buffer.half_pair = text[:-1], text[-1]
        mended = well_formed(text)
        if mended.count("\ufffd") > text.count("\ufffd"):
            self._report_half_pair(buffer)
        return mended

    def _drop_half_pair(self, buffer: PartBuffer) -> None:
        if buffer.half_pair:
            buffer.half_pair = ""
            buffer.fragments.append("\ufffd")
            self._report_half_pair(buffer)

    def _report_half_pair(self, buffer: PartBuffer) -> None:
        call = buffer if isinstance(buffer, CallBuffer) else None
        self.log.report(codes.VALUE_REPLACED, "Half a surrogate pair was replaced with U+FFFD.", call)


def _says_nothing(buffer: PartBuffer) -> bool:
    return isinstance(buffer, ReasoningBuffer) or (isinstance(buffer, TextBuffer) and not buffer.text.strip())
