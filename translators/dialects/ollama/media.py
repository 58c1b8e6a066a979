"""Images in a request to Ollama. A message lists their Base64 in `images`, so one block here is such a list of one."""

from translators.media_types import SOME_IMAGE
from translators.parts import Media
from translators.request_codec.media import MediaCodec, Spot, media_from
from translators.untyped import as_list
from translators.values import JsonObject


def _read(block: JsonObject) -> Media | None:
    images = as_list(block.get("images"))
    is_one = block.keys() == {"images"} and len(images) == 1
    media = media_from(SOME_IMAGE, data=images[0]) if is_one else None
    return media and media.model_copy(update={"media_type": media.type_by_content() or media.media_type})


def _write(media: Media, spot: Spot) -> JsonObject | None:
    # Whether a model sees an image in a result is up to its template, so a user message carries it.
    is_taken = media.data and media.media_type in ("image/png", "image/jpeg", "image/webp") and not spot.in_result
    return {"images": [media.data]} if is_taken else None


MEDIA = MediaCodec(_read, _write, ("images",), has_blocks=False)
