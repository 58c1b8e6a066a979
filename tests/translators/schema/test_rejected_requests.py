"""Each schema here was refused by a provider in a public bug report."""

from tests.translators.schema.schemas import INTEGER, STRING, TREE, tool_of, tool_with
from translators.schema import translate_schema


def changes(translated):
    return {finding.pointer: finding.change for finding in translated.findings}


def test_gemini_unknown_fields_go_but_properties_of_those_names_stay():
    properties = {"pier": {"const": "A"}, "const": STRING, "additionalProperties": STRING}
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "properties": properties}
    translated = translate_schema(tool_of(schema | {"additionalProperties": False}), "gemini-openapi")
    assert translated.schema == {"type": "object", "properties": properties | {"pier": {"enum": ["A"], **STRING}}}
    assert changes(translated) == {
        "/$schema": "dropped",
        "/additionalProperties": "dropped",
        "/properties/pier/const": "rewritten",
        "/properties/pier": "rewritten",
    }


def test_gemini_references_are_inlined():
    translated = translate_schema(
        tool_with({"$ref": "#/$defs/Sailor"}, **{"$defs": {"Sailor": STRING}}), "gemini-openapi"
    )
    assert (translated.schema, translated.verdict) == (tool_with(STRING).parameters, "rewritten")


def test_gemini_recursion_is_cut_and_reported():
    translated = translate_schema(tool_of(TREE), "gemini-openapi")
    assert translated.schema["properties"]["x"]["properties"]["children"]["items"] == {
        "type": "object",
        "description": "(Rules: has the same shape as the enclosing Node)",
    }
    (cut,) = (finding for finding in translated.findings if finding.code == "recursion-cut")
    assert cut.pointer == "/$defs/Node/properties/children/items/$ref"


def test_gemini_takes_one_type():
    def sent(schema):
        return translate_schema(tool_with(schema), "gemini-openapi").schema["properties"]["x"]

    assert sent({"type": ["string", "null"]}) == {"type": "string", "nullable": True}
    assert sent({"type": ["string", "integer"], "minimum": 1}) == {"anyOf": [STRING, INTEGER | {"minimum": 1}]}


def test_gemini_gets_no_parameters_for_an_empty_object_and_a_warning_for_a_nested_one():
    empty = {"type": "object", "properties": {}}
    translated = translate_schema(tool_of(empty), "gemini-openapi")
    assert (translated.schema, translated.verdict) == (None, "rewritten")
    (warning,) = translate_schema(tool_with(empty), "gemini-openapi").findings
    assert (warning.severity, warning.pointer) == ("warning", "/properties/x")


def test_gemini_integer_enum_moves_into_the_description():
    translated = translate_schema(tool_with(INTEGER | {"enum": [2, 4, 8], "description": "Oars."}), "gemini-openapi")
    assert translated.schema["properties"]["x"] == INTEGER | {"description": "Oars. (Rules: enum: [2,4,8])"}
    assert changes(translated) == {"/properties/x/enum": "described"}


def test_gemini_arrays_get_items_and_the_author_is_asked():
    translated = translate_schema(tool_with({"type": "array", "items": {"type": "array"}}), "gemini-openapi")
    assert translated.schema["properties"]["x"]["items"] == {"type": "array", "items": STRING}
    (warning,) = translated.findings
    assert (warning.severity, warning.pointer) == ("warning", "/properties/x/items")
    assert "element type" in warning.hint


def test_openai_strict_requires_every_property():
    schema = {"type": "object", "properties": {"knots": INTEGER, "heading": STRING}, "required": ["knots"]}
    translated = translate_schema(tool_of(schema), "openai-strict")
    assert translated.schema == {
        "type": "object",
        "properties": {"knots": INTEGER, "heading": {"type": ["string", "null"]}},
        "required": ["knots", "heading"],
        "additionalProperties": False,
    }
    assert (translated.verdict, translated.strict_ok) == ("rewritten", True)


def test_anthropic_root_union_becomes_a_rule_in_the_description():
    schema = {"type": "object", "anyOf": [{"required": ["imo"]}, {"required": ["callsign"]}]}
    translated = translate_schema(tool_of(schema), "anthropic")
    rule = 'must match at least one of {"required":["imo"]} or {"required":["callsign"]}'
    assert translated.schema == {"type": "object", "description": f"(Rules: {rule})"}
    assert (changes(translated), translated.verdict) == ({"/anyOf": "described"}, "lossy")


def test_xai_now_takes_length_and_item_bounds_but_still_no_contains_bounds():
    flags = {"type": "array", "maxItems": 3, "items": STRING | {"minLength": 1}}
    assert translate_schema(tool_with(flags), "xai").verdict == "exact"
    translated = translate_schema(tool_with(flags | {"minContains": 1, "maxContains": 2}), "xai")
    assert translated.schema["properties"]["x"] == flags | {"description": "(Rules: minContains: 1; maxContains: 2)"}
