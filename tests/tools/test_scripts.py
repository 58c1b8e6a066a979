"""The form's edits and spellings, called as functions in Chromium."""

import json

import pytest

from tests.tools.driving import tools_server  # noqa: F401

STRING, NULL, REFERENCE = {"type": "string"}, {"type": "null"}, {"$ref": "#/$defs/A"}
LOAD = """async () => {
  const entry = document.querySelector("script[type=module]").src;
  const load = (name) => import(new URL(`tools-${name}.js`, entry));
  for (const name of ["json", "edits", "values"]) Object.assign(window, await load(name));
}"""


@pytest.fixture(scope="module")
def scripts(browser, tools_server):  # noqa: F811
    page = browser.new_page()
    page.goto(f"{tools_server.url}/sessions/")
    page.evaluate(LOAD)
    yield page
    page.close()


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (
            {"title": "T", "type": "string", "pattern": "a", "enum": ["a"], "x": 1},
            "setKind(node, 'integer')",
            {"title": "T", "type": "integer", "x": 1},
        ),
        (
            {"type": ["integer", "null"], "minimum": 1.0},
            "setKind(node, 'number')",
            {"type": ["number", "null"], "minimum": 1.0},
        ),
        (
            {"title": "T", "type": "string", "minLength": 1, "default": "a"},
            "setKind(node, 'oneOf')",
            {"title": "T", "oneOf": [STRING | {"minLength": 1}, {"type": "number"}], "default": "a"},
        ),
        ({"anyOf": [STRING, NULL]}, "setKind(node, 'anyOf')", {"anyOf": [STRING, {"type": "number"}, NULL]}),
        ({"anyOf": [STRING, NULL]}, "setKind(node, 'ref:#/$defs/A')", {"anyOf": [REFERENCE, NULL]}),
        ({"type": ["string", "null"]}, "setKind(node, 'ref:#/$defs/A')", {"anyOf": [REFERENCE, NULL]}),
        ({"anyOf": [STRING, REFERENCE], "x": 1}, "setKind(node, 'array')", {"type": "array", "x": 1, "items": STRING}),
        (STRING | {"enum": ["a"]}, "setNullable(node, true)", {"type": ["string", "null"], "enum": ["a", None]}),
        ({"type": ["null", "string"], "enum": [None, "a"]}, "setNullable(node, false)", STRING | {"enum": ["a"]}),
        (REFERENCE | {"title": "T"}, "setNullable(node, true)", {"anyOf": [REFERENCE, NULL], "title": "T"}),
        ({"anyOf": [NULL, REFERENCE], "title": "T"}, "setNullable(node, false)", REFERENCE | {"title": "T"}),
        (
            {"properties": {"a": {"$ref": "#/properties/a/x"}}, "oneOf": [{"required": ["a"]}], "default": {"a": 1}},
            "renameMember(node, ['properties'], 'a', 'b c')",
            {
                "properties": {"b c": {"$ref": "#/properties/b%20c/x"}},
                "oneOf": [{"required": ["b c"]}],
                "default": {"a": 1},
            },
        ),
        (
            {"$defs": {"A": {}, "AB": {"properties": {"const": REFERENCE}, "const": REFERENCE}}, "$ref": "#/$defs/AB"},
            "renameMember(node, ['$defs'], 'A', 'Z')",
            {
                "$defs": {"Z": {}, "AB": {"properties": {"const": {"$ref": "#/$defs/Z"}}, "const": REFERENCE}},
                "$ref": "#/$defs/AB",
            },
        ),
        (
            {"anyOf": [STRING, {"$ref": "#/anyOf/0"}]},
            "moveMember(node, ['anyOf'], 0, 1)",
            {"anyOf": [{"$ref": "#/anyOf/1"}, STRING]},
        ),
    ],
)
def test_an_edit_touches_only_its_own_keywords(scripts, before, edit, after):
    code = f"(text) => {{ const node = parse(text); {edit}; return compact(node); }}"
    assert scripts.evaluate(code, json.dumps(before)) == json.dumps(after)


@pytest.mark.parametrize(
    ("node", "extra"),
    [
        (STRING, []),
        ({"type": ["string", "null"]}, [None]),
        ({"type": ["string", "integer"]}, [1]),
        ({}, [1, None, [1, "]"], {"a": ","}]),
    ],
)
def test_an_enum_reads_back_as_it_was_shown(scripts, node, extra):
    values = ["a b", "a, b", " c", "", "1", "null", "true", '"', "[x", "it's", "\n", "a\\", "(a", "{}"]
    values += extra
    code = "([values, node]) => compact(readList(showList(parse(values), parse(node)), parse(node)))"
    assert json.loads(scripts.evaluate(code, [json.dumps(values), json.dumps(node)])) == values


@pytest.mark.parametrize(
    ("text", "offset", "words"),
    [
        ('{"a": 1,}', 7, "Remove this comma"),
        ("{'a': 1}", 1, "double quotes"),
        ('{"a": 1, "a": 2}', 9, "already"),
        ('{"a": "\\d"}', 7, "backslash"),
        ('{"a": "b\n}', 6, "closing quote"),
        ('{"a": [1', 8, "ends early"),
        ('{"a": 1e999}', 6, "too large"),
        ("{} x", 3, "nothing after"),
        ("[" * 100_000, 64, "limit of 64"),
    ],
    ids=range(9),
)
def test_a_syntax_error_has_a_place_and_a_cause(scripts, text, offset, words):
    code = "(text) => { try { parse(text, 64); } catch (error) { return [error.offset, error.message]; } }"
    found_at, message = scripts.evaluate(code, text)
    assert found_at == offset
    assert words in message
