"""Finds the schemas that apply to a value, through references and combinators."""

from collections.abc import Iterable
from typing import Any

from translators.json_schema.keywords import COMBINATORS, listed_types, subschemas, type_of
from translators.json_schema.references import References
from translators.pointers import join_pointer
from translators.tool import Tool
from translators.values import JsonObject

IN_PLACE = (*COMBINATORS, "then", "else")


def alternatives(references: References, pointers: Iterable[str]) -> dict[str, JsonObject]:
    """The schemas at `pointers`, and those that speak of the same value, each once, by pointer."""
    found: dict[str, JsonObject] = {}
    pending = list(pointers)[::-1]
    while pending:
        pointer = pending.pop()
        schema = references.schema_at(pointer)
        if pointer in found or not isinstance(schema, dict):
            continue
        found[pointer] = schema
        pending += reversed([place for keyword, _, place in subschemas(schema, pointer) if keyword in IN_PLACE])
        if (target := references.resolve(schema.get("$ref"))) is not None:
            pending.append(target)
    return found


def member_pointers(schemas: dict[str, JsonObject], step: str | int) -> list[str]:
    """The schemas that `schemas` give for one property or array element."""
    found = (_member_pointer(schema, pointer, step) for pointer, schema in schemas.items())
    return [pointer for pointer in found if pointer is not None]


def types_allowed(references: References, pointers: Iterable[str]) -> set[str]:
    types: set[str] = set()
    for schema in alternatives(references, pointers).values():
        values = [schema["const"]] if "const" in schema else schema.get("enum")
        types.update(listed_types(schema.get("type")) or map(type_of, values if isinstance(values, list) else ()))
        if schema.get("nullable") is True:
            types.add("null")
    return types


def parameter_types(tool: Tool, name: str) -> set[str]:
    """The JSON types that a parameter may have. Empty when the schema does not say."""
    references = References(tool.parameters)
    return types_allowed(references, member_pointers(alternatives(references, [""]), name))


def _member_pointer(schema: JsonObject, pointer: str, step: str | int) -> str | None:
    named: Any
    if isinstance(step, str):
        named, rest = schema.get("properties"), "additionalProperties"
        if isinstance(named, dict) and step in named:
            return join_pointer(pointer, "properties", step)
    else:
        keyword, rest = (
            ("items", "additionalItems") if isinstance(schema.get("items"), list) else ("prefixItems", "items")
        )
        named = schema.get(keyword)
        if isinstance(named, list) and step < len(named):
            return join_pointer(pointer, keyword, step)
    return join_pointer(pointer, rest) if isinstance(schema.get(rest), dict) else None
