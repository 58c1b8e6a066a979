import json
import pprint

import pytest
import yaml

from translators.errors import InputError
from translators.reading.documents import read_document, read_json
from translators.reading.text import decode_text

VALUE = {
    "name": "café",
    "description": 'It\'s "long", // has # signs,\nand lines 😀 \\d ' * 4,
    "enum": ["no", "on", "2024-01-02", "007", None, True, -1.5e-7, 10**30],
    "empty": [{}, []],
}
JSON = json.dumps(VALUE, indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    "text",
    [
        JSON,
        json.dumps(VALUE) + " // escaped",
        f"// tools\n/* all of\nthem */ {JSON[:-2]},\n}};",
        f"Here you are:\n\n```json\n{JSON}\n```\nAnything else?",
        f"  ```json\n{JSON}\n  ```",
        f"~~~\n{JSON}",
        f"```{json.dumps(VALUE)}```",
        f"tools: list[dict] = {VALUE!r}",
        f"export const tools = {JSON.replace('  ', chr(0xA0))}",
        pprint.pformat(VALUE, width=40, sort_dicts=False),
        yaml.safe_dump(VALUE, sort_keys=False),
        yaml.safe_dump(VALUE, sort_keys=False, default_flow_style=True),
    ],
    ids=range(12),
)
def test_every_syntax_gives_the_same_value_in_the_same_order(text):
    assert json.dumps(read_document(text)) == json.dumps(VALUE)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": 1}\n\n{"a": 2}\n', [{"a": 1}, {"a": 2}]),
        ("a: 1\n---\na: 2\n---\n", [{"a": 1}, {"a": 2}]),
        (
            "on: [yes, no, 2024-01-02, 1:30, 010, ~, !!str 1]",
            {"on": ["yes", "no", "2024-01-02", "1:30", "010", None, "1"]},
        ),
        ("a: &x {b: 1, c: 2}\nd: {<<: *x, c: 3}", {"a": {"b": 1, "c": 2}, "d": {"b": 1, "c": 3}}),
        ("a: |\n  ```\n  b\n  ```\n", {"a": "```\nb\n```\n"}),
        ("{a: `b`, 1: ('c',), d: r'\\n', e: '\\d\\x41'}", {"a": "b", "1": ["c"], "d": "\\n", "e": "\\dA"}),
        ("[Tool(name='''a''', type=<Type.OBJECT: 'OBJECT'>)]", [{"name": "a", "type": "OBJECT"}]),
        ('{"a": 1, "a": 1}', {"a": 1}),
    ],
)
def test_values(text, value):
    assert read_document(text) == value


def test_each_use_of_a_yaml_anchor_is_its_own_copy():
    value = read_document("a: &x {b: 1}\nc: *x")
    assert value["a"] is not value["c"]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ('{\n  "a": 1\n  "b": 2\n}', (3, 3), "Expected ',' or '}'"),
        ('{"a": ["b" "c"]}', (1, 12), "Expected ',' or ']'"),
        ('{"a": ["b " "c"]}', (1, 13), "Expected ',' or ']'"),
        ('text\n```\n{"a": tru}\n```', (3, 7), "bare word"),
        ('{"a": [1, ', (1, 11), "cut off"),
        ('{"a": "b\nc"}', (1, 7), "not closed"),
        ("{“a”: “b”}", (1, 2), "curly quotes"),
        ('{"a": NaN}', (1, 7), "NaN"),
        ('{"a": 1e999}', (1, 7), "finite"),
        ('{"a": "\\ud800"}', (1, 7), "surrogate"),
        ('{"a": 1, "a": 2}', (1, 10), "twice"),
        ("[" + "1" * 5000 + "]", (1, 2), "digits"),
        ("[" * 65 + "]" * 65, (1, 65), "64 levels"),
        ("[__import__('os').getcwd()]", (1, 2), "never run"),
        ('{"a": 1}\n{"a": \n{"a": 3}', (2, 7), "cut off"),
        ("a: 1\n b: 2", (2, 3), "not valid YAML"),
        ("a: 1\na: 2", (2, 1), "twice"),
        ("a: .inf", (1, 4), "finite"),
        ("a: 1e999", (1, 4), "finite"),
        ("a: !!python/name:os.getcwd ''", (1, 4), "plain data"),
        ("a: &x [*x]", (1, 8), "alias"),
        ("a: {{b}}", (1, 5), "key must be text"),
        ("<<: 1", (1, 1), "only merge"),
        ("a: \x07", (1, 4), "does not allow"),
        ("- " * 65 + "a", (1, 129), "64 levels"),
        (" \n", (None, None), "empty"),
    ],
    ids=range(26),
)
def test_a_fault_is_named_with_line_and_column(text, place, words):
    with pytest.raises(InputError, match=words) as caught:
        read_document(text)
    assert (caught.value.line, caught.value.column) == place


@pytest.mark.parametrize(
    ("text", "column"), [("{'a': 1}", 2), ("[1] 2", 5), ("[-Infinity]", 2), ("[" * 5000, 65), ("", 1)], ids=range(5)
)
def test_read_json_is_strict(text, column):
    with pytest.raises(InputError) as caught:
        read_json(text)
    assert (caught.value.line, caught.value.column) == (1, column)


def test_line_ends_become_plain():
    assert decode_text("a: “café”\r\nb\rc".encode("utf-16")) == "a: “café”\nb\nc"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"PK\x03\x04", "zip"),
        (b"abcd\0", "line 1, column 5: There is a NUL"),
        ("é\né".encode()[:-1], "line 2, column 1: The bytes here are not valid UTF-8"),
        (b"a\x81", "not in UTF-8"),
    ],
)
def test_what_is_not_text_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        decode_text(data)
