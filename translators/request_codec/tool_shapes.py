"""The shapes in which requests carry a tool. A dialect takes one, and a request may hold any by mistake."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject


@dataclass(frozen=True)
class ToolShape:
    called: str
    example: str


NESTED = ToolShape("nested under `function`", '{"type": "function", "function": {"name", "parameters"}}')
FLAT = ToolShape("flat", '{"type": "function", "name", "parameters"}')
BARE = ToolShape("a bare function", '{"name", "parameters"}')
INPUT_SCHEMA = ToolShape("in Anthropic's shape", '{"name", "input_schema"}')
DECLARED = ToolShape("in Gemini's shape", '{"functionDeclarations": [{"name", "parametersJsonSchema"}]}')
TOOL_SPEC = ToolShape("in Bedrock's shape", '{"toolSpec": {"name", "inputSchema": {"json"}}} in `toolConfig.tools`')
MCP = ToolShape("in MCP's shape", '{"name", "inputSchema"}')
_BY_FIELD = {
    "function": NESTED, "toolSpec": TOOL_SPEC, "functionDeclarations": DECLARED, "function_declarations": DECLARED,
    "input_schema": INPUT_SCHEMA, "inputSchema": MCP,
}  # fmt: skip
_SCHEMA_FIELDS = ("parametersJsonSchema", "parameters_json_schema", "input_schema", "inputSchema", "parameters")
DECLARATION_FIELDS = ("functionDeclarations", "function_declarations")


@dataclass(frozen=True)
class Listed:
    """An entry in a request's list of tools, or a function inside one."""

    fields: JsonObject
    pointer: str
    # The entry that groups it with others, if any.
    namespace: JsonObject | None = None

    @property
    def name(self) -> str:
        return as_string(self.fields.get("name"))

    @property
    def schema(self) -> tuple[Any, str]:
        field = next((name for name in _SCHEMA_FIELDS if self.fields.get(name) is not None), "parameters")
        if field == "inputSchema" and "json" in as_object(self.fields[field]):
            return self.fields[field]["json"], f"{self.pointer}/inputSchema/json"
        return self.fields.get(field), f"{self.pointer}/{field}"

    def functions(self) -> list["Listed"]:
        if shape_of(self.fields) is None:
            return []
        for name in ("function", "toolSpec", *DECLARATION_FIELDS):
            if isinstance(held := self.fields.get(name), list):
                return [Listed(as_object(item), f"{self.pointer}/{name}/{at}") for at, item in enumerate(held)]
            if held is not None:
                return [Listed(as_object(held), f"{self.pointer}/{name}")]
        return [self]


def entries_of(body: JsonObject) -> Iterator[Listed]:
    """Each entry of the request's lists of tools. A namespace gives its members."""
    if isinstance(body.get("tools"), dict):
        yield Listed(body["tools"], "/tools")
    for pointer, entries in (
        ("/tools", body.get("tools")),
        ("/toolConfig/tools", as_object(body.get("toolConfig")).get("tools")),
        ("/functions", body.get("functions")),
    ):
        for position, entry in enumerate(map(as_object, as_list(entries))):
            if entry.get("type") != "namespace":
                yield Listed(entry, f"{pointer}/{position}")
                continue
            for at, member in enumerate(as_list(entry.get("tools"))):
                yield Listed(as_object(member), f"{pointer}/{position}/tools/{at}", entry)


def functions_of(body: JsonObject) -> list[Listed]:
    return [function for entry in entries_of(body) for function in entry.functions()]


def is_tool_search(definition: JsonObject) -> bool:
    return as_string(definition.get("type")).startswith("tool_search")


def shape_of(entry: JsonObject) -> ToolShape | None:
    """None for what is no function, such as a tool that the provider runs itself."""
    if marked := [shape for name, shape in _BY_FIELD.items() if entry.get(name) is not None]:
        return marked[0]
    if entry.get("type") == "function":
        return FLAT
    return BARE if "name" in entry and "type" not in entry else None
