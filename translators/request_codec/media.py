"""What a dialect builds on to read and write images and files.

A parsed file keeps its wire block in `opaque`, so that it goes back to its dialect as it came. The bytes are held once:
the block has a gap where they stood, and so has a result's list of blocks for each file.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from translators.media_types import UNKNOWN, ending_of, plain_type, split_data_url, type_by_name
from translators.parts import Media, ToolResult
from translators.profile_fields import Profile
from translators.request_codec.wire import as_text
from translators.untyped import as_object, as_string
from translators.values import JsonObject

_BYTES_GAP = "$bytes_after"
_FILE_GAP = "$media"
_TYPE_FIELDS = {"media_type", "mimeType", "mime_type", "format"}


@dataclass(frozen=True)
class Spot:
    """Where a file is to be written."""

    profile: Profile
    in_result: bool
    # Counts the files of a request, from 1.
    number: int


@dataclass(frozen=True)
class MediaCodec:
    # None for a block that holds no file.
    read: Callable[[JsonObject], Media | None]
    # None where the dialect cannot take this file there.
    write: Callable[[Media, Spot], JsonObject | None]
    # The fields of a block, at any depth, that `read` accounts for.
    fields: tuple[str, ...]
    # False where a message's content is a string, so that no block of another format can be passed on.
    has_blocks: bool = True


NO_MEDIA = MediaCodec(lambda block: None, lambda media, spot: None, ())


def media_from(media_type: Any, *, data: Any = "", link: Any = "", file_id: Any = "", name: Any = "") -> Media | None:
    """From wire fields of any type. `data` may be a data URL, and `link` that or a place in a provider's store."""
    stated, data, link, file_id, name = map(as_string, (media_type, data, link, file_id, name))
    if data.startswith(("http://", "https://")):
        data, link = "", data
    if inline := split_data_url(data or link):
        stated, data = inline
    known = plain_type(stated)
    if known == UNKNOWN or known.endswith("/*"):
        guess = type_by_name(name, type_by_name("" if data else link))
        known = guess if known == UNKNOWN or guess.startswith(known[:-1]) else known
    if data:
        return Media(media_type=known, data=data, name=name)
    if link.startswith(("http://", "https://")):
        return Media(media_type=known, url=link, name=name)
    return Media(media_type=known, file_id=file_id or link, name=name) if file_id or link else None


def link_to(media: Media) -> str:
    """A data URL, or the address. Empty for a stored file."""
    return f"data:{media.media_type};base64,{media.data}" if media.data else media.url


def file_name(media: Media) -> str:
    return media.name or f"file.{ending_of(media.media_type) or 'bin'}"


def with_block(media: Media, block: JsonObject, *, is_foreign: bool = False) -> Media:
    """`is_foreign` says that the block is not in the dialect of the request that held it."""

    def cut(value: Any) -> Any:
        if isinstance(value, str) and media.data and value.endswith(media.data):
            return {_BYTES_GAP: value.removesuffix(media.data)}
        return _map_members(value, cut)

    return media.model_copy(update={"opaque": {"block": cut(block), **({"is_foreign": True} if is_foreign else {})}})


def block_of(media: Media) -> JsonObject:
    """The block that it came in. Empty if there was none."""

    def fill(value: Any) -> Any:
        if isinstance(before := as_object(value).get(_BYTES_GAP), str):
            return before + media.data
        return _map_members(value, fill)

    return as_object(fill(media.opaque.get("block")))


def _map_members(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {name: change(item) for name, item in value.items()}
    return list(map(change, value)) if isinstance(value, list) else value


def file_gap(index: int) -> JsonObject:
    return {_FILE_GAP: index}


def gap_index(block: Any) -> int | None:
    """Which of a result's files stands here."""
    index = as_object(block).get(_FILE_GAP)
    return index if isinstance(index, int) else None


def result_content(result: ToolResult, text_block: JsonObject) -> Any:
    """A planned result's text, or with files a list of blocks. `text_block` has a text block's other fields."""
    text = as_text(result.content)
    if not result.media:
        return text
    return [*([text_block | {"text": text}] if text.strip() else []), *(media.opaque for media in result.media)]


def text_without_bytes(blocks: Any) -> str:
    """Blocks as JSON text, with a note in place of each file's Base64."""

    def cut(value: Any) -> Any:
        if isinstance(value, str) and split_data_url(value):
            return "(file left out)"
        if isinstance(value, dict) and value.keys() & _TYPE_FIELDS and value.get("type") != "text":
            value = value | {name: "(file left out)" for name in ("data", "blob") if isinstance(value.get(name), str)}
        return _map_members(value, cut)

    return as_text(cut(blocks))
