"""A fix is judged by a validator that shares no code with the rewrites: both schemas must accept the same values."""

import random
from collections import Counter

import jsonschema_rs
import pytest

from tests.translators.schema.schemas import INTEGER, NULL, STRING, TREE, object_of, reference_bomb
from tests.translators.schema.test_properties import VALUES, random_schema, random_value
from translators.schema import RULE_SETS, translate_schema
from translators.schema.fixes import fix_schema
from translators.tool import Tool

DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
REFERENCE = {"$ref": "#/$defs/A"}


def open_object(**properties):
    return {"type": "object", "properties": properties}


def fixed(schema, rules_id):
    """The target stands in as one that takes whatever translation leaves alone."""

    def is_taken(candidate):
        return translate_schema(Tool(name="t", parameters=candidate), rules_id).schema == candidate

    assert not is_taken(schema)
    return fix_schema(schema, RULE_SETS[rules_id], is_taken)


@pytest.mark.parametrize(
    ("rules_id", "schema", "expected"),
    [
        ("openai-chat", {"type": "object"}, open_object()),
        ("openai-chat", open_object(x={"type": "array"}), open_object(x={"type": "array", "items": {}})),
        ("anthropic", {"allOf": [open_object(a=STRING), open_object(b=INTEGER)]}, open_object(a=STRING, b=INTEGER)),
        (
            "anthropic",
            DRAFT_7 | open_object(x={"type": "array", "items": [STRING], "additionalItems": False}),
            open_object(x={"type": "array", "prefixItems": [STRING], "items": False}),
        ),
        (
            "anthropic",
            {"$schema": "http://json-schema.org/draft-04/schema#"}
            | open_object(x={"type": "number", "minimum": 0, "exclusiveMinimum": True}),
            open_object(x={"type": "number", "exclusiveMinimum": 0}),
        ),
        ("gemini-openapi", DRAFT_7 | open_object(x=STRING), open_object(x=STRING)),
        ("gemini-openapi", open_object(x=REFERENCE) | {"$defs": {"A": STRING}}, open_object(x=STRING)),
        ("gemini-openapi", open_object(x={"const": "a"}), open_object(x={"enum": ["a"], "type": "string"})),
        ("gemini-openapi", open_object(x={"type": ["string", "integer"]}), open_object(x={"anyOf": [STRING, INTEGER]})),
        ("openai-strict", object_of(x={"oneOf": [STRING, INTEGER]}), object_of(x={"anyOf": [STRING, INTEGER]})),
    ],
)
def test_a_schema_is_respelled(rules_id, schema, expected):
    assert fixed(schema, rules_id) == expected


DESCRIBED = STRING | {"description": "Of the definition."}
NO_FIX = {
    "closing an object": ("anthropic-strict", open_object(x=STRING)),
    "opening an object": ("gemini-openapi", object_of(x=STRING)),
    "requiring a property": ("openai-strict", object_of(x=STRING) | {"required": []}),
    "a union at the root": ("anthropic", {"anyOf": [object_of(a=STRING), object_of(b=STRING)]}),
    "overlapping branches": ("openai-strict", object_of(x={"oneOf": [STRING, STRING | {"minLength": 2}]})),
    "a guessed type": ("openai-strict", object_of(x={"minLength": 2})),
    "guessed items": ("gemini-openapi", open_object(x={"type": "array"})),
    "null as nullable": ("gemini-openapi", open_object(x={"anyOf": [STRING, NULL]})),
    "a rule that is dropped": ("gemini-openapi", open_object(x=INTEGER | {"multipleOf": 5})),
    "an extension that is dropped": ("gemini-openapi", open_object(x=STRING | {"x-header": "Region"})),
    "a description that is dropped": (
        "gemini-openapi",
        open_object(x=REFERENCE | {"description": "Of the field."}) | {"$defs": {"A": DESCRIBED}},
    ),
    "a rule that its draft ignores": (
        "gemini-openapi",
        DRAFT_7 | open_object(x=REFERENCE | {"minLength": 2}) | {"$defs": {"A": STRING}},
    ),
    "a condition that would gain a branch": (
        "anthropic",
        {"type": "object", "allOf": [{"if": {"required": ["a"]}}, {"then": {"required": ["b"]}}]},
    ),
    "a reference into what is merged": (
        "anthropic",
        open_object(a=STRING, b={"$ref": "#/properties/a"}) | {"allOf": [open_object(a={"minLength": 2})]},
    ),
    "a root that is also a value": ("anthropic", {"properties": {"next": {"$ref": "#"}}}),
    "items that were unevaluated": ("openai-chat", open_object(x={"type": "array", "unevaluatedItems": False})),
    "recursion": ("anthropic-strict", TREE),
}


@pytest.mark.parametrize("case", NO_FIX)
def test_nothing_is_offered_that_changes_the_meaning_or_loses_words(case):
    rules_id, schema = NO_FIX[case]
    translated = translate_schema(Tool(name="t", parameters=schema), rules_id).schema
    assert fix_schema(schema, RULE_SETS[rules_id], lambda candidate: candidate == translated != schema) is None


def test_a_schema_past_the_limit_has_no_fix():
    assert fix_schema(reference_bomb(), RULE_SETS["gemini-openapi"], lambda _: True) is None


def test_what_the_target_does_not_mind_is_left_alone():
    schema = {"allOf": [open_object(x={"const": "a"})]}
    result = fix_schema(schema, RULE_SETS["gemini-json-schema"], lambda candidate: "allOf" not in candidate)
    assert result == open_object(x={"const": "a"})


def small_schema(rng):
    """Small, so that many have a fix."""
    root = open_object(a=random_schema(rng, 1))
    if rng.random() < 0.3:
        root["allOf"] = [open_object(**{rng.choice("ab"): random_schema(rng, 1)})]
    definitions = {
        "$defs": {"A": open_object(first=random_schema(rng, 0))},
        "definitions": {"B": random_schema(rng, 0)},
    }
    return root | definitions | rng.choice([{}, {}, DRAFT_7, {"additionalProperties": False, "required": ["a"]}])


@pytest.mark.parametrize("rules_id", RULE_SETS)
def test_a_fix_accepts_exactly_the_same_values(rules_id):
    rng, outcomes = random.Random(1), Counter()
    for _ in range(150):
        schema = small_schema(rng)
        # Every rewrite runs, and then any of them may be left out.
        answers = iter([True, *(rng.random() < 0.2 for _ in range(30))])
        result = fix_schema(schema, RULE_SETS[rules_id], lambda _, answers=answers: next(answers))
        if result is None:
            continue
        before, after = (jsonschema_rs.validator_for(each, validate_formats=True) for each in (schema, result))
        for source in (schema, result) * 10:
            value = random_value(rng, source, source)
            if isinstance(value, dict):
                value = value | ({rng.choice("abz"): rng.choice(VALUES)} if rng.random() < 0.3 else {})
                outcomes[before.is_valid(value)] += 1
                assert after.is_valid(value) == before.is_valid(value), (schema, result, value)
    assert min(outcomes[True], outcomes[False]) > 50
