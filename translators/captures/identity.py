"""Works out a capture's dialect, provider and model."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urlsplit

from translators.captures.capture import Capture
from translators.captures.pastes.messages import is_from_framework
from translators.decoding.detect import detect_reply_dialect, dialect_of_payload
from translators.json_text import STRETCH, JsonError, load_clean_json, load_json
from translators.providers import PROVIDERS
from translators.registry import DIALECTS
from translators.requests import detect_request_dialect
from translators.requests.detection import HISTORY_FIELDS
from translators.untyped import as_object, as_objects

# Vertex AI and Azure name the model in the path, whatever the dialect.
_MODEL_IN_PATH = re.compile(r"/models/([^/:]+):|/deployments/([^/]+)/")
_MODEL_IN_REPLY = re.compile(rb'"model(?:Version)?"\s*:\s*"([^"\\]{1,200})"')
_LONGEST_MODEL_NAME = 300
# An agent's late requests are of this size. `load_json` would take four times as long, to let other threads in.
_QUICKLY_PARSED_BYTES = 3 * STRETCH
# Any server may listen on a local port, so those rows say nothing about who answered.
_HOSTS = [
    (provider.id, re.sub(r"\\\{\w+\\\}", r"[\\w-]+", re.escape(urlsplit(provider.base_url).netloc)))
    for provider in PROVIDERS.values()
    if provider.base_url.startswith("https://")
] + [(provider.id, provider.other_hosts) for provider in PROVIDERS.values() if provider.other_hosts]


def is_request(document: Any) -> bool:
    return isinstance(document, dict) and any(isinstance(document.get(name), str | list) for name in HISTORY_FIELDS)


def is_plain_request(document: Any) -> bool:
    """Not a printed reply or a framework's state, which may have such a field too."""
    turns = as_objects(as_object(document).get("messages"))
    return is_request(document) and not dialect_of_payload(document) and not any(map(is_from_framework, turns[:1]))


def identify(capture: Capture) -> Capture:
    request = request_object(capture.request_body)
    # What came back counts for more than what was sent: a request may be in the wrong dialect for its endpoint.
    dialect = detect_reply_dialect(capture.response_body or b"") or capture.dialect
    if dialect is None and is_request(request):
        dialect = detect_request_dialect(request, capture.url)
    return replace(capture, dialect=dialect, provider=_provider_at(capture.url), model=_model(capture, request))


def request_object(body: bytes | None) -> dict[str, Any]:
    if body and STRETCH < len(body) <= _QUICKLY_PARSED_BYTES:
        with suppress(ValueError):
            return as_object(load_clean_json(body))
    try:
        document = load_json(body or b"{}", non_finite=float)
    except JsonError:
        return {}
    return document if isinstance(document, dict) else {}


def _provider_at(url: str) -> str | None:
    try:
        host = urlsplit(url if "//" in url else f"//{url}").netloc.rpartition("@")[2].lower().removesuffix(":443")
    except ValueError:
        return None
    return next((provider for provider, pattern in _HOSTS if re.fullmatch(pattern, host)), None)


def _model(capture: Capture, request: dict[str, Any]) -> str:
    if isinstance(model := request.get("model", capture.model or None), str):
        return model[:_LONGEST_MODEL_NAME].encode(errors="replace").decode()
    for dialect in DIALECTS.values():
        if (found := dialect.route.find(capture.url[:2_000])) and found.model:
            return found.model
    if in_path := _MODEL_IN_PATH.search(capture.url[:2_000]):
        return unquote(in_path[in_path.lastindex or 0])
    # Only the envelope counts: a call may well have an argument named `model`.
    body = capture.response_body or b""
    envelopes = re.sub(rb'"(?:args|input|arguments)"\s*:\s*\{[^{}]*+', b"", body[:200_000])
    in_reply = _MODEL_IN_REPLY.search(envelopes)
    return in_reply[1].decode(errors="replace") if in_reply else ""
