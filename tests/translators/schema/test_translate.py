import json

import pytest

from tests.translators.schema.schemas import (
    INTEGER,
    NULL,
    STRING,
    TREE,
    nested,
    object_of,
    reference_bomb,
    tool_of,
    tool_with,
)
from translators.cache import SizedCache
from translators.schema import RULE_SETS, check_request_budget, translate_schema

ARRAY = {"type": "array"}


def noted(rule, **schema):
    return schema | {"description": f"(Rules: {rule})"}


@pytest.mark.parametrize(
    ("rules_id", "authored", "sent", "verdict"),
    [
        ("openai-chat", ARRAY, ARRAY | {"items": {}}, "rewritten"),
        *(
            (rules_id, STRING | {"pattern": pattern}, noted(f"pattern: {json.dumps(pattern)}", **STRING), "lossy")
            for rules_id in ("openai-chat", "openai-responses", "openai-strict")
            for pattern in (r"^[\p{L} ]+$", "(?<year>[0-9]+)")
        ),
        *(
            (rules_id, {"anyOf": [{"not": {}}, STRING]}, {"anyOf": [STRING]}, "rewritten")
            for rules_id in ("openai-strict", "gemini-openapi")
        ),
        (
            "anthropic",
            {"items": [STRING], "additionalItems": False},
            {"prefixItems": [STRING], "items": False},
            "rewritten",
        ),
        ("anthropic", {"minimum": 1, "exclusiveMinimum": True}, {"exclusiveMinimum": 1}, "rewritten"),
        ("anthropic", {"minimum": 1, "exclusiveMinimum": False}, {"minimum": 1}, "rewritten"),
        ("plain", {"type": "str", "required": True}, {}, "lossy"),
        ("plain", "number", {}, "lossy"),
        ("plain", {"$ref": "https://schemas.example/a.json"}, {}, "lossy"),
        ("openai-strict", {"oneOf": [STRING, INTEGER]}, {"anyOf": [STRING, INTEGER]}, "rewritten"),
        ("openai-strict", {"oneOf": [INTEGER, {"type": "number"}]}, {"anyOf": [INTEGER, {"type": "number"}]}, "lossy"),
        ("openai-strict", STRING | {"nullable": True}, {"type": ["string", "null"]}, "rewritten"),
        ("openai-strict", STRING | {"default": "a"}, noted('default: "a"', **STRING), "rewritten"),
        ("openai-strict", STRING | {"format": "uri"}, noted('format: "uri"', **STRING), "lossy"),
        ("openai-strict", STRING | {"pattern": "a(?=b)"}, noted('pattern: "a(?=b)"', **STRING), "lossy"),
        ("openai-strict", STRING | {"pattern": r"\(?=[(?!]"}, STRING | {"pattern": r"\(?=[(?!]"}, "exact"),
        ("openai-strict", {"enum": [1, 2.5]}, {"enum": [1, 2.5], "type": "number"}, "rewritten"),
        (
            "openai-strict",
            {"allOf": [{"type": "number", "minimum": 1, "enum": [2, 3]}, INTEGER | {"minimum": 2, "enum": [3, 4]}]},
            INTEGER | {"minimum": 2, "enum": [3]},
            "rewritten",
        ),
        (
            "openai-strict",
            {"allOf": [STRING | {"pattern": "a"}, {"pattern": "b"}]},
            noted('pattern: "b"', pattern="a", **STRING),
            "lossy",
        ),
        (
            "anthropic-strict",
            STRING | {"anyOf": [{"const": "a"}, {"format": "date"}]},
            {"anyOf": [{"const": "a", **STRING}, {"format": "date", **STRING}]},
            "rewritten",
        ),
        (
            "anthropic-strict",
            ARRAY | {"items": STRING, "minItems": 1},
            ARRAY | {"items": STRING, "minItems": 1},
            "exact",
        ),
        (
            "anthropic-strict",
            ARRAY | {"items": STRING, "minItems": 2},
            noted("minItems: 2", items=STRING, **ARRAY),
            "lossy",
        ),
        ("anthropic-strict", STRING | {"maxLength": 2}, noted("maxLength: 2", **STRING), "lossy"),
        ("anthropic-strict", object_of(a=STRING) | {"additionalProperties": True}, object_of(a=STRING), "lossy"),
        ("bedrock-strict", STRING | {"maxLength": 2}, STRING | {"maxLength": 2}, "exact"),
        ("cohere-strict", STRING | {"pattern": "^a"}, noted('pattern: "^a"', **STRING), "lossy"),
        ("cohere-strict", STRING | {"pattern": "[^a]"}, STRING | {"pattern": "[^a]"}, "exact"),
        ("deepseek-strict", STRING | {"format": "date"}, noted('format: "date"', **STRING), "lossy"),
        ("xai", True, {}, "rewritten"),
        ("xai", {"pattern": "^a|b$"}, {"pattern": ".*(?:^a|b$).*"}, "rewritten"),
        ("xai", {"pattern": "^a"}, {"pattern": "(?:^a).*"}, "rewritten"),
        ("xai", {"pattern": "^(a|b)$"}, {"pattern": "^(a|b)$"}, "exact"),
        ("xai", {"pattern": r"^[\p{L}]$"}, noted(r'pattern: "^[\\p{L}]$"'), "lossy"),
        ("xai", {"maxLength": 5000}, {"maxLength": 5000}, "lossy"),
        ("xai", {"type": "object"}, {"type": "object", "additionalProperties": True}, "rewritten"),
        (
            "gemini-openapi",
            {"anyOf": [STRING, NULL], "title": "X"},
            STRING | {"title": "X", "nullable": True},
            "rewritten",
        ),
        ("gemini-openapi", {"enum": ["a", None]}, STRING | {"enum": ["a"], "nullable": True}, "rewritten"),
        ("gemini-openapi", INTEGER | {"exclusiveMinimum": 0}, INTEGER | {"minimum": 1}, "rewritten"),
        (
            "gemini-openapi",
            ARRAY | {"prefixItems": [STRING, INTEGER]},
            noted('prefixItems: [{"type":"string"},{"type":"integer"}]', items={"anyOf": [STRING, INTEGER]}, **ARRAY),
            "lossy",
        ),
        (
            "gemini-openapi",
            {"type": "object", "properties": {"a": STRING}, "required": ["a", "b"]},
            noted('required: ["b"]', type="object", properties={"a": STRING}, required=["a"]),
            "lossy",
        ),
        ("gemini-json-schema", {"const": "a"}, {"enum": ["a"]}, "rewritten"),
        ("gemini-json-schema", {"pattern": "a"}, {"pattern": "a"}, "lossy"),
        ("ollama", INTEGER | {"minimum": 1}, noted("minimum: 1", **INTEGER), "lossy"),
        ("ollama", ARRAY | {"items": {"minimum": 1}}, ARRAY | {"items": {"minimum": 1}}, "exact"),
    ],
)
def test_a_value_is_rewritten_for_its_target(rules_id, authored, sent, verdict):
    closed = {"additionalProperties": False} if "strict" in rules_id else {}
    translated = translate_schema(tool_with(authored, **closed), rules_id)
    assert (translated.schema["properties"]["x"], translated.verdict) == (sent, verdict)


