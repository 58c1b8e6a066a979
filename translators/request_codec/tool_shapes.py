"""The shapes in which requests carry a tool. A dialect takes one, and a request may hold any by mistake."""

from dataclasses import dataclass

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


def shape_of(entry: JsonObject) -> ToolShape | None:
    """None for what is no function, such as a tool that the provider runs itself."""
    if marked := [shape for name, shape in _BY_FIELD.items() if entry.get(name) is not None]:
        return marked[0]
    if entry.get("type") == "function":
        return FLAT
    return BARE if "name" in entry and "type" not in entry else None
