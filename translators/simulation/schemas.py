"""What the simulator's checks of a tool's schema share."""

from collections.abc import Iterator
from typing import Any

from translators.simulation.fields import Path
from translators.values import JsonObject

COMBINATORS = ("oneOf", "allOf", "anyOf")
TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
NEVER_STRICT = ("oneOf", "not", "uniqueItems", "contains", "minContains", "maxContains")


def subschemas(schema: Any, path: Path = ()) -> Iterator[tuple[Path, JsonObject]]:
    if not isinstance(schema, dict):
        return
    yield path, schema
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs", "definitions") and isinstance(value, dict):
            for name, member in value.items():
                yield from subschemas(member, (*path, keyword, name))
        elif keyword in (*COMBINATORS, "prefixItems") and isinstance(value, list):
            for index, member in enumerate(value):
                yield from subschemas(member, (*path, keyword, str(index)))
        elif keyword in ("items", "additionalProperties"):
            yield from subschemas(value, (*path, keyword))


def types_of(node: JsonObject) -> list[Any]:
    kind = node.get("type", [])
    return kind if isinstance(kind, list) else [kind]
