"""Images and documents in a Messages request."""

from translators.media_types import PDF, RASTER_TYPES, SOME_IMAGE, UNKNOWN, encode_base64
from translators.parts import Media
from translators.request_codec.media import MediaCodec, Spot, media_from
from translators.request_codec.wire import present
from translators.untyped import as_object, as_string
from translators.values import JsonObject


def _read(block: JsonObject) -> Media | None:
    kind, source = block.get("type"), as_object(block.get("source"))
    if kind not in ("image", "document"):
        return None
    data = as_string(source.get("data"))
    if source.get("type") == "text":
        data = encode_base64(data.encode(errors="replace"))
    # A document's address always leads to a PDF.
    media_type = source.get("media_type") or (SOME_IMAGE if kind == "image" else PDF if "url" in source else UNKNOWN)
    return media_from(
        media_type, data=data, link=source.get("url"), file_id=source.get("file_id"), name=block.get("title")
    )


def _write(media: Media, spot: Spot) -> JsonObject | None:
    source: JsonObject = {"type": "base64", "media_type": media.media_type, "data": media.data}
    if not media.data:
        source = {"type": "url", "url": media.url} if media.url else {"type": "file", "file_id": media.file_id}
    if media.media_type in (*RASTER_TYPES, *([] if media.data else [SOME_IMAGE])):
        return {"type": "image", "source": source}
    if media.media_type == "text/plain" and (text := media.as_text()):
        source = {"type": "text", "media_type": "text/plain", "data": text}
    elif media.media_type != PDF and not (media.file_id and media.media_type in (UNKNOWN, "text/plain")):
        return None
    return {"type": "document", "source": source, **present(title=media.name)}


MEDIA = MediaCodec(_read, _write, ("type", "media_type", "data", "url", "file_id", "title"))
