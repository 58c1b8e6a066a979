"""Seeded random schemas, judged by checks that share no code with the walker."""

import copy
import json
import random
import re
from collections import Counter

import jsonschema_rs
import pytest
from google.genai import types as gemini

from translators.pointers import resolve_pointer
from translators.schema import RULE_SETS, translate_schema
from translators.tool import Tool

NAMES = ["a", "b", "type", "const", "properties", "$ref", "required", "x/y"]
VALUES = [None, True, 0, 1, 2.5, 7, "", "a", "abc", [], [1], ["a", 1], {}, {"a": 1}, {"b": "a"}]
LEAVES = {
    "string": {"minLength": 1, "maxLength": 3000, "pattern": "^a(?!z)", "format": "uri", "enum": ["a", "abc"]},
    "integer": {"minimum": 1, "exclusiveMaximum": 7, "multipleOf": 7, "enum": [1, 7], "const": 1},
    "number": {"maximum": 3, "exclusiveMinimum": 0, "default": 1},
    "boolean": {"const": True, "description": "A flag.", "x-note": 1},
}
CONSTRAINTS = {"allOf", "anyOf", "oneOf", "not", "const", "enum", "format", "pattern", "uniqueItems", "prefixItems"}
CONSTRAINTS |= {"contains", "minContains", "patternProperties", "propertyNames"}
STRICT = {"type", "description", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf"}
STRICT |= {"$ref", "$defs", "definitions", "pattern", "format"}
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
LENGTHS, SIZES = {"minLength", "maxLength"}, {"minItems", "maxItems"}
CONSTRAINTS |= BOUNDS | LENGTHS | SIZES
ACCEPTED = {
    "openai-strict": STRICT | BOUNDS | LENGTHS | SIZES,
    "deepseek-strict": STRICT | BOUNDS | {"default"},
    "anthropic-strict": STRICT | {"default", "minItems"},
    "bedrock-strict": STRICT | LENGTHS | {"default", "minItems"},
    "cohere-strict": STRICT - {"definitions"},
    "gemini-openapi": {"type", "format", "description", "nullable", "enum", "items", "properties", "required", "anyOf"}
    | {"default", "pattern", "minimum", "maximum", *LENGTHS, *SIZES},
    "ollama": {"type", "description", "enum", "anyOf", "properties", "required", "items"},
}


def some(rng, options, chance=0.3):
    return {keyword: value for keyword, value in options.items() if rng.random() < chance}


def random_object(rng, depth):
    properties = {name: random_schema(rng, depth - 1) for name in rng.sample(NAMES, rng.randint(1, 3))}
    schema = {"type": "object", "properties": properties, "required": [n for n in properties if rng.random() < 0.6]}
    rare = {"propertyNames": {"maxLength": 10}, "patternProperties": {"^z": {"minimum": 1}}, "not": {"required": ["z"]}}
    return schema | some(rng, {"additionalProperties": False}) | some(rng, rare, 0.04)


def random_schema(rng, depth):
    kind = rng.choice(["leaf", "leaf", "object", "array", "tuple", "union", "ref"] if depth > 0 else ["leaf"])
    if rng.random() < 0.02:
        return rng.choice([True, False, {}])
    if kind == "leaf":
        name = rng.choice(list(LEAVES))
        return {"type": rng.choice([name, name, [name, "null"], [name, "array"][: rng.choice([1, 1, 2])]])} | some(
            rng, LEAVES[name]
        )
    if kind == "object":
        return random_object(rng, depth)
    if kind == "array":
        rules = {"minItems": 2, "maxItems": 3, "uniqueItems": True, "contains": {"const": 1}, "minContains": 1}
        return {"type": "array", "items": random_schema(rng, depth - 1)} | some(rng, rules, 0.2)
    if kind == "tuple":
        members = [random_schema(rng, depth - 1), random_schema(rng, 0)]
        return {"type": "array", "prefixItems": members} | some(rng, {"items": False})
    if kind == "union":
        branches = [random_schema(rng, depth - 1), rng.choice([{"type": "null"}, random_schema(rng, depth - 1)])]
        return {rng.choice(["anyOf", "anyOf", "oneOf", "allOf"]): branches} | some(rng, {"description": "Either."})
    target = rng.choice(["#/$defs/A", "#/$defs/A", "#/definitions/B", "#/$defs/A/properties/first"])
    return {"$ref": target} | some(rng, {"description": "Beside.", "minLength": 1}, 0.2)


def random_tool(seed):
    rng = random.Random(seed)
    root = random_object(rng, 3)
    if rng.random() < 0.2:
        root[rng.choice(["anyOf", "oneOf", "allOf"])] = [random_object(rng, 2), random_object(rng, 1)]
    recursion = some(rng, {"next": {"$ref": rng.choice(["#", "#/$defs/A"])}}, 0.2)
    root["$defs"] = {"A": {"type": "object", "properties": {"first": random_schema(rng, 0)} | recursion}}
    root["definitions"] = {"B": random_schema(rng, 0)}
    return Tool(name="t", parameters=root)


def random_value(rng, schema, root, depth=0):
    """A value that often fits."""
    if not isinstance(schema, dict) or depth > 6 or rng.random() < 0.05:
        return rng.choice(VALUES)
    if "$ref" in schema:
        return random_value(rng, resolve_pointer(root, schema["$ref"][1:]), root, depth + 1)
    if "properties" in schema:
        chosen = [name for name in schema["properties"] if name in schema.get("required", ()) or rng.random() < 0.5]
        return {name: random_value(rng, schema["properties"][name], root, depth + 1) for name in chosen}
    if branches := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return random_value(rng, rng.choice(branches), root, depth + 1)
    if schema.get("type") == "array":
        return [random_value(rng, each, root, depth + 1) for each in schema.get("prefixItems", [schema.get("items")])]
    return rng.choice(next((v for name, v in TYPICAL.items() if name in schema.get("type", "")), VALUES))


TYPICAL = {
    "string": ["a", "abc", ""],
    "integer": [0, 1, 7],
    "number": [0, 2.5],
    "boolean": [True, False],
    "null": [None],
}
TOOLS = [random_tool(seed) for seed in range(150)]


def schemas_in(schema, skip=()):
    if isinstance(schema, dict):
        yield schema
        for keyword, value in schema.items():
            if keyword in ("properties", "$defs", "definitions", "patternProperties"):
                value = list(value.values())
            if keyword not in ("default", "enum", "const", *skip):
                for each in value if isinstance(value, list) else [value]:
                    yield from schemas_in(each, skip)


def constraints(schema):
    return Counter(keyword for each in schemas_in(schema) for keyword in each if keyword in CONSTRAINTS)


@pytest.mark.parametrize("rules_id", RULE_SETS)
def test_nothing_is_lost_in_silence(rules_id):
    for tool in TOOLS:
        before = copy.deepcopy(tool.parameters)
        translated = translate_schema(tool, rules_id)
        said = {word for finding in translated.findings for word in re.findall(r"`(\w+)`", finding.message)}
        assert set(constraints(before) - constraints(translated.schema)) <= said, before
        assert (translated.verdict == "exact") == (json.dumps(translated.schema) == json.dumps(before)) or (
            translated.verdict != "exact" and all(f.change in ("unenforced", "refused") for f in translated.findings)
        )
        assert tool.parameters == before
        for pointer in {*(finding.pointer for finding in translated.findings), *(translated.origins or {}).values()}:
            resolve_pointer(before, pointer)


@pytest.mark.parametrize("rules_id", RULE_SETS)
def test_a_translation_holds_only_what_its_target_accepts(rules_id):
    checked = 0
    for tool in TOOLS:
        translated = translate_schema(tool, rules_id)
        sent = translated.schema
        if sent is None or not translated.strict_ok:
            continue
        checked += 1
        assert sent["type"] == "object"
        assert rules_id in ("plain", "cohere", "openai-responses") or not sent.keys() & {"anyOf", "oneOf", "allOf"}
        # Raises on an invalid schema, and on a reference that points nowhere.
        jsonschema_rs.Draft202012Validator(sent, offline=True)
        if rules_id == "gemini-openapi":
            gemini.Schema.model_validate(sent)
        for each in schemas_in(sent, skip=["items"] if rules_id == "ollama" else []):
            assert each.keys() <= ACCEPTED.get(rules_id, each.keys()), tool.parameters
            check_structure(each, rules_id)
    assert checked >= 20


def check_structure(schema, rules_id):
    if rules_id in ("openai-strict", "deepseek-strict", "anthropic-strict", "bedrock-strict"):
        assert schema.keys() & {"type", "anyOf", "$ref"}
        assert "anyOf" not in schema or not schema.keys() & {"type", "properties"}
        assert "object" not in schema.get("type", ()) or schema["additionalProperties"] is False
        assert "array" not in schema.get("type", ()) or isinstance(schema["items"], dict)
    if rules_id in ("openai-strict", "deepseek-strict"):
        assert set(schema.get("required", ())) == set(schema.get("properties", ()))
    if rules_id in ("openai-strict", "gemini-json-schema") and "$ref" in schema:
        assert len(schema) == 1
        assert re.fullmatch(r"#(/(\$defs|definitions)/[^/]+)?", schema["$ref"])
    if rules_id in ("gemini-openapi", "ollama", "xai"):
        assert all(isinstance(each, dict) for each in schema.get("properties", {}).values())
    if rules_id == "gemini-openapi":
        assert all(isinstance(value, str) for value in schema.get("enum", ()))
        assert schema.get("type") != "array" or schema["items"]
    if rules_id == "xai":
        assert not schema.keys() & {"minContains", "maxContains"}


@pytest.mark.parametrize("rules_id", ["plain", "openai-chat", "anthropic", "xai", "gemini-json-schema", "ollama"])
def test_a_translation_allows_what_the_author_allowed_and_no_more_unless_lossy(rules_id):
    rng = random.Random(1)
    outcomes = Counter()
    for tool in TOOLS:
        translated = translate_schema(tool, rules_id)
        as_read = translated.schema_json
        if rules_id in ("xai", "gemini-json-schema"):
            as_read = as_read.replace('"oneOf":', '"anyOf":')
        authored, sent = (jsonschema_rs.Draft202012Validator(each) for each in (tool.parameters, json.loads(as_read)))
        for _ in range(10):
            value = random_value(rng, tool.parameters, tool.parameters)
            is_valid = authored.is_valid(value)
            outcomes[is_valid] += 1
            if is_valid or translated.verdict in ("exact", "rewritten"):
                assert sent.is_valid(value) == is_valid, (tool.parameters, value)
    assert min(outcomes[True], outcomes[False]) > 200
