"""Checks the tools and the tool choice of a raw request against its endpoint."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from translators.dialects import DIALECTS
from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.profiles import resolve_profile
from translators.providers import provider_of
from translators.requests.schema_checks import RawSchema, check_schemas
from translators.target import Target
from translators.tool import Tool
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject


@dataclass(frozen=True)
class _Shape:
    called: str
    example: str


_NESTED = _Shape("nested under `function`", '{"type": "function", "function": {"name", "parameters"}}')
_FLAT = _Shape("flat", '{"type": "function", "name", "parameters"}')
_BARE = _Shape("a bare function", '{"name", "parameters"}')
_INPUT_SCHEMA = _Shape("in Anthropic's shape", '{"name", "input_schema"}')
_DECLARED = _Shape("in Gemini's shape", '{"functionDeclarations": [{"name", "parametersJsonSchema"}]}')
_SPEC = _Shape("in Bedrock's shape", '{"toolSpec": {"name", "inputSchema": {"json"}}} in `toolConfig.tools`')
_MCP = _Shape("in MCP's shape", '{"name", "inputSchema"}')
_SHAPES = {
    "openai-responses": _FLAT,
    "gemini-interactions": _FLAT,
    "anthropic": _INPUT_SCHEMA,
    "gemini": _DECLARED,
    "bedrock-converse": _SPEC,
}
_SCHEMA_FIELDS = ("parametersJsonSchema", "parameters_json_schema", "input_schema", "inputSchema", "parameters")
_CHOICES = {
    "openai-chat": '"auto", "none", "required" or {"type": "function", "function": {"name"}}',
    "openai-responses": '"auto", "none", "required" or {"type": "function", "name"}',
    "anthropic": '{"type": "auto"}, {"type": "none"}, {"type": "any"} or {"type": "tool", "name"}',
    "cohere": '"REQUIRED" or "NONE"',
    "gemini": "`toolConfig.functionCallingConfig`",
    "gemini-interactions": "`generation_config.tool_choice`",
    "bedrock-converse": "`toolConfig.toolChoice`",
}


def check_tools(body: JsonObject, target: Target) -> Iterator[Finding]:
    label, profile = DIALECTS[target.dialect].label, resolve_profile(target)
    schemas: list[RawSchema] = []
    names: Counter[str] = Counter()
    for entry, pointer, wanted in _entries(body, target.dialect):
        shape = _shape_of(entry)
        if shape is None:
            continue
        if shape != wanted or (shape == _NESTED and "type" not in entry and target.dialect != "ollama"):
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
    if choice is not None and target.dialect in _CHOICES and not _takes_choice(target.dialect, choice):
        message = f"{label} takes the tool choice as {_CHOICES[target.dialect]}."
        yield codes.WRONG_TOOL_SHAPE.found(message, pointer="/tool_choice")


def _entries(body: JsonObject, dialect: str) -> Iterator[tuple[JsonObject, str, _Shape]]:
    wanted = _SHAPES.get(dialect, _NESTED)
    if isinstance(body.get("tools"), dict):
        yield body["tools"], "/tools", wanted
    for pointer, entries, shape in (
        ("/tools", body.get("tools"), wanted),
        ("/toolConfig/tools", as_object(body.get("toolConfig")).get("tools"), wanted),
        ("/functions", body.get("functions"), _BARE if dialect == "openai-chat" else wanted),
    ):
        for position, entry in enumerate(as_list(entries)):
            yield as_object(entry), f"{pointer}/{position}", shape


def _shape_of(entry: JsonObject) -> _Shape | None:
    """None for what is no function, such as a tool that the provider runs itself."""
    marks = {
        "function": _NESTED, "toolSpec": _SPEC, "functionDeclarations": _DECLARED, "function_declarations": _DECLARED,
        "input_schema": _INPUT_SCHEMA, "inputSchema": _MCP,
    }  # fmt: skip
    if marked := [shape for name, shape in marks.items() if entry.get(name) is not None]:
        return marked[0]
    if entry.get("type") == "function":
        return _FLAT
    return _BARE if "name" in entry and "type" not in entry else None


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


def _takes_choice(dialect: str, choice: Any) -> bool:
    fields = as_object(choice)
    if dialect == "anthropic":
        return fields.get("type") in ("auto", "none", "any") or (fields.get("type") == "tool" and "name" in fields)
    if dialect == "cohere":
        return choice in ("REQUIRED", "NONE")
    if not dialect.startswith("openai"):
        return False
    if not fields:
        return choice in ("auto", "none", "required")
    if fields.get("type") == "function":
        return "name" in (as_object(fields.get("function")) if dialect == "openai-chat" else fields)
    if fields.get("type") == "allowed_tools":
        return ("allowed_tools" if dialect == "openai-chat" else "tools") in fields
    return fields.get("type") not in (None, "auto", "none", "required", "any", "tool")
