"""Finds the tools in a parsed value of any shape. Findings quote no values, since a request may hold a key."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

from translators.errors import InputError
from translators.findings import Finding, FindingKind
from translators.findings import tool_codes as codes
from translators.json_schema.keywords import COMBINATORS, excerpt, type_of
from translators.limits import MAX_INLINED_SCHEMA_BYTES, MAX_TOOLS, nests_too_deep
from translators.pointers import join_pointer
from translators.reading import openapi, plain
from translators.reading.documents import MAX_PROBLEMS, read_json
from translators.redaction import looks_like_key, redact_metadata
from translators.tool import Tool, snake_case
from translators.untyped import as_list, fields_beside
from translators.values import JsonObject

_SCHEMA_KEYS = (
    "parametersJsonSchema",
    "parameters_json_schema",
    "input_schema",
    "inputSchema",
    "parameters",
    "parameter_definitions",
    "schema",
)
_WRAPPERS = ("function", "toolSpec")
_DECLARATIONS = ("functionDeclarations", "function_declarations")
_LISTS = ("tools", "functions", *_DECLARATIONS)
_ENVELOPES = ("result", "toolConfig", "body", "request", "params", "config", "session", "data")
_REQUEST_KEYS = ("messages", "contents", "input", "jsonrpc")
_FUNCTION_TYPES = (None, "function", "custom", "tool")
_IDENTIFIER = re.compile(r"[\w.-]{1,64}")
_UNNAMED = "unnamed_tool"


@dataclass(frozen=True)
class ToolSet(Sequence[Tool]):
    tools: tuple[Tool, ...] = ()
    # What was skipped, normalised or unreadable. Without `tool`, a finding's pointer is into the input.
    findings: tuple[Finding, ...] = ()

    @overload
    def __getitem__(self, index: int) -> Tool: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Tool]: ...
    def __getitem__(self, index: int | slice) -> Tool | Sequence[Tool]:
        return self.tools[index]

    def __len__(self) -> int:
        return len(self.tools)


def read_tool_definitions(value: Any) -> ToolSet:
    """Raises `InputError` only past a limit. Whatever else cannot be read is a finding."""
    if nests_too_deep(value):
        raise InputError(plain.TOO_DEEP)
    collector = Collector()
    collector.collect(value, "")
    return collector.tool_set()


class Collector:
    def __init__(self) -> None:
        self.tools: list[Tool] = []
        self.findings: list[Finding] = []
        self._skipped = 0
        self._quoted_characters = 0
        # Where the last list said that another page follows, if it did.
        self._cursor_pointer: str | None = None

    def tool_set(self) -> ToolSet:
        closing = [
            codes.TOOL_NAME_REPEATED.found(f"{count} tools are named {excerpt(name)}.", tool=name)
            for (_, name), count in Counter((tool.namespace, tool.name) for tool in self.tools).items()
            if count > 1
        ]
        if self._cursor_pointer is not None:
            message = "This is one page of the server's tools: `nextCursor` says that there are more."
            closing.append(codes.TOOL_LIST_PARTIAL.found(message, pointer=self._cursor_pointer))
        if self._skipped > MAX_PROBLEMS:
            closing.append(codes.TOOL_UNREADABLE.found(f"{self._skipped - MAX_PROBLEMS:,} more entries were skipped."))
        return ToolSet(tuple(self.tools), (*self.findings, *closing))

    def collect(self, value: Any, pointer: str, *, is_listed: bool = False, is_openapi: bool = False) -> None:
        if isinstance(value, list):
            for index, item in enumerate(value):
                self.collect(item, f"{pointer}/{index}", is_listed=is_listed, is_openapi=is_openapi)
        elif isinstance(value, dict):
            self._collect_object(value, pointer, is_listed, is_openapi)
        elif value is not None or is_listed:
            self._skip(codes.TOOL_UNREADABLE, pointer, f"Expected a tool, but this is of type {type_of(value)}.")

    def _collect_object(self, value: JsonObject, pointer: str, is_listed: bool, is_openapi: bool) -> None:
        wrapper = next((key for key in _WRAPPERS if isinstance(value.get(key), dict)), None)
        kind = value.get("type")
        if wrapper:
            self._add({key: held for key, held in value.items() if key != wrapper} | value[wrapper], pointer, False)
        elif kind == "namespace" and isinstance(value.get("tools"), list):
            self._collect_namespace(value, pointer)
        elif "name" in value and _schema_key(value):
            self._add(value, pointer, is_openapi)
        elif _is_bare_schema(value):
            self._add_bare_schema(value, pointer)
        elif any(value.get(key) is not None for key in _LISTS):
            self._collect_lists(value, pointer, is_listed)
        elif kind not in _FUNCTION_TYPES or (kind == "custom" and not _schema_key(value)):
            self._skip_built_in(kind, pointer)
        elif "name" in value or kind or _schema_key(value):
            self._add(value, pointer, is_openapi)
        elif envelopes := [key for key in _ENVELOPES if isinstance(value.get(key), dict | list) and not is_listed]:
            for key in envelopes:
                if _holds_tools(value[key]):
                    self.collect(value[key], f"{pointer}/{key}")
        elif value and all(isinstance(held, dict) and _schema_key(held) for held in value.values()):
            for name, definition in value.items():
                self._add({"name": name} | definition, join_pointer(pointer, name), is_openapi)
        elif holders := _holders_of_tools(value):
            for key in holders:
                self.collect(value[key], join_pointer(pointer, key))
        elif is_listed or not any(key in value for key in _REQUEST_KEYS):
            self._skip_unknown(value, pointer)

    def _collect_namespace(self, namespace: JsonObject, pointer: str) -> None:
        first = len(self.tools)
        self.collect(namespace["tools"], f"{pointer}/tools", is_listed=True)
        hint = {"namespace": redact_metadata(fields_beside(namespace, "type", "tools"))}
        self.tools[first:] = [tool.model_copy(update={"hints": tool.hints | hint}) for tool in self.tools[first:]]

    def _collect_lists(self, value: JsonObject, pointer: str, is_listed: bool) -> None:
        cursor = next((key for key in ("nextCursor", "next_cursor") if value.get(key)), None)
        self._cursor_pointer = cursor and join_pointer(pointer, cursor)
        for key, held in value.items():
            if key in _LISTS and held is not None:
                self.collect(held, f"{pointer}/{key}", is_listed=True, is_openapi=key in _DECLARATIONS)
            elif is_listed and isinstance(held, dict):
                self._skip_built_in(key, join_pointer(pointer, key))

    def _add(self, definition: JsonObject, pointer: str, is_openapi: bool) -> None:
        name, description = definition.get("name"), definition.get("description")
        if not isinstance(name, str) or not name.strip():
            self._skip(codes.TOOL_UNREADABLE, pointer, "This tool has no `name`, or one that is not text.")
            return
        if not isinstance(description, str | None):
            self._skip(codes.TOOL_UNREADABLE, pointer, f"The `description` of {excerpt(name)} must be text.")
            return
        key = _schema_key(definition)
        try:
            parameters = self._parameters(name, key, definition[key], is_openapi) if key else {}
        except InputError as error:
            self._skip(codes.TOOL_UNREADABLE, pointer, f"The `{key}` of {excerpt(name)} cannot be read: {error.reason}")
            return
        hints = {k: v for k, v in definition.items() if k not in ("type", "name", "description", key) and v is not None}
        if len(self.tools) == MAX_TOOLS:
            raise InputError(f"The input is past the limit of {MAX_TOOLS:,} tools.")
        kept = redact_metadata(hints)
        if kept != hints:
            message = "The tool's metadata held what may be a key, in a header, a URL or a field. That was removed."
            self.findings.append(codes.CREDENTIAL_REMOVED.found(message, tool=name))
        self.tools.append(Tool(name=name, description=description or "", parameters=parameters, hints=kept))

    def _parameters(self, name: str, key: str, schema: Any, is_openapi: bool) -> JsonObject:
        def note(message: str) -> None:
            self.findings.append(codes.SCHEMA_NORMALISED.found(message, tool=name, change="rewritten"))

        if key == "inputSchema" and isinstance(schema, dict) and list(schema) == ["json"]:
            schema = schema["json"]
        if isinstance(schema, str):
            # Text inside a string escaped the document's limit on values.
            self._quoted_characters += len(schema)
            if self._quoted_characters > MAX_INLINED_SCHEMA_BYTES:
                raise InputError(f"Schemas given as strings are past the limit of {MAX_INLINED_SCHEMA_BYTES:,} bytes.")
            schema = read_json(schema)
            note(f"`{key}` was a string of JSON, and was parsed. Providers need the object itself.")
        # PHP and Lua write an empty object as an empty list.
        if schema == []:
            note(f"`{key}` was an empty list, and was read as no parameters.")
            return {}
        if not isinstance(schema, dict):
            raise InputError(f"It must be a JSON Schema object, but is of type {type_of(schema)}.")
        converted: JsonObject = schema
        if key == "parameter_definitions":
            converted = openapi.from_parameter_definitions(schema)
            note("Cohere's `parameter_definitions` became JSON Schema.")
        elif (is_openapi and key == "parameters") or openapi.has_openapi_types(schema):
            converted = openapi.from_openapi(schema)
            if converted != schema:
                note("Gemini's OpenAPI-style schema (such as `OBJECT` and `nullable`) became JSON Schema.")
        return converted

    def _add_bare_schema(self, schema: JsonObject, pointer: str) -> None:
        titles = (schema.get("name"), schema.get("title"), str(schema.get("$ref", "")).rpartition("/")[2])
        stem = next((snake_case(title) for title in titles if isinstance(title, str) and snake_case(title)), _UNNAMED)
        taken = {tool.name for tool in self.tools}
        name = next(name for name in _numbered(stem) if name not in taken)
        description = schema.get("description")
        definition = {"name": name, "description": description if isinstance(description, str) else ""}
        self._add(definition | {"parameters": schema}, pointer, False)
        self.findings.append(
            codes.TOOL_NAME_INVENTED.found(
                f"This schema came without a tool name, so it was named {excerpt(name)}.", tool=name
            )
        )

    def _skip_unknown(self, value: JsonObject, pointer: str) -> None:
        given = {key: held for key, held in value.items() if held is not None}
        if pointer and len(given) == 1 and isinstance(next(iter(given.values())), dict):
            self._skip_built_in(next(iter(given)), pointer)
        else:
            message = "This object is not a tool: it has no `name`, no `tools` and no `properties`."
            self._skip(codes.TOOL_UNREADABLE, pointer, message)

    def _skip_built_in(self, kind: Any, pointer: str) -> None:
        is_safe = isinstance(kind, str) and _IDENTIFIER.fullmatch(kind) and not looks_like_key(kind)
        message = f"{f'`{kind}`' if is_safe else 'This'} is not a function with a JSON Schema, so it was skipped."
        self._skip(codes.SERVER_TOOL_SKIPPED, pointer, message)

    def _skip(self, kind: FindingKind, pointer: str, message: str) -> None:
        self._skipped += 1
        if self._skipped <= MAX_PROBLEMS:
            self.findings.append(kind.found(message, pointer=pointer))


def _schema_key(definition: JsonObject) -> str | None:
    return next((key for key in _SCHEMA_KEYS if definition.get(key) is not None), None)


def _is_bare_schema(value: JsonObject) -> bool:
    if any(isinstance(value.get(key), list) for key in _LISTS):
        return False
    has_schema_keyword = any(keyword in value for keyword in ("$schema", "$ref", "properties", *COMBINATORS))
    return has_schema_keyword or value.get("type") in ("object", "OBJECT")


def _holds_tools(envelope: Any) -> bool:
    return isinstance(envelope, list) or any(key in envelope for key in (*_LISTS, *_ENVELOPES))


def _holders_of_tools(value: JsonObject) -> list[str]:
    """Clients keep each server's tools under the server's name, perhaps inside a map of servers."""
    if any(key in value for key in _REQUEST_KEYS):
        return []
    return [key for key, held in value.items() if _has_tools(held, levels=3)]


def _has_tools(value: Any, levels: int) -> bool:
    members = list(value.values()) if isinstance(value, dict) else as_list(value)
    if isinstance(value, dict) and any(value.get(key) for key in _LISTS):
        return True
    if any(isinstance(each, dict) and (_schema_key(each) or each.keys() & _WRAPPERS) for each in members):
        return True
    return levels > 1 and any(_has_tools(each, levels - 1) for each in members)


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in range(2, MAX_TOOLS + 2))
