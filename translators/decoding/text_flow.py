"""Passes the visible text through the scanner for leaked calls, and reports what that finds."""

from collections.abc import Iterable, Mapping
from itertools import accumulate

from translators.decoding.drafts import Draft, ReasoningDraft, TextDraft
from translators.decoding.journal import Journal
from translators.decoding.recovery import Recovery
from translators.decoding.wire_values import excerpt
from translators.events import TextDelta
from translators.findings import reply_codes as codes
from translators.leaks import THOUGHT_CLOSERS, THOUGHT_OPENERS, LeakedCall, LeakedFragment, LeakScanner, Scanned
from translators.tool import Tool


class TextFlow:
    def __init__(self, journal: Journal, tools: Mapping[str, Tool], recovery: Recovery, recovers: bool) -> None:
        self._journal = journal
        self._tools = tools
        self._recovery = recovery
        self._recovers = recovers
        self._scanner = LeakScanner(tools)
        self._draft: TextDraft | None = None
        # Each with how many of its draft's fragments came before it.
        self._stray_markup: list[tuple[LeakedFragment, int]] = []

    def add(self, draft: TextDraft, text: str) -> None:
        self._draft = draft
        if not self._recovers:
            self._show(draft, text)
        if items := self._scanner.feed(text, self._journal.frame):
            self._take(draft, items)
        else:
            self._journal.held_frames.append(self._journal.frame)

    def flush(self, *, is_cut: bool = False) -> None:
        if self._draft:
            draft, self._draft = self._draft, None
            self._take(draft, self._scanner.flush(is_cut=is_cut))
            if self._stray_markup:
                self._report_stray_markup(draft)

    def check_reasoning(self, drafts: Iterable[Draft]) -> None:
        for draft in drafts:
            scanner = LeakScanner(self._tools)
            for item in scanner.feed(_reasoning_of(draft), draft.frame) + scanner.flush():
                if isinstance(item, LeakedCall):
                    message = f"The reasoning holds a call to `{excerpt(item.name)}` in {item.family} markup."
                    self._journal.report(codes.CALL_IN_REASONING, message, frame=draft.frame)

    def _take(self, draft: TextDraft, items: list[Scanned]) -> None:
        for item in items:
            if isinstance(item, str):
                if self._recovers:
                    self._show(draft, item)
            elif isinstance(item, LeakedFragment):
                self._stray_markup.append((item, len(draft.fragments)))
            elif self._recovers:
                draft.has_leaked_call = draft.has_leaked_call or isinstance(item, LeakedCall)
                self._recovery.take(item)
            elif isinstance(item, LeakedCall):
                message = (
                    f"A call to `{excerpt(item.name)}` was written as text, in {item.family} markup. "
                    "Recovery is off, so it stays text."
                )
                self._journal.report(codes.LEAKED_CALL, message, frame=item.frame)

    def _report_stray_markup(self, draft: TextDraft) -> None:
        """Some templates open the thinking themselves, so only its closing tag shows that a tag was just talk."""
        thought_end = max(map(draft.text.rfind, THOUGHT_CLOSERS))
        offsets = list(accumulate(map(len, draft.fragments), initial=0))
        for item, position in self._stray_markup:
            if offsets[min(position, len(draft.fragments))] > thought_end:
                message = f"The text has the call markup `{excerpt(item.marker)}`, but {item.problem}."
                self._journal.report(codes.LEAKED_FRAGMENT, message, frame=item.frame)
        self._stray_markup.clear()

    def _show(self, draft: TextDraft, text: str) -> None:
        draft.fragments.append(text)
        self._journal.events.append(TextDelta(self._journal.frame, draft.part, text))


def _reasoning_of(draft: Draft) -> str:
    if isinstance(draft, ReasoningDraft):
        return draft.text
    text = draft.text.lstrip()
    return text.partition(">")[2] if text.startswith(THOUGHT_OPENERS) else ""
