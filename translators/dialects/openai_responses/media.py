"""Images and files in a Responses request."""

from translators.media_types import DOCUMENT_TYPES, RASTER_TYPES, SOME_IMAGE, UNKNOWN
from translators.parts import Media
from translators.request_codec.media import MediaCodec, Spot, file_name, link_to, media_from
from translators.request_codec.wire import present
from translators.values import JsonObject


def _read(block: JsonObject) -> Media | None:
    if block.get("type") == "input_image":
        return media_from(SOME_IMAGE, link=block.get("image_url"), file_id=block.get("file_id"))
    if block.get("type") != "input_file":
        return None
    data, link, file_id, name = map(block.get, ("file_data", "file_url", "file_id", "filename"))
    return media_from(UNKNOWN, data=data, link=link, file_id=file_id, name=name)


def _write(media: Media, spot: Spot) -> JsonObject | None:
    if media.media_type in RASTER_TYPES or (media.media_type == SOME_IMAGE and not media.data):
        return present(type="input_image", image_url=link_to(media), file_id=media.file_id, detail="auto")
    if media.data and media.media_type in DOCUMENT_TYPES:
        return {"type": "input_file", "filename": file_name(media), "file_data": link_to(media)}
    if not media.data and media.media_type in (*DOCUMENT_TYPES, UNKNOWN, "text/plain"):
        return present(type="input_file", file_url=media.url, file_id=media.file_id)
    return None


MEDIA = MediaCodec(_read, _write, ("type", "image_url", "file_id", "file_data", "file_url", "filename"))
