"""What can be found while reading tool definitions."""

from translators.findings.model import FindingKind

SERVER_TOOL_SKIPPED = FindingKind(
    "server-tool-skipped", "info", "request", "A built-in or free-form tool has no JSON Schema, so it was not imported."
)
TOOL_UNREADABLE = FindingKind(
    "tool-unreadable", "warning", "request", "A part of the input could not be read as a tool. The rest was imported."
)
PASTE_CONVERTED = FindingKind(
    "paste-converted",
    "info",
    "translation",
    "The tools were taken out of a script, a log or printed objects.",
)
TOOL_LIST_PARTIAL = FindingKind(
    "tool-list-partial",
    "warning",
    "request",
    "An MCP server gave one page of its tools, and has more.",
    "Ask for `tools/list` again with the value of `nextCursor` as `cursor`, and import the answer too.",
)
TOOL_NAME_INVENTED = FindingKind(
    "tool-name-invented",
    "info",
    "schema",
    "A schema was imported without a tool name, so it was given one.",
    "Rename the tool.",
)
TOOL_NAME_REPEATED = FindingKind(
    "tool-name-repeated", "warning", "schema", "Two imported tools have the same name.", "Rename one, or leave it out."
)
SCHEMA_NORMALISED = FindingKind(
    "schema-normalised",
    "info",
    "translation",
    "A schema was in another format, and was converted to JSON Schema on import.",
)
CREDENTIAL_REMOVED = FindingKind(
    "credential-removed", "info", "request", "What may be a credential was removed. The message says where."
)
TOOL_NAME_INVALID = FindingKind(
    "tool-name-invalid",
    "warning",
    "schema",
    "A tool's name is empty, or is one that some providers refuse.",
    "Every provider takes up to 64 letters, digits and underscores that do not start with a digit.",
)
SCHEMA_INVALID = FindingKind("schema-invalid", "error", "schema", "A tool's parameters are not a valid JSON Schema.")
SCHEMA_SUSPICIOUS = FindingKind(
    "schema-suspicious", "warning", "schema", "A schema is valid, but is unlikely to mean what its author intended."
)
