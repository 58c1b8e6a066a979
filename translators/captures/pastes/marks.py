"""Tells what one object in a paste is, by its fields."""

import re

from translators.captures.pastes import messages
from translators.captures.pastes.sdk_shapes import USER_DATA
from translators.captures.pastes.sightings import (
    Envelope,
)
from translators.decoding.detect import dialect_of_payload
from translators.reading.pastes import Gap
from translators.reading.pastes.values import Steps
from translators.requests.detection import HISTORY_FIELDS
from translators.untyped import as_objects
from translators.values import JsonObject

LOG_FIELDS = {"level", "levelname", "severity", "log", "logger", "timestamp", "@timestamp", "time", "ts", "asctime"}
_REPLY_CONTENT = {
    "choices", "candidates", "content", "output", "message", "delta", "steps", "step", "item", "content_block",
    "contentBlockStart", "contentBlockDelta", "parts", "tool_calls", "tool_call_chunks",
}  # fmt: skip
_INCIDENTAL = re.compile(r"usage|logprob|safety|metadata|filter|annotation|citation|provider_specific", re.IGNORECASE)


def frame_dialect(value: JsonObject) -> str | None:
    if "finishReason" in value and isinstance(value.get("message"), dict) and "id" in value:
        value = {**value, "finish_reason": None}
    # A choice has a message and a finish reason too, but no id.
    is_part = "index" in value and "message" in value and "type" not in value
    is_part = is_part or (value.get("type") == "message" and "status" in value) or messages.is_from_framework(value)
    return None if is_part else dialect_of_payload(value)


def is_request(value: JsonObject) -> bool:
    histories = [value[name] for name in HISTORY_FIELDS if isinstance(value.get(name), str | list | dict | Gap)]
    turns = as_objects(histories[0]) if histories else []
    if not histories or any(map(messages.is_from_framework, turns[:1])):
        return False
    has_turns = isinstance(histories[0], list) and any("role" in turn or "parts" in turn for turn in turns)
    return has_turns or not value.keys().isdisjoint(("model", "modelId", "tools"))


def is_failure(value: JsonObject, envelope: Envelope) -> bool:
    error = value.get("error")
    if value.keys() & {"choices", "output", "steps", "event_type", "args", "role"}:
        return False
    if isinstance(error, dict):
        return bool(error.keys() & {"message", "error"})
    # Without a sign that it is the provider's, it may as well be a tool's result.
    if envelope.status is None and not envelope.is_error:
        return False
    words = (value.get(name) for name in ("error", "message", "Message", "detail"))
    # A message with a brace in it may be a wrapper's, with the provider's body inside.
    is_coded = "type" in value or "code" in value
    is_worded = any(isinstance(each, str) and (is_coded or "{" not in each) for each in words)
    return (is_worded and not value.keys() & LOG_FIELDS) or isinstance(value.get("detail"), list)


def is_vital_to_reply(steps: Steps) -> bool:
    if steps[0] == "response":
        steps = steps[1:] or ("output",)
    for step in steps:
        if step in USER_DATA:
            break
        if isinstance(step, str) and _INCIDENTAL.search(step):
            return False
    return steps[0] in _REPLY_CONTENT