@pytest.mark.parametrize(
    ("authored", "sent"),
    [
        (STRING | {"enum": ["a"]}, {"type": ["string", "null"], "enum": ["a", None]}),
        ({"anyOf": [STRING, INTEGER]}, {"anyOf": [STRING, INTEGER, NULL]}),
        ({"anyOf": [STRING, NULL]}, {"anyOf": [STRING, NULL]}),
        (STRING | {"const": "a", "title": "A"}, {"title": "A", "anyOf": [STRING | {"const": "a"}, NULL]}),
        ({"$ref": "#"}, {"anyOf": [{"$ref": "#"}, NULL]}),
    ],
)
def test_an_optional_property_becomes_nullable(authored, sent):
    assert translate_schema(tool_with(authored, required=[]), "openai-strict").schema == object_of(x=sent)


@pytest.mark.parametrize(
    ("rules_id", "schema", "pointer"),
    [
        (
            "openai-strict",
            object_of(x={"type": "object", "additionalProperties": STRING}),
            "/properties/x/additionalProperties",
        ),
        ("openai-strict", object_of(x={"type": "object"}), "/properties/x"),
        ("openai-strict", object_of(x={}), "/properties/x"),
        ("openai-strict", object_of(x=ARRAY), "/properties/x"),
        ("openai-strict", object_of(x=STRING) | {"required": ["y"]}, "/required"),
        ("openai-strict", nested(11), ""),
        ("openai-strict", object_of(x=STRING | {"enum": [f"{n:060}" for n in range(251)]}), ""),
        ("anthropic-strict", TREE, "/$defs/Node/properties/children/items/$ref"),
        ("cohere-strict", object_of(x=STRING) | {"required": []}, ""),
    ],
)
def test_what_strict_mode_cannot_express_is_sent_without_it(rules_id, schema, pointer):
    translated = translate_schema(tool_of(schema), rules_id)
    assert (translated.strict_ok, translated.verdict) == (False, "refused")
    assert (translated.findings[0].code, translated.findings[0].pointer) == ("strict-unavailable", pointer)
    assert translated.schema == translate_schema(tool_of(schema), RULE_SETS[rules_id].fallback).schema


