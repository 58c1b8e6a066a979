"""What an MCP server can get wrong when one of its tools is run."""

from translators.findings.model import FindingKind

CONTENT_BLOCK_MALFORMED = FindingKind(
    "content-block-malformed", "error", "server",
    "A block in the `content` of an MCP result lacks a field, has a wrong one, or is of no known type.",
    "Return `text`, `image`, `audio`, `resource` or `resource_link` blocks. Bytes go in plain Base64, with `mimeType`.",
)  # fmt: skip
STRUCTURED_CONTENT_INVALID = FindingKind(
    "structured-content-invalid", "error", "server",
    "The `structuredContent` of an MCP result breaks the tool's `outputSchema`.",
    "Correct the result or the schema. Clients may refuse the whole result.",
)  # fmt: skip
STRUCTURED_CONTENT_MISSING = FindingKind(
    "structured-content-missing", "error", "server",
    "A tool declares an `outputSchema`, and its result has no `structuredContent`.",
    "Return `structuredContent`, or remove the schema.",
)  # fmt: skip
STRUCTURED_CONTENT_UNCHECKED = FindingKind(
    "structured-content-unchecked", "warning", "server",
    "The `structuredContent` of an MCP result was not checked, because the schema is broken or a limit was passed.",
)  # fmt: skip
SERVER_FAILED = FindingKind(
    "server-failed", "error", "server",
    "An MCP server gave no result: it did not start, died, took too long, returned too much or answered with an error.",
)  # fmt: skip
SERVER_NOTE = FindingKind(
    "server-note", "warning", "server",
    "An MCP server did something else that its author should know of, such as printing text on standard output.",
)  # fmt: skip
