"""Tells a reply's dialect from its bytes."""

from translators.framing import Frame, Framer
from translators.json_text import JsonError, load_json
from translators.untyped import as_object, as_string
from translators.values import JsonObject

_STEP_BYTES = 64_000
_FRAMES_TRIED = 1_000
_ANTHROPIC_TYPES = ("message_start", "message_delta", "message_stop", "content_block_")
_COHERE_TYPES = ("message-", "content-", "tool-call-", "tool-plan-", "citation-")
_GEMINI_KEYS = {"candidates", "promptFeedback", "usageMetadata"}
CONVERSE_EVENTS = {"messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop"}


def detect_reply_dialect(body: bytes) -> str | None:
    """Return None where the bytes cannot tell, as with most error bodies."""
    framer = Framer()
    for start in range(0, len(body), _STEP_BYTES):
        frames = framer.feed(body[start : start + _STEP_BYTES])
        if (dialect := _first_dialect(frames)) or (frames and frames[-1].index > _FRAMES_TRIED):
            return dialect
    return _first_dialect(framer.close())


def dialect_of_payload(payload: JsonObject, frame_name: str = "") -> str | None:
    kind, keys = as_string(payload.get("type")) or frame_name, payload.keys()
    shape, message = as_string(payload.get("object")), as_object(payload.get("message"))
    if "choices" in keys or shape.startswith("chat.completion"):
        return "openai-chat"
    if "event_type" in keys or shape == "interaction":
        return "gemini-interactions"
    if kind.startswith("response.") or shape == "response" or isinstance(payload.get("output"), list):
        return "openai-responses"
    if kind.startswith(_ANTHROPIC_TYPES) or ("content" in keys and (kind == "message" or "stop_reason" in keys)):
        return "anthropic"
    if keys & _GEMINI_KEYS:
        return "gemini"
    if kind in CONVERSE_EVENTS or keys & CONVERSE_EVENTS or "message" in as_object(payload.get("output")):
        return "bedrock-converse"
    if kind.startswith(_COHERE_TYPES) or (message and "finish_reason" in keys):
        return "cohere"
    if message and keys & {"done", "created_at"}:
        return "ollama"
    if isinstance(payload.get("steps"), list):
        return "gemini-interactions"
    return "anthropic" if kind == "error" and {"error", "request_id"} <= keys else None


def _first_dialect(frames: list[Frame]) -> str | None:
    for frame in frames:
        if frame.binary and not frame.damage:
            return "bedrock-converse"
        try:
            payload = as_object(load_json(frame.data, lenient=True))
        except JsonError:
            continue
        if dialect := dialect_of_payload(payload, frame.name):
            return dialect
    return None
