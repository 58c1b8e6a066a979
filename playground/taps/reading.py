"""From the bytes of a request that passed a tap to what is recorded of it. A helper process can do this."""

from dataclasses import replace

from playground.base.endings import ExchangeEnded
from playground.connections.inflating import Inflater
from playground.traffic.examining import Examined, examine
from translators.captures import Capture
from translators.captures.identity import identify, request_object
from translators.captures.redacting import redact_capture
from translators.limits import MAX_REPLY_BYTES, MEGABYTE
from translators.redaction.envelope import redact_url, secrets_in_header, secrets_in_url
from translators.redaction.names import is_credential_header, is_placeholder
from translators.requests import detect_request_dialect
from translators.untyped import as_objects

_TOO_LARGE = f"The request passed whole, but only its first {MAX_REPLY_BYTES // MEGABYTE} MB are recorded."


def read_call(capture: Capture) -> Examined | None:
    """None if it is no call to a model. `provider` counts only where the host does not tell."""
    capture = _inflated(capture)
    if not (dialect := _dialect_of(capture)):
        return None
    identified = identify(redact_capture(capture))
    return examine(replace(identified, dialect=dialect, provider=identified.provider or capture.provider))


def keys_in(capture: Capture) -> list[str]:
    """The app's own credentials, which a reply may repeat."""
    headers = capture.request_headers.items()
    found = [each for name, value in headers if is_credential_header(name) for each in secrets_in_header(name, value)]
    found += secrets_in_url(capture.url, redact_url(capture.url))
    return [secret for secret in found if secret and not is_placeholder(secret)]


def _dialect_of(capture: Capture) -> str | None:
    # Counting tokens takes the same body, but no model answers.
    if capture.url.partition("?")[0].lower().endswith("tokens"):
        return None
    if dialect := detect_request_dialect(None, capture.url):
        return dialect
    # At an address of a gateway's own, a list of messages tells a call from, say, a request for embeddings.
    body = request_object(capture.request_body)
    has_messages = any("role" in each for value in body.values() for each in as_objects(value)[:1])
    return detect_request_dialect(body) if has_messages else None


def _inflated(capture: Capture) -> Capture:
    headers, body = dict(capture.request_headers), bytearray()
    try:
        for piece in Inflater(headers.pop("content-encoding", "")).feed(capture.request_body or b""):
            body += piece
            if len(body) > MAX_REPLY_BYTES:
                return replace(capture, request_body=bytes(body[:MAX_REPLY_BYTES]), notes=(_TOO_LARGE,))
    except ExchangeEnded as ended:
        # Compressed, it could hold a key that cannot be seen and taken out.
        return replace(capture, request_body=None, notes=(f"The request is not recorded. {ended.detail}",))
    if headers == capture.request_headers:
        return capture
    headers.pop("content-length", None)
    note = f"The request was sent compressed, as {capture.request_headers['content-encoding'][:60]}."
    return replace(capture, request_headers=headers, request_body=bytes(body), notes=(note,))
