"""Tools that are hard to keep whole. All are synthetic."""

import json
from pathlib import Path

import pytest

from translators import Tool, read_tools

RECORDED = Path(__file__).resolve().parents[3] / "shared/recordings/tools"
needs_recordings = pytest.mark.skipif(not RECORDED.is_dir(), reason="../shared/recordings is not beside the checkout")


def recorded_tools():
    files = sorted(path for path in RECORDED.glob("*.json") if path.name != "SOURCES.json")
    assert len(files) >= 35
    return [tool for path in files for tool in read_tools(path.read_bytes())]


def exactly(tool):
    """Text, in which key order counts and 1.0 is not 1."""
    return json.dumps(tool.model_dump())


def object_of(**properties):
    return {"type": "object", "properties": properties}


def nested(levels):
    schema = {"type": "string"}
    for _ in range(levels - 1):
        schema = {"items": schema}
    return schema


def reference_bomb(levels=30):
    definitions = {
        f"d{level}": object_of(**{f"p{index}": {"$ref": f"#/$defs/d{level + 1}"} for index in range(10)})
        for level in range(levels)
    }
    return object_of(start={"$ref": "#/$defs/d0"}) | {"$defs": definitions | {f"d{levels}": {"type": "string"}}}


AWKWARD = [
    Tool(
        name="numbers",
        parameters=object_of(
            ratio={"maximum": 1.0, "type": "number", "minimum": -0.0, "multipleOf": 1e-07, "default": 1e22},
            big={"type": "integer", "enum": [12345678901234567890123, 1, 2.0], "exclusiveMinimum": True},
        ),
    ),
    Tool(
        name="keys",
        parameters={
            "required": ["__proto__", "10", "missing"],
            "properties": {name: {"type": "string"} for name in ("b", "10", "2", "__proto__", "", "a/b~c", " x\r\n")},
            "x-vendor": {"3": 1, "1": 2},
        },
        hints={"annotations": {"readOnlyHint": True}},
    ),
    Tool(
        name=" spaced\nname ",
        description="\nOne\r\ntwo\rthree\x00 \u2028 </script><b>😀</textarea> ",
        parameters=object_of(
            text={"description": "a\r\nb\n", "enum": ["a, b", " c", "", "1", None, '"', "\n"], "pattern": "\r\n"},
            empty={"description": "", "enum": []},
        ),
    ),
    Tool(name="nothing"),
    Tool(
        name="shapes",
        parameters=object_of(
            maybe={"anyOf": [{"type": "null"}, {"$ref": "#"}], "default": None, "title": "Maybe"},
            anything=True,
            never=False,
            several={"type": ["null", "string", "integer"]},
            pair={"type": "array", "items": [{"const": 1}, {}], "additionalItems": False},
            triple={"prefixItems": [True], "items": False},
            bare={"type": "array"},
            mapping={"additionalProperties": {"oneOf": []}, "patternProperties": {"^x": {}}},
        )
        | {"definitions": {}, "if": {"required": ["pair"]}, "then": {"not": {}}},
    ),
    Tool(
        name="invalid",
        parameters=object_of(
            first={"type": "strng", "description": 7, "enum": "a", "minimum": "1", "$ref": 3},
            word="string",
            required=["first"],
            gap=None,
            worse={"type": {}, "properties": [], "required": True, "anyOf": {}, "items": None, "$defs": 1},
            remote={"$ref": "https://example.com/%zz"},
        ),
    ),
    Tool(name="deep", parameters=object_of(deep=nested(62))),
    Tool(name="bomb", parameters=reference_bomb()),
]
