"""Images, documents, sound and video in a generateContent request."""

import re

from translators.dialects.gemini.parse import camel_keys
from translators.media_types import PDF, SOME_IMAGE
from translators.parts import Media
from translators.request_codec.media import MediaCodec, Spot, media_from
from translators.request_codec.wire import present
from translators.untyped import as_string
from translators.values import JsonObject

_STORED = re.compile(r"https://generativelanguage\.googleapis\.com/")
_IN_RESULTS = ("image/png", "image/jpeg", "image/webp", PDF, "text/plain")
_IN_MESSAGES = (*_IN_RESULTS, "image/heic", "image/heif", "text/csv", "text/html", "text/markdown")


def read_source(media_type: object, data: object, uri: object, name: object = "") -> Media | None:
    """An upload has an address too, which only its owner can read."""
    if _STORED.match(as_string(uri)):
        return media_from(media_type, file_id=uri, name=name)
    return media_from(media_type, data=data, link=uri, name=name)


def _read(block: JsonObject) -> Media | None:
    part = camel_keys(block)
    held = camel_keys(part.get("inlineData") or part.get("fileData"))
    return read_source(held.get("mimeType"), held.get("data"), held.get("fileUri"), held.get("displayName"))


def _write(media: Media, spot: Spot) -> JsonObject | None:
    is_vague = media.media_type.endswith("/*")
    is_taken = media.media_type in (*_IN_MESSAGES, SOME_IMAGE) or media.family in ("audio", "video")
    if spot.in_result:
        # A web address in a result was recorded being refused.
        is_taken = media.media_type in _IN_RESULTS and bool(media.data)
    if not is_taken or (is_vague and media.data):
        return None
    if media.data:
        return {"inlineData": {"mimeType": media.media_type, "data": media.data}}
    return {"fileData": present(mimeType="" if is_vague else media.media_type, fileUri=media.url or media.file_id)}


MEDIA = MediaCodec(
    _read, _write, ("data", "mimeType", "mime_type", "fileUri", "file_uri", "displayName", "display_name")
)
