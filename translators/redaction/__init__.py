"""Finds credentials and removes them: from a reply as it arrives, and from whatever is pasted, shared or exported."""

from translators.redaction.envelope import is_secret_header, redact_metadata, redact_url
from translators.redaction.names import REMOVED, looks_like_key
from translators.redaction.redaction import Redaction, Removal, describe_removals, find_credentials, list_removals
from translators.redaction.stream import StreamRedactor, redact_text

__all__ = [
    "REMOVED",
    "Redaction",
    "Removal",
    "StreamRedactor",
    "describe_removals",
    "find_credentials",
    "is_secret_header",
    "list_removals",
    "looks_like_key",
    "redact_metadata",
    "redact_text",
    "redact_url",
]
