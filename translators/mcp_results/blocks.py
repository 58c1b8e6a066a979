"""Reads one content block of an MCP result. A faulty block gives what can be saved of it, and says what is wrong."""

from dataclasses import dataclass
from typing import Any

from translators.json_schema.keywords import excerpt
from translators.media_types import UNKNOWN, decode_base64, plain_type, split_data_url, type_by_content, type_by_name
from translators.parts import Media
from translators.untyped import as_object, as_string
from translators.values import JsonObject


@dataclass(frozen=True)
class Block:
    text: str | None = None
    media: Media | None = None
    # Finishes the sentence "Block 2 …".
    fault: str = ""

    @property
    def is_usable(self) -> bool:
        return self.text is not None or self.media is not None


def read_block(value: Any) -> Block:
    if not isinstance(value, dict):
        return Block(fault="is not an object")
    match value.get("type"):
        case "text":
            return Block(value["text"]) if isinstance(value.get("text"), str) else Block(fault="has no string `text`")
        case "image" | "audio" as kind:
            return _read_bytes(value, "data", f"{kind}/*")
        case "resource":
            return _read_resource(as_object(value.get("resource")))
        case "resource_link":
            return _read_link(value)
        case kind:
            return Block(fault="has no `type`" if kind is None else f"has the unknown type {excerpt(kind)}")


def _read_bytes(fields: JsonObject, field: str, vague_type: str, name: str = "") -> Block:
    data, fault = as_string(fields.get(field)), ""
    stated = _type_of(fields)
    if inline := split_data_url(data):
        stated, data, fault = stated or inline[0], inline[1], f"has a data URL in `{field}`, where plain Base64 belongs"
    content = decode_base64(data)
    if content == b"" and field == "blob":
        return Block(f"{name or 'A resource'} is empty.")
    if not content:
        return Block(fault=f"has no Base64 in `{field}`")
    actual = type_by_content(content)
    # A resource need not state its type.
    if not stated and field == "data":
        fault = "has no `mimeType`"
    elif actual and plain_type(stated) not in (actual, UNKNOWN):
        fault = f"says that it is {plain_type(stated)}, but its bytes are {actual}"
    media_type = actual or (plain_type(stated) if stated else vague_type)
    return Block(media=Media(media_type=media_type, data=data, name=name), fault=fault)


def _read_resource(resource: JsonObject) -> Block:
    uri = as_string(resource.get("uri"))
    fault = "" if uri else "has a resource with no `uri`"
    if isinstance(resource.get("text"), str):
        return Block(f"Resource {_short(uri)}:\n{resource['text']}" if uri else resource["text"], fault=fault)
    if not isinstance(resource.get("blob"), str):
        return Block(fault="has no `resource` with `text` or `blob`")
    name = "" if uri.startswith("data:") else uri.rstrip("/").rpartition("/")[2]
    block = _read_bytes(resource, "blob", type_by_name(name), name)
    return Block(block.text, block.media, block.fault or fault)


def _read_link(link: JsonObject) -> Block:
    """It stays words, since only its server can read most addresses."""
    uri, name = as_string(link.get("uri")), as_string(link.get("name"))
    if not uri:
        return Block(fault="has no `uri`")
    if split_data_url(uri):
        inline = _read_bytes(link, "uri", UNKNOWN, name)
        return Block(media=inline.media) if inline.media else inline
    details = ", ".join(filter(None, (name, _type_of(link), as_string(link.get("description")))))
    return Block(f"Resource link: {uri}{f' ({details})' if details else ''}", fault="" if name else "has no `name`")


def _type_of(fields: JsonObject) -> str:
    return as_string(fields.get("mimeType") or fields.get("mime_type"))


def _short(uri: str) -> str:
    return uri.partition(",")[0] if uri.startswith("data:") else uri
