"""What a page says of an image or a file. The bytes stay on the server, and a digest names them in an address."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256

from translators.conversation import Message
from translators.media_types import RASTER_TYPES, plain_type
from translators.parts import Media, Part, ToolResult

# Of one result. The others are counted.
MAX_SHOWN_FILES = 20
_MAX_NAME_CHARACTERS = 200


@dataclass(frozen=True)
class ShownFile:
    name: str
    media_type: str
    # In bytes. None for a file that is only referred to.
    size: int | None = None
    # Its URL or its id at a provider. It is shown as text, and never loaded.
    reference: str = ""
    # Empty unless its bytes are a raster image.
    digest: str = ""
    # Where the page loads that image from.
    address: str = ""

    @classmethod
    def of(cls, media: Media, address: str = "") -> "ShownFile":
        name, media_type = media.name[:_MAX_NAME_CHARACTERS], media.type_by_content() or plain_type(media.media_type)
        if not media.data:
            return cls(name, media_type, reference=media.source[:_MAX_NAME_CHARACTERS])
        size = (len(media.data) - media.data[-2:].count("=")) * 3 // 4
        return cls(name, media_type, size, digest=digest_of_picture(media), address=address)


def is_picture(media: Media) -> bool:
    """Whatever type it states: SVG and HTML can hold scripts, so only the bytes decide."""
    return media.type_by_content() in RASTER_TYPES


def digest_of_picture(media: Media) -> str:
    return sha256(media.data.encode(errors="replace")).hexdigest()[:32] if is_picture(media) else ""


def media_of(part: Part) -> tuple[Media, ...]:
    return (part,) if isinstance(part, Media) else part.media if isinstance(part, ToolResult) else ()


def media_in(messages: Iterable[Message]) -> Iterator[Media]:
    return (media for message in messages for part in message.parts for media in media_of(part))
