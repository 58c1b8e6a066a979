"""Findings, and the catalogue of their codes. A code never changes its meaning."""

from translators.findings import (
    app_codes,
    refusal_codes,
    reply_codes,
    request_codes,
    schema_codes,
    server_codes,
    tool_codes,
)
from translators.findings.model import Blame, Finding, FindingKind, SchemaChange, Severity

KINDS_BY_STAGE: dict[str, list[FindingKind]] = {
    stage: [value for value in vars(module).values() if isinstance(value, FindingKind)]
    for stage, module in {
        "Tools": tool_codes,
        "Schemas": schema_codes,
        "Requests": request_codes,
        "Refusals at some providers": refusal_codes,
        "Replies": reply_codes,
        "From one turn to the next": app_codes,
        "MCP servers": server_codes,
    }.items()
}

__all__ = ["KINDS_BY_STAGE", "Blame", "Finding", "FindingKind", "SchemaChange", "Severity"]
