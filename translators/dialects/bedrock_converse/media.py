"""Images, documents, video and sound in a Converse request. It takes bytes or a place in S3, and no other address."""

import re

from translators.media_types import BY_ENDING, UNKNOWN, encode_base64, ending_of
from translators.parts import Media
from translators.request_codec.media import MediaCodec, Spot, media_from
from translators.untyped import as_object, as_string
from translators.values import JsonObject

FORMATS = {
    "image": ("png", "jpeg", "gif", "webp"),
    "document": ("pdf", "csv", "doc", "docx", "xls", "xlsx", "html", "txt", "md"),
    "video": ("mkv", "mov", "mp4", "webm", "flv", "mpeg"),
    "audio": ("mp3", "opus", "wav", "aac", "flac", "ogg", "m4a"),
}


def _read(block: JsonObject) -> Media | None:
    kind = next((kind for kind in FORMATS if isinstance(block.get(kind), dict)), None)
    if kind is None:
        return None
    source, ending = as_object(block[kind].get("source")), as_string(block[kind].get("format"))
    media_type = BY_ENDING[ending] if ending in FORMATS[kind] else UNKNOWN if kind == "document" else f"{kind}/*"
    data = source.get("bytes") or encode_base64(as_string(source.get("text")).encode(errors="replace"))
    stored = as_object(source.get("s3Location")).get("uri")
    return media_from(media_type, data=data, file_id=stored, name=block[kind].get("name"))


def _write(media: Media, spot: Spot) -> JsonObject | None:
    ending = ending_of(media.media_type)
    kind = next((kind for kind, endings in FORMATS.items() if ending in endings), None)
    is_reachable = media.data or media.file_id.startswith("s3://")
    if kind is None or not is_reachable or (spot.in_result and kind in ("audio", "video")):
        return None
    source = {"bytes": media.data} if media.data else {"s3Location": {"uri": media.file_id}}
    return {kind: {"format": ending, **({"name": _name(media, spot)} if kind == "document" else {}), "source": source}}


def _name(media: Media, spot: Spot) -> str:
    """No two documents of a request may share a name, and few characters may stand in one."""
    words = re.findall(r"[A-Za-z0-9()\[\]-]+", media.name[:150]) or ["Document"]
    return " ".join([*words, f"({spot.number})"])


MEDIA = MediaCodec(_read, _write, ("format", "name", "bytes", "text", "uri"))
