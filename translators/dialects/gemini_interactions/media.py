"""Images, documents, sound and video in an Interactions request."""

from translators.dialects.gemini.media import read_source
from translators.media_types import DOCUMENT_TYPES, RASTER_TYPES, UNKNOWN
from translators.parts import Media
from translators.request_codec.media import MediaCodec, Spot
from translators.request_codec.wire import present
from translators.untyped import as_string
from translators.values import JsonObject

_TYPES = {
    "image": (*RASTER_TYPES, "image/heic", "image/heif", "image/bmp", "image/tiff"),
    "document": DOCUMENT_TYPES,
    "audio": tuple(f"audio/{name}" for name in ("wav", "mpeg", "aiff", "aac", "ogg", "flac", "m4a", "opus", "webm")),
    "video": tuple(f"video/{name}" for name in ("mp4", "mpeg", "mov", "avi", "x-flv", "webm", "wmv", "3gpp")),
}


def _read(block: JsonObject) -> Media | None:
    kind = as_string(block.get("type"))
    # MCP's blocks differ only in `mimeType`.
    if kind not in _TYPES or "mimeType" in block:
        return None
    media_type = block.get("mime_type") or (UNKNOWN if kind == "document" else f"{kind}/*")
    return read_source(media_type, block.get("data"), block.get("uri"))


def _write(media: Media, spot: Spot) -> JsonObject | None:
    kind = media.family if media.family in _TYPES else "document"
    is_known = media.media_type in _TYPES[kind]
    is_vague_link = media.media_type.endswith("/*") and not media.data
    if not (is_known or is_vague_link) or (spot.in_result and kind in ("audio", "video")):
        return None
    media_type = media.media_type if is_known else ""
    return present(type=kind, mime_type=media_type, data=media.data, uri=media.url or media.file_id)


MEDIA = MediaCodec(_read, _write, ("type", "mime_type", "data", "uri"))
