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
from translators.parts import ToolCall
from translators.schema.arguments import check_arguments, parameter_types
from translators.target import Target

OPENAI = Target("openai-chat")
OPENAI_STRICT = Target("openai-chat", strict=True)
OLLAMA = Target("ollama")


def check(tool, arguments, target=OPENAI, tools=()):
    return check_arguments(ToolCall(id="call_0", name=tool.name, arguments=arguments), tool, target, tools)


def places(findings):
    return [(finding.pointer, finding.schema_pointer) for finding in findings]


@pytest.mark.parametrize(
    ("target", "blame", "words"),
    [
        (OPENAI, "model", "The model broke your rule."),
        (Target("anthropic", strict=True), "translation", "only as text in the description"),
        (Target("anthropic", strict=True, as_authored=True), "model", "The model broke your rule."),
        (Target("gemini-interactions"), "model", "does not enforce"),
    ],
)
def test_blame_follows_what_the_target_was_sent(target, blame, words):
    tool = tool_with({"$ref": "#/$defs/Code"}, **{"$defs": {"Code": STRING | {"minLength": 3}}})
    (finding,) = check(tool, {"x": "a"}, target)
    assert (finding.code, finding.call_id, finding.tool, finding.blame) == ("schema-violation", "call_0", "t", blame)
    assert places([finding]) == [("/x", "/$defs/Code/minLength")]
    assert words in finding.message


def test_a_dropped_rule_was_never_seen():
    (finding,) = check(tool_of(object_of(x=STRING)), {"x": "a", "y": 1}, OLLAMA)
    assert (finding.blame, finding.schema_pointer) == ("translation", "/additionalProperties")
    assert "never saw this rule" in finding.message


def test_a_rule_behind_a_cut_recursion_was_never_seen_there():
    deep = {"x": {"size": 1, "children": [{"size": "big", "children": []}]}}
    assert [finding.blame for finding in check(tool_of(TREE), deep, Target("openai-responses", "xai"))] == [
        "translation"
    ]
    shallow = {"x": {"size": "big", "children": []}}
    assert [finding.blame for finding in check(tool_of(TREE), shallow, Target("openai-responses", "xai"))] == ["model"]


def test_one_misfit_turns_a_request_wide_strict_mode_off_for_the_blame_too():
    tool, target = tool_with(INTEGER | {"minimum": 1}), Target("cohere", strict=True)
    assert check(tool, {"x": 0}, target, [tool])[0].blame == "translation"
    assert check(tool, {"x": 0}, target, [tool, tool_with({})])[0].blame == "model"


def test_a_null_that_strict_mode_asked_for_is_no_violation():
    row = {"type": "object", "properties": {"note": STRING, "id": INTEGER}, "required": ["id"]}
    tool = tool_with({"type": "array", "items": {"$ref": "#/$defs/Row"}}, **{"$defs": {"Row": row}})
    assert check(tool, {"x": [{"note": None, "id": 1}]}, OPENAI_STRICT) == []
    assert [f.pointer for f in check(tool, {"x": [{"note": None, "id": 1}]})] == ["/x/0/note"]
    assert [f.pointer for f in check(tool, {"x": [{"note": None, "id": None}]}, OPENAI_STRICT)] == ["/x/0/id"]


def test_a_stand_in_null_is_known_beside_a_reference():
    schema = {
        "type": "object",
        "properties": {"x": {"$ref": "#/$defs/A", "description": "An A."}},
        "$defs": {"A": STRING},
    }
    assert check(tool_of(schema), {"x": None}, OPENAI_STRICT) == []


def test_a_union_s_error_names_the_rule_in_the_intended_branch():
    branches = [NULL, object_of(kind={"const": "a"}, n=INTEGER), object_of(kind={"const": "b"}, n=STRING)]
    tool = tool_with({"anyOf": branches})
    assert places(check(tool, {"x": {"kind": "b", "n": 1}})) == [("/x/n", "/properties/x/anyOf/2/properties/n/type")]
    assert places(check(tool, {"x": 5})) == [("/x", "/properties/x/anyOf")]


@pytest.mark.parametrize(
    ("schema", "value", "words"),
    [
        ({"enum": ["c", "f"]}, "kelvin", '/x: "kelvin" is not in the enum ["c","f"]'),
        ({"type": "array"}, "[1]", "the array was encoded twice"),
        ({"type": "array"}, "one", 'is not of type "array". '),
        ({"format": "date"}, "tomorrow", "date"),
        ({"maxLength": 1}, "a" * 5000, " … "),
        ({"items": [INTEGER]}, ["a"], "/x/0"),
        ({"minimum": 1, "exclusiveMinimum": True}, 1, "minimum"),
        ({"maximum": 10**30}, 10**30 + 1, "maximum"),
    ],
    ids=range(8),
)
def test_messages_say_what_is_wrong(schema, value, words):
    (finding,) = check(tool_with(schema), {"x": value})
    assert words in finding.message
    assert len(finding.message) < 500


def test_openapi_s_nullable_allows_null():
    assert check(tool_with(STRING | {"nullable": True}), {"x": None}) == []


def test_unparsed_arguments_and_absent_schemas_are_not_checked():
    assert check(tool_with(STRING), None) == check(tool_of({}), {"x": 1}) == []


@pytest.mark.parametrize(
    "schema",
    [object_of(x={"type": "str"}), object_of(x={"pattern": "("}), object_of(x={"$ref": "#/nowhere"}), reference_bomb()],
)
def test_a_broken_schema_is_blamed_on_the_schema(schema):
    (finding,) = check(tool_of(schema), {"x": 1})
    assert (finding.code, finding.blame) == ("arguments-unchecked", "schema")


def test_a_reference_never_reads_a_file(tmp_path):
    (tmp_path / "any.json").write_text("{}")
    (finding,) = check(tool_with({"$ref": (tmp_path / "any.json").as_uri()}), {"x": 1})
    assert finding.code == "arguments-unchecked"


@pytest.mark.parametrize("value", ["\ud800", nested(40)], ids=["surrogate", "deep"])
def test_arguments_that_the_validator_cannot_take_do_not_raise(value):
    (finding,) = check(tool_with({"minLength": 2}), {"x": value})
    assert (finding.code, finding.blame) == ("arguments-unchecked", "model")


def test_findings_are_bounded():
    tool = tool_with({"type": "array", "items": STRING})
    assert len(check(tool, {"x": [0] * 500})) == 21
    assert [finding.pointer for finding in check(tool, {"x": [0] * 150_000})] == ["/x/0"]


def test_parameter_types_follow_references_and_unions():
    properties = {"a": {"anyOf": [{"$ref": "#/$defs/A"}, NULL]}, "b": {"enum": [1, "b"]}, "c": {}}
    tool = tool_of({"allOf": [{"properties": properties}], "$defs": {"A": {"oneOf": [INTEGER, {"$ref": "#/$defs/A"}]}}})
    assert [parameter_types(tool, name) for name in "abcd"] == [
        {"integer", "null"},
        {"integer", "string"},
        set(),
        set(),
    ]
