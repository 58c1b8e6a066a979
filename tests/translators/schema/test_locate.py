"""The messages follow the wording of public bug reports, with our own names in them."""

import pytest

from tests.translators.schema.schemas import INTEGER, STRING, object_of, tool_of
from translators.aliases import tool_aliases
from translators.reply import ReplyError
from translators.schema.locate import Location, locate_error
from translators.schema.sent import sent_schema
from translators.target import Target

BERTH = object_of(depth=INTEGER | {"minimum": 1}, tags={"type": "array", "items": STRING | {"format": "date"}})
BOOK = object_of(ship=STRING, berth={"$ref": "#/$defs/Berth"}, **{"a.b": {"anyOf": [STRING, INTEGER]}})
TOOLS = [tool_of(object_of(ship=STRING), "first"), tool_of(BOOK | {"$defs": {"Berth": BERTH}}, "port.book")]
GEMINI = Target("gemini", profile_overrides={"schema_rules": "gemini-openapi"})
DECLARATION = "tools[0].function_declarations[1]"


def body_for(target):
    aliases = tool_aliases(TOOLS, target)
    pairs = [(aliases[tool.name], sent_schema(tool, target).schema) for tool in TOOLS]
    flat = [{"name": name, "parameters": schema} for name, schema in pairs]
    specs = [{"toolSpec": {"name": name, "inputSchema": {"json": schema}}} for name, schema in pairs]
    return {
        "gemini": {"tools": [{"functionDeclarations": flat}]},
        "openai-responses": {"tools": flat},
        "anthropic": {"tools": [{"name": name, "input_schema": schema} for name, schema in pairs]},
        "bedrock-converse": {"toolConfig": {"tools": specs}},
    }.get(target.dialect, {"tools": [{"type": "function", "function": each} for each in flat]})


def locate(target, message, param=None):
    target = Target(target) if isinstance(target, str) else target
    return locate_error(ReplyError(message=message, param=param), body_for(target), TOOLS, target)


@pytest.mark.parametrize(
    ("target", "message", "pointer"),
    [
        (
            "openai-chat",
            "Invalid schema for function 'port_book': In context=(), object schema missing properties.",
            "",
        ),
        (
            "openai-chat",
            "Invalid schema for function 'port_book': In context=('properties', 'a.b', 'anyOf', '1'), no type.",
            "/properties/a.b/anyOf/1",
        ),
        (
            "openai-responses",
            "Invalid schema for function 'port_book': In context=(), 'required' is required to be supplied and to be "
            "an array including every key in properties. Missing 'ship'.",
            "/properties/ship",
        ),
        (
            "openai-chat",
            "Invalid schema for function 'port_book': In context=('properties', 'a.b'), 'anyOf' is not permitted.",
            "/properties/a.b/anyOf",
        ),
        ("openai-chat", "invalid JSON schema for tool port_book, tools[1].function.parameters: no", ""),
        ("anthropic", "tools.1.custom.input_schema: JSON schema is invalid. It must match JSON Schema draft", ""),
        (
            "anthropic",
            "tools.1.custom.input_schema.properties.a.b: Input should be a valid dictionary",
            "/properties/a.b",
        ),
        (
            "anthropic",
            "tools.1.custom: For 'integer' type, property 'minimum' is not supported",
            "/$defs/Berth/properties/depth/minimum",
        ),
        (
            GEMINI,
            f'Invalid JSON payload received. Unknown name "minimum" at \'{DECLARATION}.parameters.properties[1].value'
            ".properties[0].value': Cannot find field.",
            "/$defs/Berth/properties/depth/minimum",
        ),
        (
            GEMINI,
            f"* GenerateContentRequest.{DECLARATION}.parameters.properties[berth].properties[tags].items: missing.",
            "/$defs/Berth/properties/tags/items",
        ),
        (
            GEMINI,
            f"Invalid value at '{DECLARATION}.parameters.properties[2].value.any_of[1].type'",
            "/properties/a.b/anyOf/1/type",
        ),
        (
            GEMINI,
            "Unable to submit request because `port.book` functionDeclaration `parameters.ship` schema "
            "didn't specify the schema type field.",
            "/properties/ship",
        ),
        (
            Target("openai-chat", "openrouter"),
            f'{{\\"message\\": \\"* {DECLARATION}.parameters.properties[ship]: x\\n\\"}}',
            "/properties/ship",
        ),
        (
            "bedrock-converse",
            "The value at toolConfig.tools.1.toolSpec.inputSchema.json.type must be one of: object.",
            "/type",
        ),
        ("bedrock-converse", "The model returned the following errors: tools.1.custom.input_schema: invalid", ""),
        (Target("openai-responses", "xai"), "port_book: tool parameter root must be an object type", ""),
        (
            Target("openai-responses", "xai"),
            "Schema validation failed: [standard_violation] /properties/a.b/anyOf: no",
            "/properties/a.b/anyOf",
        ),
        ("cohere", "invalid request: invalid function at tools[1].function: bad parameters", ""),
        ("openai-chat", '[{"loc": ["body", "tools", 1, "function", "parameters", "required"]}]', "/required"),
    ],
)
def test_an_error_points_at_the_authored_field(target, message, pointer):
    assert locate(target, message) == [Location("port.book", pointer)]


@pytest.mark.parametrize(
    ("target", "message", "field"),
    [
        ("openai-chat", "Invalid 'tools[1].function.name': string does not match pattern.", "name"),
        ("openai-chat", "Function name was port_book but must be a-z, A-Z, 0-9.", "name"),
        (
            "bedrock-converse",
            "Value at 'toolConfig.tools.2.member.toolSpec.description' failed to satisfy",
            "description",
        ),
    ],
)
def test_an_error_about_another_field(target, message, field):
    assert locate(target, message) == [Location("port.book", field=field)]


def test_the_param_names_the_tool():
    found = locate("openai-chat", "In context=('properties', 'ship'), no.", "tools[0].function.parameters")
    assert found == [Location("first", "/properties/ship")]


def test_each_line_of_a_gemini_error_is_located():
    lines = [f"* tools[0].function_declarations[{index}].parameters.properties[ship].format: no" for index in (0, 1)]
    assert locate(GEMINI, "\n".join(lines)) == [Location(tool.name, "/properties/ship") for tool in TOOLS]


@pytest.mark.parametrize(
    "message", [None, "Rate limit reached first.", "Invalid 'tools[9].function.name'", "tools: too many"]
)
def test_other_errors_point_nowhere(message):
    assert locate("openai-chat", message) == []
