"""Turns what the leak scanner finds into calls, which may be shown while their markup is still open."""

from collections.abc import Callable

from translators.decoding.arguments import read_arguments
from translators.decoding.calls import CallBook
from translators.decoding.drafts import CallDraft
from translators.decoding.journal import Journal
from translators.decoding.wire_values import excerpt
from translators.events import ArgumentsDelta
from translators.findings.reply_codes import LEAKED_CALL
from translators.leaks import LeakedCall, LeakFailed, LeakGrew
from translators.text import (
    well_formed,
)


class Recovery:
    def __init__(
        self, journal: Journal, calls: CallBook, open_draft: Callable[[], CallDraft], *, previews: bool
    ) -> None:
        self._journal = journal
        self._calls = calls
        self._open_draft = open_draft
        self._previews = previews
        self._growing: CallDraft | None = None

    def take(self, leak: LeakedCall | LeakGrew | LeakFailed) -> None:
        if isinstance(leak, LeakedCall):
            self._end(leak)
        elif isinstance(leak, LeakFailed):
            self._withdraw()
        elif self._previews:
            self._growing = self._growing or self._start(leak)
            self._add(self._growing, well_formed(leak.arguments_text))

    def _start(self, leak: LeakedCall | LeakGrew) -> CallDraft:
        draft = self._open_draft()
        draft.name, draft.recovered_from = well_formed(leak.name), leak.family
        self._calls.start(draft)
        return draft

    def _add(self, draft: CallDraft, text: str) -> None:
        if text:
            draft.fragments.append(text)
            self._journal.events.append(ArgumentsDelta(self._journal.frame, draft.part, text))

    def _withdraw(self) -> None:
        if self._growing:
            self._calls.withdraw(self._growing)
            self._growing = None

    def _end(self, leak: LeakedCall) -> None:
        if self._growing and self._growing.name != leak.name:
            self._withdraw()
        draft, self._growing = self._growing or self._start(leak), None
        whole, shown = well_formed(leak.arguments_text), draft.text
        if whole.startswith(shown):
            self._add(draft, whole[len(shown) :])
        draft.fragments, draft.is_signalled = [whole], True
        message = f"A call to `{excerpt(draft.name)}` was written as text, in {leak.family} markup, and was recovered."
        self._journal.report(LEAKED_CALL, message, draft, frame=leak.frame)
        self._calls.end(draft, read_arguments(draft.fragments))
