"""An open cell: the authored and the sent schema, with what changed marked in both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.safestring import SafeString

from playground.base.severity import rank
from playground.pages.support.highlight import highlight_value
from playground.portability.judging import Cell
from translators.findings import Finding, request_codes
from translators.pointers import enclosing_pointers, join_pointer, nearest_existing, resolve_pointer
from translators.schema import TranslatedSchema
from translators.schema.sent import sent_schema
from translators.target import Target
from translators.tool import Tool

MAX_CHANGES = 60


@dataclass(frozen=True)
class Change:
    finding: Finding
    # The places to scroll to. Empty when the change is about the tool or its schema as a whole.
    authored_pointer: str
    sent_pointer: str

    @property
    def has_hint(self) -> bool:
        """That one's hint points to the translation, which the cell offers in its own way."""
        return self.finding.hint != request_codes.SCHEMA_NOT_ACCEPTED.hint


@dataclass(frozen=True)
class SideBySide:
    changes: list[Change]
    unlisted_count: int
    authored: SafeString
    # None when no schema is sent.
    sent: SafeString | None


def side_by_side(tool: Tool, tools: Sequence[Tool], target: Target, cell: Cell) -> SideBySide:
    translated = sent_schema(tool, target, tools)
    sent = translated.schema
    differences = list(_differences(tool, translated))
    findings = sorted(cell.findings, key=rank)
    changes = [_place(finding, tool, translated, differences) for finding in findings[:MAX_CHANGES]]
    authored_marks, sent_marks = {}, dict.fromkeys(differences, "info")
    for change in reversed(changes):
        authored_marks[change.authored_pointer] = change.finding.severity
        if change.sent_pointer in differences or change.sent_pointer == change.authored_pointer != "":
            sent_marks[change.sent_pointer] = change.finding.severity
        else:
            # An empty mark paints nothing, but gives the page a line to scroll to.
            sent_marks[change.sent_pointer] = ""
    authored_marks.pop("", None)
    return SideBySide(
        changes,
        len(findings) - len(changes),
        highlight_value(tool.parameters, authored_marks),
        highlight_value(sent, sent_marks) if sent else None,
    )


def _place(finding: Finding, tool: Tool, translated: TranslatedSchema, differences: list[str]) -> Change:
    authored = nearest_existing(tool.parameters, finding.pointer) if finding.tool else ""
    sent = next(iter(translated.sent_pointers(authored)), "") if finding.tool else ""
    if finding.change == "described" and join_pointer(sent, "description") in differences:
        sent = join_pointer(sent, "description")
    return Change(finding, authored, sent)


def _differences(tool: Tool, translated: TranslatedSchema) -> Iterator[str]:
    """The smallest parts of the sent schema that do not read as their authored source does."""
    origins = translated.origins or {}
    holders = {holder for pointer in origins if pointer for holder in enclosing_pointers(pointer.rpartition("/")[0])}

    def is_as_authored(value: Any, pointer: str) -> bool:
        try:
            is_renamed = pointer.rpartition("/")[2] != origins[pointer].rpartition("/")[2]
            return not is_renamed and bool(resolve_pointer(tool.parameters, origins[pointer]) == value)
        except LookupError:
            return False

    def walk(value: Any, pointer: str) -> Iterator[str]:
        if is_as_authored(value, pointer):
            return
        if pointer not in holders or not isinstance(value, dict | list):
            yield pointer
            return
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(item, join_pointer(pointer, key))

    if origins:
        yield from walk(translated.schema, "")
