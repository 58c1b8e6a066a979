from pathlib import Path

import jsonschema_rs
import pytest

from playground.simulator.arguments.builder import make_arguments
from playground.simulator.arguments.mentions import Mentions
from playground.simulator.arguments.mistakes import make_wrong_arguments
from tests.simulator.exchanges import ask, asking
from translators.reading import read_tools
from translators.registry import DIALECTS
from translators.target import Target

TOOL_FILES = sorted((Path(__file__).resolve().parents[3] / "shared/recordings/tools").glob("[a-z]*.json"))
STRING = {"type": "string"}


def holding(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def arguments_for(schema, message="Do it."):
    return make_arguments(schema, Mentions(message))[0]


def is_valid(schema, value):
    return jsonschema_rs.is_valid(schema, value, validate_formats=True)


@pytest.mark.parametrize(
    ("message", "schema", "expected"),
    [
        ("Fly from New York to São Paulo.", holding(origin=STRING, destination=STRING), ["New York", "São Paulo"]),
        (
            "Use Fahrenheit, for 5 days.",
            holding(unit={"enum": ["c", "fahrenheit"]}, n={"type": "integer"}),
            ["fahrenheit", 5],
        ),
        ("Add 2.5 and -4.", holding(a={"type": "number"}, b={"type": "number"}), [2.5, -4]),
        ('Search for "rate limits".', holding(query=STRING), ["rate limits"]),
        ("Read src/app.py now.", holding(file_path=STRING), ["src/app.py"]),
        ("Mail bo@example.org on 2027-01-02.", holding(email=STRING, date=STRING), ["bo@example.org", "2027-01-02"]),
        ("Where is order AB-1234?", holding(order={"type": "string", "pattern": r"^[A-Z]{2}-\d+$"}), ["AB-1234"]),
        ("Give me 90.", holding(n={"type": "integer", "description": "Count. (Rules: maximum: 7)"}), [7]),
    ],
)
def test_values_come_from_the_message(message, schema, expected):
    assert list(arguments_for(schema, message).values()) == expected


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "integer", "exclusiveMinimum": 10, "multipleOf": 5},
        {"type": "integer", "minimum": 2**70},
        {"type": "integer", "exclusiveMaximum": -0.5},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        {"type": "number", "minimum": 0.1, "maximum": 0.6, "multipleOf": 0.25},
        {"type": "string", "minLength": 40},
        {"type": "string", "maxLength": 2},
        {"type": "string", "pattern": r"^#(?:[0-9a-f]{3}){1,2}$"},
        {"type": "string", "pattern": r"^(?<code>[^a-z\s]+)_\p{Lu}\d*$", "minLength": 12},
        {"type": "string", "pattern": r"^(?=.*[A-Z])(?=.*\d).{8,}$"},
        *({"type": "string", "format": name} for name in ("date-time", "time", "duration", "uuid", "ipv6", "uri")),
        {"type": "array", "items": {"enum": ["a", "b", "c"]}, "minItems": 3, "uniqueItems": True},
        {"type": "array", "items": holding(id={"type": "integer"}), "minItems": 2, "uniqueItems": True},
        {"type": "array", "prefixItems": [STRING, {"type": "boolean"}], "items": False},
        {"type": "array", "contains": {"const": 7}},
        {"type": "object", "patternProperties": {"^x-[a-z]+$": {"type": "integer"}}, "minProperties": 2},
        {"allOf": [holding(a={"type": "integer"}), holding(a={"minimum": 9}, b=STRING)]},
        {"oneOf": [holding(kind={"const": "cat"}), holding(kind={"const": "dog"})]},
        {"properties": {"a": STRING, "b": STRING}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {"enum": ["a", "b"], "not": {"const": "a"}},
        holding(a={"const": 1}) | {"if": {"required": ["a"]}, "then": {"required": ["b"]}},
        {"type": "object", "properties": {"next": {"$ref": "#"}}},
        {"anyOf": [{"$ref": "#"}, {"type": "null"}]},
        {"anyOf": [{"$ref": "#"}, {"type": "integer"}]},
        {"type": "array", "items": {"$ref": "#"}},
        {"type": "array", "items": {"$ref": "#/properties/value"}},
    ],
)
def test_arguments_fit_the_schema(schema):
    assert is_valid(holding(value=schema), arguments_for(holding(value=schema)))


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#"},
        holding(a={"$ref": "#"}, b={"$ref": "#"}),
        holding(a={"$ref": "#/nowhere"}),
        holding(a={"type": "array", "minItems": 10**9, "items": {"type": "array", "minItems": 10**9}}),
        holding(
            a={"type": "array", "minItems": 10**9, "items": {"minLength": 10**9, "pattern": "^((a{999}){999}){999}$"}}
        ),
        holding(a={"pattern": "("}, b={"type": [[]], "enum": 3}, c={"type": "integer", "multipleOf": 0}),
        holding(a={"type": "number", "minimum": 10**400, "multipleOf": 0.3}),
        {
            "$defs": {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)} | {"d60": STRING},
            **holding(a={"$ref": "#/$defs/d0"}),
        },
    ],
)
def test_hostile_schemas_give_small_arguments(schema):
    assert len(str(arguments_for(schema))) < 300_000


@pytest.mark.parametrize(
    "schema", [holding(a={"type": "integer"}), holding(a=True), {"type": "object", "additionalProperties": False}]
)
def test_wrong_arguments_break_a_rule(schema):
    assert not is_valid(schema, make_wrong_arguments(schema, Mentions("")))


def test_a_schema_without_rules_cannot_be_broken():
    assert make_wrong_arguments({"type": "object"}, Mentions("")) is None


@pytest.mark.skipif(not TOOL_FILES, reason="the recordings are not beside the checkout")
@pytest.mark.parametrize("path", TOOL_FILES, ids=lambda path: path.stem)
def test_recorded_tools_get_the_same_valid_arguments_in_every_dialect(path):
    for tool in read_tools(path.read_bytes()):
        expected = arguments_for(tool.parameters)
        assert is_valid(tool.parameters, expected), tool.name
        for dialect in DIALECTS:
            for strict in (False, True):
                reply = ask(asking("Do it.", [tool]), Target(dialect, model="single-call", strict=strict, stream=False))
                assert reply.error is None, (tool.name, dialect, strict)
                assert reply.tool_calls[0].arguments == expected, (tool.name, dialect, strict)
