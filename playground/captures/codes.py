"""Findings about how a capture was read. They are kept with its request's findings."""

from translators.findings import FindingKind

DIALECT_CHOSEN = FindingKind(
    "dialect-chosen", "info", "translation", "The capture is read in the dialect that you chose."
)
CAPTURE_NOTE = FindingKind(
    "capture-note", "info", "translation", "Something was dropped, skipped or converted as the capture was read."
)
REQUEST_UNREAD = FindingKind(
    "request-unread", "warning", "request", "A captured request could not be read, so only its bytes are kept."
)
