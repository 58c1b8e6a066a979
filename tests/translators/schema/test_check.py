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
from translators.schema import check_tool, measure_tool


@pytest.mark.parametrize(
    ("name", "words"),
    [("", "no name"), ("a.b c", '" ."'), ("a-b", "hyphen"), ("2fa", "digit"), ("a" * 65, "65 characters")],
)
def test_names(name, words):
    (finding,) = check_tool(tool_of({}, name))
    assert (finding.code, finding.tool) == ("tool-name-invalid", name)
    assert words in finding.message


@pytest.mark.parametrize(
    ("value", "pointer", "words"),
    [
        ({"type": "str"}, "/type", 'Write "string"'),
        ({"type": "Integer"}, "/type", 'Write "integer"'),
        ("number", "", 'Write {"type":"number"}'),
        ({"required": True}, "/required", "a list of property names"),
        ({"properties": {"required": ["a"]}}, "/properties/required", "Move `required` out"),
        ({"properties": {"city": STRING}, "required": ["citty"]}, "/required", 'Did you mean "city"?'),
        ({"pattern": "(a"}, "/pattern", "unterminated subpattern"),
        ({"patternProperties": {"[": {}}}, "/patternProperties", "not a valid regular expression"),
        ({"$ref": "#/$defs/Gone"}, "/$ref", "no schema is there"),
        ({"$ref": "https://schemas.example/a"}, "/$ref", "never fetched"),
        (INTEGER | {"enum": [1, "2"]}, "/enum", 'lists ["2"], which'),
        ({"minLength": 3, "maxLength": 2}, "/minLength", "no value fits"),
        ({"descripton": "Typo."}, "/descripton", "Did you mean `description`?"),
        ({"dependentRequired": 1}, "/dependentRequired", "not a valid JSON Schema"),
    ],
)
def test_a_fault_is_named_with_its_place_and_cure(value, pointer, words):
    (finding,) = check_tool(tool_with(value))
    assert finding.pointer == f"/properties/x{pointer}"
    assert words in f"{finding.message} {finding.hint}"


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        (STRING, "always an object"),
        (reference_bomb(), "2 MB"),
        (nested(40), "64 levels"),
        (object_of(x={"$ref": "#"}), "no value"),
    ],
)
def test_faults_of_the_whole_schema(schema, words):
    (finding,) = check_tool(tool_of(schema))
    assert words in finding.message


@pytest.mark.parametrize(
    "schema",
    [
        {},
        TREE,
        object_of(type=STRING, required=STRING, pattern={"pattern": r"^\p{L}+(?<!a)$"}),
        object_of(a=STRING) | {"anyOf": [{"required": ["a"]}], "not": {"required": ["b"]}},
    ],
)
def test_a_sound_tool_has_no_findings(schema):
    assert check_tool(tool_of(schema)) == []


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({}, (0, 0, 0, "simple")),
        (object_of(a=STRING, b={"anyOf": [STRING, NULL]}) | {"required": ["a"]}, (1, 1, 1, "simple")),
        ({"anyOf": [object_of(a=STRING), object_of(b=STRING)]}, (0, 2, 1, "moderate")),
        (object_of(a={"type": "array", "items": object_of(b=STRING)}), (1, 0, 3, "moderate")),
        (TREE, (1, 0, 3, "complex")),
        (reference_bomb(), (1, 0, 41, "complex")),
        (nested(2000), (0, 0, 64, "complex")),
    ],
    ids=range(7),
)
def test_measure(schema, expected):
    measure = measure_tool(tool_of(schema))
    assert (measure.required, measure.optional, measure.depth, measure.rating) == expected


def test_size_is_in_bytes():
    assert measure_tool(tool_of({}, "é")).size_bytes == len('{"name":"é","description":"","parameters":{}}') + 1
