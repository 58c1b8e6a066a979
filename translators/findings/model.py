"""A finding says what changed or went wrong, where, whose fault it is and what to try."""

from dataclasses import dataclass
from typing import Any, Literal

from translators.values import Value

Severity = Literal["info", "warning", "error"]
Blame = Literal["schema", "request", "translation", "provider", "model", "nobody", "app", "server"]
SchemaChange = Literal["rewritten", "described", "dropped", "unenforced", "refused"]


class Finding(Value):
    code: str
    severity: Severity
    blame: Blame
    message: str
    hint: str = ""
    # Into the call's arguments if `call_id` is set, else into the authored schema of `tool`, else into the request.
    pointer: str = ""
    tool: str | None = None
    call_id: str | None = None
    # For a finding about arguments: the rule in the authored schema.
    schema_pointer: str | None = None
    frame: int | None = None
    change: SchemaChange | None = None


@dataclass(frozen=True)
class FindingKind:
    """A stable code with its defaults. The docs' table of codes is generated from these."""

    code: str
    severity: Severity
    blame: Blame
    meaning: str
    hint: str = ""

    def found(self, message: str, **details: Any) -> Finding:
        defaults = {"code": self.code, "severity": self.severity, "blame": self.blame, "hint": self.hint}
        return Finding(message=message, **(defaults | details))