@pytest.mark.parametrize("schema", [TREE, nested(10)])
def test_openai_strict_takes_recursion_and_ten_levels(schema):
    assert translate_schema(tool_of(schema), "openai-strict").verdict == "exact"


def test_a_reference_into_a_rewritten_place_gets_its_own_definition():
    schema = {"type": "object", "properties": {"a": STRING, "b": {"$ref": "#/properties/a"}}, "required": ["b"]}
    sent = translate_schema(tool_of(schema), "openai-strict").schema
    assert sent["properties"] == {"a": {"type": ["string", "null"]}, "b": {"$ref": "#/$defs/a"}}
    assert sent["$defs"] == {"a": STRING}


@pytest.mark.parametrize("reference", ["#/definitions/a%20b", "#it", "urn:it", "urn:root#/definitions/a b"])
def test_references_resolve_by_pointer_anchor_and_id(reference):
    root = {"$id": "urn:root", "definitions": {"a b": STRING | {"$anchor": "it", "$id": "urn:it"}}}
    assert translate_schema(tool_with({"$ref": reference}, **root), "ollama").schema["properties"]["x"] == STRING


def test_a_root_union_offers_every_branch_s_properties():
    branches = [object_of(kind={"const": "a"}, size=INTEGER), object_of(kind={"const": "b"})]
    sent = translate_schema(tool_of({"oneOf": branches}), "anthropic").schema
    assert sent["properties"] == {"kind": {"anyOf": [{"const": "a"}, {"const": "b"}]}, "size": INTEGER}
    assert (sent["type"], sent["required"]) == ("object", ["kind"])


def test_merging_closed_objects_says_that_it_allows_more():
    translated = translate_schema(tool_of({"allOf": [object_of(a=STRING), {"properties": {"b": STRING}}]}), "anthropic")
    assert list(translated.schema["properties"]) == ["a", "b"]
    assert [f.pointer for f in translated.findings if f.change == "unenforced"] == ["/allOf/0/additionalProperties"]


def test_a_discriminated_one_of_loses_nothing():
    definitions = {name: object_of(kind=STRING | {"const": name}) for name in "ab"}
    tool = tool_with({"oneOf": [{"$ref": "#/$defs/a"}, {"$ref": "#/$defs/b"}, NULL]}, **{"$defs": definitions})
    assert translate_schema(tool, "openai-strict").verdict == "rewritten"


