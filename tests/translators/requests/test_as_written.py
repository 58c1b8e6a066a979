"""A schema is called refused only on evidence, whatever translation would change in it."""

import pytest

from translators import Target, Tool, check_as_written

CHAT, RESPONSES, CLAUDE, GEMINI = map(Target, ("openai-chat", "openai-responses", "anthropic", "gemini"))
STRICT_OPENAI, STRICT_CLAUDE, STRICT_COHERE = (
    Target(each, strict=True) for each in ("openai-chat", "anthropic", "cohere")
)
OPENAPI = Target("gemini", profile_overrides={"gemini_schema_field": "parameters"})
DEEPSEEK, XAI, GROQ = (Target("openai-chat", each) for each in ("deepseek", "xai", "groq"))
TEXT = {"type": "string"}
ITSELF = {"$ref": "#/$defs/Node"}


def holding(value, **keywords):
    return {"type": "object", "properties": {"a": value}, "required": ["a"], **keywords}


def closed(value, **keywords):
    return holding(value, additionalProperties=False, **keywords)


def verdicts(schema, target):
    found = check_as_written([Tool(name="t", parameters=schema)], target)
    return [f"{each.severity} {each.pointer}".strip() for each in found if each.severity != "info"]


@pytest.mark.parametrize(
    ("target", "schema", "expected"),
    [
        (CHAT, {"type": "object"}, ["error"]),
        (CHAT, {"properties": {}}, ["error"]),
        (CHAT, {"type": "array", "items": TEXT}, ["error /type"]),
        (CHAT, holding(TEXT, anyOf=[{"required": ["a"]}]), ["error /anyOf"]),
        (CHAT, holding({"type": "array", "items": [TEXT]}), ["error /properties/a/items"]),
        (CHAT, holding({"type": "string", "pattern": r"\p{L}"}), ["error /properties/a/pattern"]),
        (CHAT, holding({"type": "int"}), ["error /properties/a/type"]),
        (CHAT, holding("string"), ["error /properties/a"]),
        (CHAT, holding({"$ref": "#/$defs/Gone"}), ["warning /properties/a/$ref"]),
        (CHAT, holding({"oneOf": [TEXT, {"type": "null"}], "default": None}), []),
        (RESPONSES, holding(TEXT, anyOf=[{"required": ["a"]}]), []),
        (GROQ, holding({"type": "array"}), ["warning /properties/a"]),
        (DEEPSEEK, {"properties": {}}, ["error"]),
        (DEEPSEEK, holding({"type": "array"}), []),
        (STRICT_OPENAI, holding(TEXT), ["error"]),
        (STRICT_OPENAI, closed({}), ["error /properties/a"]),
        (STRICT_OPENAI, closed(TEXT) | {"required": ["a", "b"]}, ["error /required"]),
        (STRICT_OPENAI, closed({"type": "string", "format": "uri"}), ["error /properties/a/format"]),
        (
            STRICT_OPENAI,
            closed(ITSELF | {"description": "It."}, **{"$defs": {"Node": TEXT}}),
            ["error /properties/a/$ref"],
        ),
        (STRICT_OPENAI, closed({"$ref": "#/properties/a"}), ["error /properties/a/$ref"]),
        (
            STRICT_OPENAI,
            closed({"type": "array", "items": TEXT, "prefixItems": [TEXT]}),
            ["warning /properties/a/prefixItems"],
        ),
        (STRICT_OPENAI, closed({"type": "integer", "enum": list(range(1001))}), ["error"]),
        (STRICT_OPENAI, closed(TEXT | {"default": "x", "examples": ["y"], "x-order": 1}), []),
        (
            CLAUDE,
            holding({"type": "number", "minimum": 0, "exclusiveMinimum": True}),
            ["error /properties/a/exclusiveMinimum"],
        ),
        (CLAUDE, {"type": "object", "properties": {"a b": TEXT}}, ["warning /properties/a b"]),
        (STRICT_CLAUDE, closed({"allOf": [TEXT, {"enum": ["x"]}]}), []),
        (STRICT_CLAUDE, closed(TEXT, **{"$defs": {"Unused": closed(TEXT)}}), []),
        (STRICT_CLAUDE, closed({"description": "Anything."}), []),
        (STRICT_CLAUDE, closed(True), ["error /properties/a"]),
        (STRICT_CLAUDE, closed({"allOf": [TEXT, {"type": "integer"}]}), ["error /properties/a/allOf"]),
        (STRICT_CLAUDE, closed({"allOf": [TEXT, {"anyOf": [TEXT]}]}), ["error /properties/a/allOf"]),
        (STRICT_CLAUDE, closed(TEXT | {"anyOf": [TEXT]}), ["error /properties/a/anyOf"]),
        (
            STRICT_CLAUDE,
            closed({"type": "array", "minItems": 2, "maxItems": 3}),
            ["error /properties/a/minItems", "error /properties/a/maxItems"],
        ),
        (STRICT_CLAUDE, closed({"$ref": "#"}), ["error /properties/a/$ref"]),
        (STRICT_CLAUDE, closed(TEXT) | {"properties": {f"p{n}": TEXT for n in range(24)}, "required": []}, ["warning"]),
        (STRICT_COHERE, holding(TEXT | {"minLength": 1}), ["warning /properties/a/minLength"]),
        (STRICT_COHERE, holding(TEXT) | {"required": []}, ["error"]),
        (XAI, holding(TEXT, anyOf=[{"type": "object"}]), []),
        (XAI, holding(TEXT, anyOf=[TEXT]), ["error /anyOf"]),
        (GEMINI, holding({"const": 1, "allOf": [TEXT]}, anyOf=[{"required": ["a"]}]), []),
        (GEMINI, holding({"$ref": "#"}), ["error"]),
        (OPENAPI, holding({"type": ["string", "null"]}), ["error /properties/a/type"]),
        (OPENAPI, holding({"type": "integer", "enum": [1]}), ["error /properties/a/enum"]),
        (OPENAPI, holding({"type": "ARRAY", "items": TEXT, "min_items": 1, "maxItems": "2", "enum": None}), []),
        (OPENAPI, holding({"anyOf": [TEXT, {"type": "null"}]}), []),
        (Target("ollama"), holding({"const": 1}, anyOf=[TEXT]), []),
    ],
)
def test_the_verdict_and_its_place(target, schema, expected):
    assert verdicts(schema, target) == expected


def test_every_fault_is_listed_with_its_tool():
    tools = [Tool(name="a.b", parameters=holding(TEXT)), Tool(name="c", parameters=holding({"type": "array"}))]
    assert [(each.code, each.tool, each.pointer, each.message) for each in check_as_written(tools, CHAT)] == [
        ("name-refused", "a.b", "", "OpenAI is known to refuse a name like 'a.b'."),
        ("schema-not-accepted", "c", "/properties/a", "In 'c', OpenAI refuses an array without `items`."),
    ]


def test_a_schema_past_our_own_limit_is_not_blamed_on_the_provider():
    (finding,) = check_as_written([Tool(name="t", parameters=holding({"description": "x" * 3_000_000}))], CHAT)
    assert (finding.code, finding.severity) == ("schema-too-large", "warning")
