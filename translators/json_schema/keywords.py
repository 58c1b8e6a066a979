"""What JSON Schema's keywords hold and mean. Only these tables tell a keyword from a property of the same name."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from translators.pointers import join_pointer
from translators.values import JsonObject


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")
DEFINITIONS = ("$defs", "definitions")
UNIONS = ("anyOf", "oneOf")
COMBINATORS = (*UNIONS, "allOf")

HOLDS_SCHEMA = words(
    "items additionalItems additionalProperties contains propertyNames not if then else "
    "unevaluatedItems unevaluatedProperties"
)
# Before draft 2020-12, `items` could hold a list too.
HOLDS_LIST = words("allOf anyOf oneOf prefixItems items")
HOLDS_MAP = words("properties patternProperties dependentSchemas $defs definitions")

LOWER_BOUNDS = words("minimum exclusiveMinimum minLength minItems minProperties minContains")
UPPER_BOUNDS = words("maximum exclusiveMaximum maxLength maxItems maxProperties maxContains")
COUNTS = words("minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains")
# Keywords that decide whether a value is valid. Any other is an annotation.
CONSTRAINTS = (HOLDS_SCHEMA | HOLDS_LIST | HOLDS_MAP | LOWER_BOUNDS | UPPER_BOUNDS).difference(DEFINITIONS) | words(
    "type enum const format pattern multipleOf uniqueItems required dependentRequired dependencies "
    "$ref $dynamicRef $recursiveRef"
)
KEYWORDS_OF_TYPE = {
    "object": words("properties required additionalProperties patternProperties minProperties maxProperties"),
    "array": words("items prefixItems minItems maxItems uniqueItems contains"),
    "string": words("pattern format minLength maxLength"),
    "number": words("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
}

_TYPE_OF_CLASS = {str: "string", bool: "boolean", int: "integer", float: "number", dict: "object", list: "array"}


def type_of(value: Any) -> str:
    return _TYPE_OF_CLASS.get(type(value), "null")


def listed_types(value: Any) -> list[str]:
    """The valid names in the value of a `type` keyword."""
    return [name for name in (value if isinstance(value, list) else [value]) if name in TYPES]


def is_schema(value: Any) -> bool:
    return isinstance(value, dict | bool)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def excerpt(value: Any, length: int = 80) -> str:
    text = compact(value)
    return text if len(text) <= length else text[: length - 1] + "…"


def subschemas(schema: JsonObject, pointer: str) -> Iterator[tuple[str, Any, str]]:
    """Yield the keyword, value and pointer of each schema that `schema` directly holds."""
    for keyword, value in schema.items():
        if keyword in HOLDS_SCHEMA and is_schema(value):
            yield keyword, value, f"{pointer}/{keyword}"
        elif keyword in HOLDS_LIST and isinstance(value, list):
            yield from ((keyword, item, f"{pointer}/{keyword}/{index}") for index, item in enumerate(value))
        elif (keyword in HOLDS_MAP or keyword == "dependencies") and isinstance(value, dict):
            yield from ((keyword, item, join_pointer(pointer, keyword, name)) for name, item in value.items())


def all_schemas(schema: Any, pointer: str = "") -> Iterator[tuple[JsonObject, str]]:
    """Yield every schema object with its pointer, in document order, without following references."""
    pending = [(schema, pointer)]
    while pending:
        schema, pointer = pending.pop()
        if isinstance(schema, dict):
            yield schema, pointer
            pending += reversed([(value, place) for _, value, place in subschemas(schema, pointer)])


def _is_type(value: Any) -> bool:
    return bool(value) and len(listed_types(value)) == (len(value) if isinstance(value, list) else 1)


def _is_list_of(holds: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and bool(value) and all(map(holds, value))


_Expectation = tuple[Callable[[Any], bool], str]
_EXPECTED: dict[str, _Expectation] = {
    **dict.fromkeys(HOLDS_SCHEMA, (is_schema, 'a schema, such as {"type": "string"}')),
    **dict.fromkeys(HOLDS_LIST, (_is_list_of(is_schema), "a list of one or more schemas")),
    **dict.fromkeys(HOLDS_MAP, (lambda value: isinstance(value, dict), "an object that maps names to schemas")),
    **dict.fromkeys(
        COUNTS, (lambda value: is_number(value) and value >= 0 and value % 1 == 0, "a whole number, 0 or more")
    ),
    **dict.fromkeys(("minimum", "maximum"), (is_number, "a number")),
    **dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), (lambda v: isinstance(v, int | float), "a number")),
    **dict.fromkeys(("$ref", "pattern", "format", "title", "description"), (lambda v: isinstance(v, str), "a string")),
    **dict.fromkeys(("uniqueItems", "nullable"), (lambda value: isinstance(value, bool), "true or false")),
    "items": (lambda value: is_schema(value) or _is_list_of(is_schema)(value), 'a schema, such as {"type": "string"}'),
    "multipleOf": (lambda value: is_number(value) and value > 0, "a number above 0"),
    "type": (_is_type, f"one of {', '.join(TYPES)}, or a list of them"),
    "enum": (_is_list_of(lambda _: True), "a list of one or more values"),
    "required": (
        lambda value: isinstance(value, list) and all(isinstance(name, str) for name in value),
        "a list of property names, on the object that has those properties",
    ),
}


def complaint_about(keyword: str, value: Any) -> str | None:
    """Say what is wrong with a keyword's value, if anything."""
    expected = _EXPECTED.get(keyword)
    if expected is None or expected[0](value):
        return None
    return f"`{keyword}` is {excerpt(value)}, but must be {expected[1]}"
