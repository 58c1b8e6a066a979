"""Builds one reply from what a dialect's reader tells it, and emits the events on the way."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from translators.decoding.arguments import as_arguments_text, read_arguments
from translators.decoding.calls import CallBook
from translators.decoding.drafts import CallDraft, Draft, NativeDraft, ReasoningDraft, TextDraft
from translators.decoding.failures import Failure, named_failure
from translators.decoding.journal import Journal
from translators.decoding.outcome import Outcome
from translators.decoding.recovery import Recovery
from translators.decoding.text_flow import TextFlow
from translators.decoding.wire_values import as_label, storable
from translators.events import ArgumentsDelta, NativeStarted, ReasoningDelta, Stopped
from translators.findings import reply_codes as codes
from translators.parts import Native, Part, Reasoning, Text
from translators.reply import StopReason
from translators.target import Target
from translators.text import (
    well_formed,
)
from translators.tool import Tool
from translators.values import JsonObject

AnyDraft = TypeVar("AnyDraft", bound=Draft)


class Accumulator:
    def __init__(self, target: Target, tools: Iterable[Tool], status: int, *, previews_leaks: bool) -> None:
        self.journal = Journal()
        self.calls = CallBook(target, tools, self.journal)
        self.outcome = Outcome(self.journal, status)
        self.drafts: list[Draft] = []
        # Off until a frame needs the lenient parser, so that ordinary deltas skip the check.
        self.expects_surrogates = False
        recovery = Recovery(self.journal, self.calls, lambda: self._open(CallDraft, None), previews=previews_leaks)
        self._text = TextFlow(self.journal, self.calls.tools, recovery, target.recover_leaked_calls)
        self._open_calls: dict[int, CallDraft] = {}
        self._doubtful: list[CallDraft] = []

    def open_text(self, opaque: JsonObject | None = None) -> TextDraft:
        return self._open(TextDraft, opaque)

    def add_text(self, draft: TextDraft, text: str) -> None:
        if self.expects_surrogates:
            text = self._rejoin(draft, text)
        if text:
            self._text.add(draft, text)

    def end_text(self) -> None:
        self._text.flush()

    def open_reasoning(self, opaque: JsonObject | None = None, text: str = "") -> ReasoningDraft:
        draft = self._open(ReasoningDraft, opaque)
        self.add_reasoning(draft, text)
        return draft

    def add_reasoning(self, draft: ReasoningDraft, text: str) -> None:
        if self.expects_surrogates:
            text = self._rejoin(draft, text)
        draft.fragments.append(text)
        self.journal.events.append(ReasoningDelta(self.journal.frame, draft.part, text))

    def open_native(self, kind: Any, opaque: JsonObject) -> NativeDraft:
        draft = self._open(NativeDraft, opaque)
        draft.kind = as_label(kind) or "unknown"
        self.journal.events.append(NativeStarted(self.journal.frame, draft.part, draft.kind))
        return draft

    def open_call(self, provider_id: Any, name: Any, opaque: JsonObject | None = None) -> CallDraft:
        self._text.flush()
        draft = self._open(CallDraft, opaque)
        draft.provider_id, draft.name = as_label(provider_id) or None, as_label(name)
        self._open_calls[draft.part] = draft
        self.calls.start(draft)
        return draft

    def add_arguments(self, draft: CallDraft, text: str) -> None:
        if self.expects_surrogates:
            text = self._rejoin(draft, text)
        if not text:
            return
        journal, fragments = self.journal, draft.fragments
        if text[0] == "{" and fragments and fragments[-1].rstrip().endswith("}"):
            draft.second_object_frame = draft.second_object_frame or journal.frame
        fragments.append(text)
        if draft.is_signalled:
            draft.has_late_fragments = True
            journal.irregular("Arguments went on arriving after the call's end was signalled.", draft)
        if draft.ended is None:
            journal.events.append(ArgumentsDelta(journal.frame, draft.part, text))

    def add_text_arguments(self, draft: CallDraft, value: Any) -> None:
        """For a field that the dialect defines as a string of JSON."""
        if value is not None and not isinstance(value, str):
            self.journal.irregular("The arguments are a JSON value where the dialect calls for a string.", draft)
        self.add_arguments(draft, as_arguments_text(value))

    def add_object_arguments(self, draft: CallDraft, value: Any) -> None:
        """For a field that the dialect defines as an object."""
        if value and isinstance(value, str):
            self.journal.irregular("The arguments are a string where the dialect calls for an object.", draft)
        self.add_arguments(draft, as_arguments_text(value))

    def replace_arguments(self, draft: CallDraft, text: str) -> None:
        """Take the provider's own whole text in place of the fragments."""
        streamed = draft.text
        if text.startswith(streamed):
            self.add_arguments(draft, text[len(streamed) :])
        else:
            draft.half_pair = ""
            draft.fragments = [self._rejoin(draft, text)]

    def end_call(self, draft: CallDraft) -> None:
        """Take the protocol's signal. Empty or broken arguments wait, as a token limit may yet explain them."""
        if draft.is_signalled:
            return
        draft.is_signalled = True
        self._drop_half_pair(draft)
        arguments = read_arguments(draft.fragments)
        if arguments.value:
            self._open_calls.pop(draft.part, None)
            self.calls.end(draft, arguments)
        else:
            self._doubtful.append(draft)

    def end_draft(self, draft: Draft | None) -> None:
        if isinstance(draft, CallDraft):
            self.end_call(draft)
        elif isinstance(draft, TextDraft):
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
        has_calls = any(draft.ended or not draft.recovered_from for draft in self.calls.drafts)
        self.outcome.stop("tool_calls" if reason == "end" and has_calls else reason, word, detail)
        if is_last or self.outcome.cut_by:
            self.settle_calls()
        else:
            for draft in list(self._open_calls.values()):
                self.end_call(draft)
        self.journal.events.append(Stopped(self.journal.frame, self.outcome.reason or reason, word or None))

    def fail(self, failure: Failure) -> None:
        self._text.flush(is_cut=True)
        self.outcome.fail(failure)

    def settle_calls(self) -> None:
        """End every call that is still open."""
        for draft in self._open_calls.values():
            self._drop_half_pair(draft)
            arguments = read_arguments(draft.fragments)
            was_left_behind = draft is not self.calls.drafts[-1] and self.outcome.reason == "length"
            is_whole = arguments.value is not None and was_left_behind
            if draft.is_signalled and self.outcome.reason != "length":
                is_whole = arguments.value is not None or self.outcome.reason != "blocked"
            self.calls.end(draft, arguments, None if is_whole else self.outcome.cut_by)
            if not is_whole and self.outcome.cut_by:
                self.outcome.unfinished.add(draft.id)
            draft.is_signalled = True
        self._open_calls.clear()
        self._doubtful.clear()

    def close(self) -> None:
        self._text.flush(is_cut=self.outcome.cut_by is not None)
        for draft in self.drafts:
            self._drop_half_pair(draft)
            if isinstance(draft, CallDraft) and draft.ended and draft.has_late_fragments:
                self.calls.revise(draft)
        self.settle_calls()
        for draft in self.drafts:
            replaced: set[str] = set()
            storable(draft.opaque, replaced)
            for what in sorted(replaced):
                self.journal.report(codes.VALUE_REPLACED, f"A part held {what}, which was replaced.", frame=draft.frame)
        if not self.calls.drafts:
            self._text.check_reasoning(self.drafts)
        self.outcome.review(self.calls.drafts, is_silent=all(map(_says_nothing, self.drafts)))

    def parts(self) -> tuple[Part, ...]:
        parts: list[Part] = []
        for draft in self.drafts:
            opaque = storable(draft.opaque, set())
            if isinstance(draft, CallDraft) and not draft.is_withdrawn:
                parts.append(self.calls.snapshot(draft).model_copy(update={"opaque": opaque}))
            elif isinstance(draft, NativeDraft):
                parts.append(Native(kind=draft.kind, opaque=opaque))
            elif isinstance(draft, ReasoningDraft):
                parts.append(Reasoning(text=draft.text, opaque=opaque))
            elif isinstance(draft, TextDraft):
                # The line breaks between recovered calls are no answer, and some providers refuse blank text.
                text = "" if draft.has_leaked_call and draft.text.isspace() else draft.text
                if text or opaque:
                    parts.append(Text(text=text, opaque=opaque))
        return tuple(parts)

    def _open(self, kind: type[AnyDraft], opaque: JsonObject | None) -> AnyDraft:
        # The model has moved on, so no limit cut these short.
        for doubtful in self._doubtful:
            del self._open_calls[doubtful.part]
            self.calls.end(doubtful, read_arguments(doubtful.fragments))
        self._doubtful.clear()
        draft = kind(len(self.drafts), self.journal.frame, {} if opaque is None else opaque)
        self.drafts.append(draft)
        return draft

    def _rejoin(self, draft: Draft, text: str) -> str:
        text, draft.half_pair = draft.half_pair + text, ""
        if text and "\ud800" <= text[-1] <= "\udbff":
            text, draft.half_pair = text[:-1], text[-1]
        mended = well_formed(text)
        if mended.count("\ufffd") > text.count("\ufffd"):
            self._report_half_pair(draft)
        return mended

    def _drop_half_pair(self, draft: Draft) -> None:
        if draft.half_pair:
            draft.half_pair = ""
            draft.fragments.append("\ufffd")
            self._report_half_pair(draft)

    def _report_half_pair(self, draft: Draft) -> None:
        call = draft if isinstance(draft, CallDraft) else None
        self.journal.report(codes.VALUE_REPLACED, "Half a surrogate pair was replaced with U+FFFD.", call)


def _says_nothing(draft: Draft) -> bool:
    return isinstance(draft, ReasoningDraft) or (isinstance(draft, TextDraft) and not draft.text.strip())