def test_pointers_map_both_ways_through_inlined_references():
    reference = {"$ref": "#/$defs/N"}
    schema = object_of(a=reference, b=reference) | {"$defs": {"N": INTEGER | {"minimum": 1, "multipleOf": 2}}}
    translated = translate_schema(tool_of(schema), "gemini-openapi")
    assert [f.pointer for f in translated.findings if f.change == "described"] == ["/$defs/N/multipleOf"]
    assert translated.authored_pointer("/properties/b/minimum") == "/$defs/N/minimum"
    assert translated.authored_pointer("/properties/b/description") == "/properties/b"
    assert translated.sent_pointers("/$defs/N/minimum") == ["/properties/a/minimum", "/properties/b/minimum"]
    assert translated.sent_pointers("/$defs/N/multipleOf") == ["/properties/a", "/properties/b"]
    exact = translate_schema(tool_of(schema), "plain")
    assert (exact.authored_pointer("/required"), exact.sent_pointers("/required")) == ("/required", ["/required"])


def test_a_tool_with_no_parameters_gets_what_the_target_needs():
    assert translate_schema(tool_of({}), "anthropic").schema == {"type": "object", "properties": {}}
    assert translate_schema(tool_of({}), "openai-strict").schema == {
        "type": "object",
        "properties": {},
        "additionalProperties": False,
    }
    assert translate_schema(tool_of({}), "gemini-openapi").schema is None


@pytest.mark.parametrize(
    ("rules_id", "schema", "code"),
    [
        ("plain", STRING, "schema-refused"),
        ("plain", {"default": {1, 2}}, "schema-refused"),
        ("no-such-rules", object_of(), "schema-refused"),
        ("anthropic", object_of(**{"a b": STRING}), "schema-refused"),
        ("gemini-json-schema", object_of(x={"$ref": "#"}), "schema-refused"),
        ("plain", reference_bomb(), "schema-too-large"),
        ("plain", nested(32), "schema-too-large"),
        ("plain", nested(2000), "schema-too-large"),
    ],
    ids=range(8),
)
def test_refusals_are_findings(rules_id, schema, code):
    translated = translate_schema(tool_of(schema), rules_id)
    assert (translated.verdict, translated.findings[0].code) == ("refused", code)


def test_editing_a_result_does_not_reach_the_cache():
    tool = tool_with(STRING)
    translate_schema(tool, "plain").schema["properties"].clear()
    assert translate_schema(tool, "plain").schema == tool.parameters


def test_the_cache_forgets_the_least_recently_used():
    cache = SizedCache(10)
    cache.put("a", 1, 4)
    cache.put("b", 2, 4)
    cache.put("b", 2, 4)
    cache.get("a")
    cache.put("c", 3, 4)
    assert [cache.get(key) for key in "abc"] == [1, None, 3]


@pytest.mark.parametrize(
    ("rules_id", "schema", "allowed", "counted"),
    [
        ("anthropic-strict", object_of(), 20, "21 strict tools"),
        ("anthropic-strict", object_of(a=STRING, b=STRING) | {"required": []}, 12, "26 optional parameters"),
        ("bedrock-strict", object_of(a={"type": ["string", "null"]}), 16, "17 parameters with a union type"),
        ("cohere-strict", object_of(a=STRING, b=STRING), 100, "202 properties"),
    ],
)
def test_request_budgets(rules_id, schema, allowed, counted):
    translated = translate_schema(tool_of(schema), rules_id)
    not_strict = translate_schema(tool_with({}), rules_id)
    assert check_request_budget([translated] * allowed + [not_strict], rules_id) == []
    (finding,) = check_request_budget([translated] * (allowed + 1), rules_id)
    assert counted in finding.message
    assert check_request_budget([translated] * 500, "plain") == []
