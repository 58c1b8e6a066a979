"""The model calls among a HAR's entries, with an account of what was left out."""

from collections.abc import Iterable, Iterator
from typing import Any

from translators.captures.capture import Capture
from translators.captures.har import read_entry
from translators.captures.identity import identify
from translators.captures.redacting import redact_capture
from translators.errors import InputError

_LISTED_FAULTS = 5


class HarCalls(Iterator[Capture]):
    """Yields each call, identified and redacted. The counts and the notes are complete once it has ended.

    An `InputError` among the entries stands for one that could not be parsed. With no call at all, it raises one.
    """

    def __init__(self, entries: Iterable[Any], file_notes: list[str] | None = None) -> None:
        self.entry_count = self.call_count = self.unreadable_count = 0
        self._faults: list[InputError] = []
        # The source of the entries adds to these as it reads.
        self._file_notes = [] if file_notes is None else file_notes
        self._calls = self._read(entries)

    def __next__(self) -> Capture:
        return next(self._calls)

    @property
    def notes(self) -> list[str]:
        notes = [*self._file_notes, *(f"An entry was skipped: {fault}" for fault in self._faults)]
        if self.call_count < self.entry_count:
            notes.append(f"{self.call_count} of the HAR's {self.entry_count} entries were read as calls to a model.")
        return notes

    def _read(self, entries: Iterable[Any]) -> Iterator[Capture]:
        yield from filter(None, map(self._call_in, entries))
        if not self.call_count:
            reason = " ".join(
                [f"None of this HAR's {self.entry_count} entries is a call to a model.", *self._file_notes]
            )
            raise self._faults[0] if self._faults else InputError(reason, pointer="/log/entries")

    def _call_in(self, entry: Any) -> Capture | None:
        self.entry_count += 1
        try:
            if isinstance(entry, InputError):
                raise entry
            post = read_entry(entry, f"/log/entries/{self.entry_count - 1}")
        except InputError as fault:
            self.unreadable_count += 1
            if len(self._faults) < _LISTED_FAULTS:
                # A copy, since the traceback would keep the entry in memory.
                self._faults.append(InputError(fault.reason, line=fault.line, pointer=fault.pointer))
            return None
        if post is None or not (call := identify(post)).dialect:
            return None
        self.call_count += 1
        return redact_capture(call)
