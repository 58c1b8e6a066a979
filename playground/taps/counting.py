"""Counts what passed a tap and is not in its recording. The counts wait in memory until the database takes them."""

import asyncio
from dataclasses import dataclass

from django.db import Error
from django.db.models import F

from playground.base import database
from playground.base.bus import Alert, SessionChanged, bus
from playground.base.raw_text import show_controls
from playground.runs.lines import clip
from playground.taps.models import Tap
from playground.taps.passage import Passage
from translators.redaction import redact_url

SAVE_EVERY_S = 1
_FIELDS = {"other": ("other_count", "last_other"), "missed": ("missed_count", "last_miss")}


@dataclass
class _Count:
    session_id: str
    count: int = 0
    last: str = ""


class Counts:
    def __init__(self) -> None:
        self._unsaved: dict[tuple[int, str], _Count] = {}

    def add_other(self, passage: Passage) -> None:
        outcome = passage.status or passage.ending_detail
        self._add(passage.tap, "other", f"{passage.method} {redact_url(passage.url.partition('?')[0])}: {outcome}")

    def add_miss(self, tap: Tap, reason: str) -> None:
        if (tap.id, "missed") not in self._unsaved:
            bus.publish(Alert(tap.session_id, f"A call reached its provider, but was not recorded. {reason}"))
        self._add(tap, "missed", reason)

    async def serve(self) -> None:
        while True:
            await asyncio.sleep(SAVE_EVERY_S)
            await self.save()

    async def save(self) -> None:
        for key in list(self._unsaved):
            if (unsaved := self._unsaved.pop(key, None)) is None:
                continue
            counted, named = _FIELDS[key[1]]
            changes = {counted: F(counted) + unsaved.count, named: unsaved.last}
            try:
                await database.write(Tap.objects.filter(id=key[0]).update, **changes)
            except Error:
                self._unsaved.setdefault(key, _Count(unsaved.session_id, 0, unsaved.last)).count += unsaved.count
            else:
                bus.publish(SessionChanged(unsaved.session_id))

    def _add(self, tap: Tap, kind: str, last: str) -> None:
        unsaved = self._unsaved.setdefault((tap.id, kind), _Count(tap.session_id))
        unsaved.count, unsaved.last = unsaved.count + 1, clip(show_controls(last), 300)
