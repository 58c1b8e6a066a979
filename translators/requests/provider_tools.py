"""Reads the tools of a request that are not plain functions in its list: server tools, and those loaded on the way."""

from collections.abc import Iterator, Sequence

from translators.errors import InputError
from translators.findings.tool_codes import CREDENTIAL_REMOVED
from translators.limits import MAX_TOOLS
from translators.profiles import issuer_of
from translators.reading.shapes import read_tool_definitions
from translators.redaction import redact_metadata
from translators.request_codec.reader import RequestReader
from translators.request_codec.tool_shapes import DECLARATION_FIELDS, DECLARED, Listed, entries_of, shape_of
from translators.tool import ServerTool, Tool
from translators.untyped import as_object, as_string, fields_beside
from translators.values import JsonObject

# The hint on a tool that an item of the history defines.
IN_HISTORY = "loaded_in_history"


def read_server_tools(body: JsonObject, reader: RequestReader) -> tuple[ServerTool, ...]:
    tools: list[ServerTool] = []
    position = 0
    for entry in entries_of(body):
        position += len(entry.functions())
        for definition in _definitions_in(entry):
            if len(tools) == MAX_TOOLS:
                raise InputError(f"The request is past the limit of {MAX_TOOLS:,} tools.")
            kept = redact_metadata(definition)
            name = _name_of(kept)
            if kept != definition:
                message = f"`{name}` held what may be a key, in a header, a URL or a field. That was removed."
                reader.findings.append(CREDENTIAL_REMOVED.found(message, pointer=entry.pointer))
            if entry.namespace:
                kept = redact_metadata(fields_beside(entry.namespace, "tools")) | {"tools": [kept]}
            tools.append(ServerTool(name=name, definition=kept, issuer=issuer_of(reader.target), position=position))
    return tuple(tools)


def _definitions_in(entry: Listed) -> Iterator[JsonObject]:
    fields, shape = fields_beside(entry.fields, *DECLARATION_FIELDS), shape_of(entry.fields)
    if shape is None and "type" in fields:
        yield fields
    elif shape in (None, DECLARED):
        # Without a `type`, each field that holds an object is a tool.
        yield from ({name: value} for name, value in fields.items() if isinstance(value, dict))


def _name_of(definition: JsonObject) -> str:
    kind = as_string(definition.get("type")) or next(iter(definition), "")
    return as_string(definition.get("name")) or as_string(as_object(definition.get(kind)).get("name")) or kind


def read_loaded_tools(listed: Sequence[Tool], reader: RequestReader) -> list[Tool]:
    """The model may call these too, so replies are checked against them and other providers are sent them."""
    known = {(tool.namespace, tool.name) for tool in listed}
    loaded: list[Tool] = []
    for definitions, pointer in reader.loaded_tools:
        for tool in read_tool_definitions({"tools": definitions}):
            if (tool.namespace, tool.name) in known:
                continue
            if len(listed) + len(loaded) == MAX_TOOLS:
                raise InputError(f"The request is past the limit of {MAX_TOOLS:,} tools.", pointer=pointer)
            known.add((tool.namespace, tool.name))
            hints = fields_beside(tool.hints, "defer_loading") | {IN_HISTORY: True}
            loaded.append(tool.model_copy(update={"hints": hints}))
    return loaded
