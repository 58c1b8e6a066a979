"""Removes a capture's credentials, and lists them in its notes."""

from dataclasses import replace

from translators.captures.capture import Capture
from translators.redaction import Redaction, describe_removals


def redact_capture(capture: Capture, redaction: Redaction | None = None) -> Capture:
    """`redaction` may already know some, such as those of the curl command whose output this is."""
    redaction = redaction or Redaction()
    request, response = capture.request_body, capture.response_body
    # Headers come before bodies, and the request before the response, since the later ones repeat the earlier.
    redacted = replace(
        capture,
        request_headers=redaction.request_headers(capture.request_headers, request or b""),
        url=redaction.url(capture.url),
        response_headers=redaction.response_headers(capture.response_headers),
        request_body=request and redaction.body(request, "the request body"),
        response_body=response and redaction.body(response, "the response body", is_reply=True),
        model=redaction.text(capture.model, "the model's name"),
    )
    # A header may repeat what only a body gave away.
    return replace(
        redacted,
        request_headers=redaction.request_headers(redacted.request_headers),
        response_headers=redaction.response_headers(redacted.response_headers),
        chunks=_fitted(capture.chunks, len(redacted.response_body or b"")),
        notes=(*capture.notes, *filter(None, [describe_removals(redaction.removals)])),
    )


def _fitted(chunks: tuple[tuple[int, float | None], ...], size: int) -> tuple[tuple[int, float | None], ...]:
    """A removal changes the body's length, and the last chunks make up the difference."""
    fitted = []
    for number, (length, at_ms) in enumerate(chunks, 1):
        if length := size if number == len(chunks) else min(length, size):
            fitted.append((length, at_ms))
            size -= length
    return tuple(fitted)
