"""Counts the things in a sent schema that strict modes put a budget on."""

from collections import Counter
from typing import Any

from translators.json_schema.keywords import DEFINITIONS, all_schemas, subschemas
from translators.json_schema.references import required_names
from translators.values import JsonObject

COUNTED = {
    "tools": "strict tools",
    "properties": "properties",
    "optional_parameters": "optional parameters",
    "union_parameters": "parameters with a union type",
    "levels": "levels of nested objects",
    "enum_values": "`enum` values",
    "characters": "characters in names, `enum` and `const` values",
    "long_enum_characters": "characters in an `enum` of over 250 values",
}
_LONG_ENUM = 250


def tally(root: JsonObject) -> Counter[str]:
    counts = Counter(tools=1, levels=_levels(root))
    for schema, _ in all_schemas(root):
        properties, enum = schema.get("properties", {}), schema.get("enum", [])
        counts["properties"] += len(properties)
        counts["optional_parameters"] += len(properties.keys() - required_names(schema))
        counts["union_parameters"] += sum(map(_is_union, properties.values()))
        counts["enum_values"] += len(enum)
        names = [*properties, *(name for keyword in DEFINITIONS for name in schema.get(keyword, ()))]
        counts["characters"] += _characters([*names, *enum, schema.get("const")])
        if len(enum) > _LONG_ENUM:
            counts["long_enum_characters"] = max(counts["long_enum_characters"], _characters(enum))
    return counts


def _characters(values: list[Any]) -> int:
    return sum(len(value) for value in values if isinstance(value, str))


def _is_union(schema: Any) -> bool:
    return isinstance(schema, dict) and ("anyOf" in schema or isinstance(schema.get("type"), list))


def _levels(schema: Any) -> int:
    if not isinstance(schema, dict):
        return 0
    own = int("properties" in schema)
    inner = (_levels(value) + own * (keyword not in DEFINITIONS) for keyword, value, _ in subschemas(schema, ""))
    return max(own, max(inner, default=0))
