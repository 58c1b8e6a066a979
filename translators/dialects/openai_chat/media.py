"""Images, files and sound in a Chat Completions request, with the blocks that other hosts have added."""

from translators.media_types import BY_ENDING, PDF, RASTER_TYPES, SOME_IMAGE, UNKNOWN, ending_of
from translators.parts import Media
from translators.request_codec.media import MediaCodec, Spot, file_name, link_to, media_from
from translators.request_codec.wire import present
from translators.untyped import as_object, as_string
from translators.values import JsonObject

_LINKED = {"image_url": SOME_IMAGE, "video_url": "video/*", "audio_url": "audio/*", "document_url": UNKNOWN}


def _read(block: JsonObject) -> Media | None:
    kind = as_string(block.get("type"))
    # Mistral also takes a bare string where OpenAI has an object.
    held, fields = block.get(kind), as_object(block.get(kind))
    if kind in _LINKED:
        return media_from(_LINKED[kind], link=fields.get("url", held), name=block.get("document_name"))
    if kind == "input_audio":
        return media_from(BY_ENDING.get(as_string(fields.get("format")), "audio/*"), data=fields.get("data", held))
    if kind == "file":
        file_id = fields.get("file_id", block.get("file_id"))
        return media_from(UNKNOWN, data=fields.get("file_data"), file_id=file_id, name=fields.get("filename"))
    return None


def write_image(media: Media, spot: Spot) -> JsonObject | None:
    is_image = media.media_type in RASTER_TYPES or (media.media_type == SOME_IMAGE and media.url)
    is_taken = is_image and not media.file_id and not spot.in_result
    return {"type": "image_url", "image_url": {"url": link_to(media)}} if is_taken else None


def _write(media: Media, spot: Spot) -> JsonObject | None:
    if spot.in_result or media.family == "image":
        return write_image(media, spot)
    if media.media_type in ("audio/wav", "audio/mpeg") and media.data:
        return {"type": "input_audio", "input_audio": {"data": media.data, "format": ending_of(media.media_type)}}
    if spot.profile.pdf_block == "document_url":
        block = {"type": "document_url", "document_url": link_to(media), **present(document_name=media.name)}
        return block if media.media_type == PDF and not media.file_id else None
    if spot.profile.pdf_block is None:
        return None
    if media.file_id and media.media_type in (PDF, UNKNOWN):
        return {"type": "file", "file": {"file_id": media.file_id}}
    if media.data and media.media_type == PDF:
        return {"type": "file", "file": {"filename": file_name(media), "file_data": link_to(media)}}
    return None


MEDIA = MediaCodec(
    _read,
    _write,
    ("type", "url", "data", "format", "file_data", "file_id", "filename", "document_name", "input_audio", *_LINKED),
)
