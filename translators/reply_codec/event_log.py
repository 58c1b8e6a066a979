"""The events and findings of one reply, each tied to the frame being read."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from translators.events import Event, Found
from translators.findings import Finding, FindingKind
from translators.findings.reply_codes import IRREGULAR_STREAM, UNKNOWN_EVENT
from translators.reply_codec.buffers import CallBuffer
from translators.text import well_formed

# A hostile body could otherwise yield a finding for every few bytes.
MAX_FINDINGS_PER_CODE = 200


class EventLog:
    def __init__(self) -> None:
        self.frame = 0
        self.events: list[Event] = []
        self.findings: list[Finding] = []
        # Frames whose text gave no event yet, because it may be part of a leaked call.
        self.held_frames: list[int] = []
        self._seen: set[Hashable] = set()
        self._counts: Counter[str] = Counter()

    def report(self, kind: FindingKind, message: str, call: CallBuffer | None = None, **details: Any) -> None:
        """Record a finding, unless the same was already said about the same call."""
        call_id = call.id if call else None
        key = (kind.code, message, call_id)
        if key in self._seen or self._counts[kind.code] >= MAX_FINDINGS_PER_CODE:
            return
        self._seen.add(key)
        self._counts[kind.code] += 1
        if self._counts[kind.code] == MAX_FINDINGS_PER_CODE:
            message += " Later findings with this code are left out."
        self.add(kind.found(well_formed(message), **({"frame": self.frame, "call_id": call_id} | details)))

    def irregular(self, message: str, call: CallBuffer | None = None, **details: Any) -> None:
        self.report(IRREGULAR_STREAM, message, call, **details)

    def skip_alternatives(self, noun: str) -> None:
        message = f"The reply has several {noun}. Only the first is read."
        self.report(UNKNOWN_EVENT, message, blame="nobody", hint="See the raw frames for the others.")

    def add(self, finding: Finding) -> None:
        self.findings.append(finding)
        self.events.append(Found(self.frame, finding))
