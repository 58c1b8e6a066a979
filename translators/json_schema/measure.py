"""Sizes up a tool for the list of tools."""

from dataclasses import dataclass
from typing import Literal

from translators.json_schema.applicable import alternatives
from translators.json_schema.keywords import DEFINITIONS, UNIONS, all_schemas, compact, listed_types, subschemas
from translators.json_schema.references import References, required_names
from translators.limits import MAX_NESTING, nests_too_deep
from translators.tool import Tool
from translators.values import JsonObject

Rating = Literal["simple", "moderate", "complex"]

_MEMBERS = ("properties", "items", "prefixItems", "additionalProperties", "patternProperties")


@dataclass(frozen=True)
class Measure:
    # Of the top-level parameters.
    required: int
    optional: int
    # Levels of objects and arrays: 0 with no parameters, 1 when all are scalars. A recursion counts once.
    depth: int
    rating: Rating
    # Of the name, description and schema as compact UTF-8 JSON.
    size_bytes: int


def measure_tool(tool: Tool) -> Measure:
    if nests_too_deep(tool.parameters):
        return Measure(0, 0, MAX_NESTING, "complex", 0)
    size_bytes = len(compact(tool.model_dump(exclude={"hints"})).encode(errors="replace"))
    references = References(tool.parameters)
    roots = alternatives(references, [""])
    names = {name for schema in roots.values() for name in _properties(schema)}
    unconditional = (schema for pointer, schema in roots.items() if not any(f"/{key}/" in pointer for key in UNIONS))
    required = names & {name for schema in unconditional for name in required_names(schema)}
    try:
        depth = _depth("", references, {})
    except RecursionError:
        depth = MAX_NESTING
    schemas = [schema for schema, _ in all_schemas(tool.parameters)]
    properties = sum(len(_properties(schema)) for schema in schemas)
    unions = sum(map(_is_real_union, schemas))
    rating: Rating = "simple"
    if references.limit_passed or references.recursive or depth > 3 or properties > 20 or unions > 2:
        rating = "complex"
    elif depth > 2 or properties > 5 or unions:
        rating = "moderate"
    return Measure(len(required), len(names - required), depth, rating, size_bytes)


def _properties(schema: JsonObject) -> JsonObject:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def _is_real_union(schema: JsonObject) -> bool:
    """A value or null does not count."""
    branches = (value for keyword, value, _ in subschemas(schema, "") if keyword in UNIONS)
    types = set(listed_types(schema.get("type"))) - {"null"}
    return len(types) > 1 or sum(branch != {"type": "null"} for branch in branches) > 1


def _depth(pointer: str, references: References, known: dict[str, int]) -> int:
    schema = references.schema_at(pointer)
    if pointer not in known:
        # Zero while it is being measured, which ends a recursion.
        known[pointer] = 0
        if isinstance(schema, dict):
            inner = [(keyword, place) for keyword, value, place in subschemas(schema, pointer) if value is not False]
            if (target := references.resolve(schema.get("$ref"))) is not None:
                inner.append(("$ref", target))
            depths = [
                _depth(place, references, known) + (key in _MEMBERS) for key, place in inner if key not in DEFINITIONS
            ]
            known[pointer] = max(depths, default=0)
    return known[pointer]
