"""Tells a reply's dialect from its bytes."""

from translators.framing import Frame, Framer
from translators.json_text import JsonError, load_json
from translators.registry import DIALECTS
from translators.untyped import as_object, as_string
from translators.values import JsonObject

_STEP_BYTES = 64_000
_FRAMES_TRIED = 1_000
_BINARY_DIALECT = next(dialect.id for dialect in DIALECTS.values() if dialect.streams_binary)


def detect_reply_dialect(body: bytes) -> str | None:
    """Return None where the bytes cannot tell, as with most error bodies."""
    framer = Framer()
    for start in range(0, len(body), _STEP_BYTES):
        frames = framer.feed(body[start : start + _STEP_BYTES])
        if (dialect := _first_dialect(frames)) or (frames and frames[-1].index > _FRAMES_TRIED):
            return dialect
    return _first_dialect(framer.close())


def dialect_of_payload(payload: JsonObject, frame_name: str = "") -> str | None:
    kind = as_string(payload.get("type")) or frame_name
    likenesses = {dialect.id: dialect.reply_likeness(payload, kind) for dialect in DIALECTS.values()}
    surest = max(likenesses, key=likenesses.__getitem__)
    return surest if likenesses[surest] else None


def _first_dialect(frames: list[Frame]) -> str | None:
    for frame in frames:
        if frame.binary and not frame.damage:
            return _BINARY_DIALECT
        try:
            payload = as_object(load_json(frame.data, lenient=True))
        except JsonError:
            continue
        if dialect := dialect_of_payload(payload, frame.name):
            return dialect
    return None
