"""Checks the tools and the tool choice of a raw request against its endpoint."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.profiles import resolve_profile
from translators.providers import provider_of
from translators.registry import DIALECTS
from translators.request_codec.tool_shapes import BARE, NESTED, ToolShape, shape_of
from translators.requests.schema_checks import RawSchema, check_schemas
from translators.specification import Dialect
from translators.target import Target
from translators.tool import Tool
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

_SCHEMA_FIELDS = ("parametersJsonSchema", "parameters_json_schema", "input_schema", "inputSchema", "parameters")


def check_tools(body: JsonObject, target: Target) -> Iterator[Finding]:
    dialect, profile = DIALECTS[target.dialect], resolve_profile(target)
    label, form = dialect.label, dialect.tool_form
    schemas: list[RawSchema] = []
    names: Counter[str] = Counter()
    for entry, pointer, wanted in _entries(body, dialect):
        shape = shape_of(entry)
        if shape is None:
            continue
        if shape != wanted or (shape == NESTED and "type" not in entry and form.needs_type):
            found = shape.called if shape != wanted else "missing its `type`"
            message = f"This tool is {found}; {label} takes {wanted.example}."
            yield codes.WRONG_TOOL_SHAPE.found(message, pointer=pointer)
        for function, place in _functions(entry, pointer):
            name = as_string(function.get("name"))
            names[name] += 1
            if name and not profile.takes_tool_name(name):
                message = f"{provider_of(target).label} is known to refuse a name like {name!r}."
                yield codes.NAME_REFUSED.found(message, pointer=f"{place}/name")
            if name and names[name] > 1:
                yield codes.NAME_REPEATED.found(f"An earlier tool is also named {name!r}.", pointer=f"{place}/name")
            schema, at = _schema_of(function, place)
            if isinstance(schema, dict):
                strict = function.get("strict") is True or body.get("strict_tools") is True
                schemas.append(RawSchema(Tool(name=name, parameters=schema), at, strict))
            elif schema is not None:
                yield codes.WRONG_SHAPE.found("A tool's schema must be a JSON object.", pointer=at)
    yield from check_schemas(schemas, target)
    choice = body.get("tool_choice")
    if choice == "any" and profile.takes_choice_any:
        return
    if choice is not None and form.choice_example and not form.takes_choice(choice):
        message = f"{label} takes the tool choice as {form.choice_example}."
        yield codes.WRONG_TOOL_SHAPE.found(message, pointer="/tool_choice")


def _entries(body: JsonObject, dialect: Dialect) -> Iterator[tuple[JsonObject, str, ToolShape]]:
    wanted = dialect.tool_form.shape
    if isinstance(body.get("tools"), dict):
        yield body["tools"], "/tools", wanted
    for pointer, entries, shape in (
        ("/tools", body.get("tools"), wanted),
        ("/toolConfig/tools", as_object(body.get("toolConfig")).get("tools"), wanted),
        ("/functions", body.get("functions"), wanted if dialect.legacy_traits is None else BARE),
    ):
        for position, entry in enumerate(as_list(entries)):
            yield as_object(entry), f"{pointer}/{position}", shape


def _functions(entry: JsonObject, pointer: str) -> Iterator[tuple[JsonObject, str]]:
    for name in ("function", "toolSpec", "functionDeclarations", "function_declarations"):
        if isinstance(held := entry.get(name), list):
            return ((as_object(item), f"{pointer}/{name}/{position}") for position, item in enumerate(held))
        if held is not None:
            return iter([(as_object(held), f"{pointer}/{name}")])
    return iter([(entry, pointer)])


def _schema_of(function: JsonObject, pointer: str) -> tuple[Any, str]:
    field = next((name for name in _SCHEMA_FIELDS if function.get(name) is not None), "parameters")
    if field == "inputSchema" and "json" in as_object(function[field]):
        return function[field]["json"], f"{pointer}/inputSchema/json"
    return function.get(field), f"{pointer}/{field}"
