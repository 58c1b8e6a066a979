"""The list of tools in the sidebar."""

from collections.abc import Sequence
from dataclasses import dataclass

from playground.pages.tools.report import Report, report_on
from playground.sessions.draft import ToolEntry


@dataclass(frozen=True)
class ToolList:
    entries: Sequence[ToolEntry]

    @property
    def rows(self) -> list[tuple[ToolEntry, Report]]:
        return [(entry, report_on(entry.tool)) for entry in self.entries]

    @property
    def enabled_count(self) -> int:
        return sum(entry.enabled for entry in self.entries)
