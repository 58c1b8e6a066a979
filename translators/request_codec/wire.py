"""Small, total operations on JSON of unknown shape."""

import json
from collections.abc import Iterator
from typing import Any

from translators.json_text import JsonError, load_json
from translators.limits import MAX_NESTING
from translators.untyped import as_object
from translators.values import JsonObject


def as_text(value: Any) -> str:
    """A string as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def present(**fields: Any) -> JsonObject:
    """Only the fields that hold something. False and zero do."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def nested(path: str, value: Any) -> JsonObject:
    head, _, rest = path.partition(".")
    return {head: nested(rest, value) if rest else value}


def take(fields: JsonObject, path: str, *types: type) -> Any:
    """Remove and return the value at a dotted path if it has one of the types, pruning what that leaves empty."""
    head, _, rest = path.partition(".")
    if not rest:
        return fields.pop(head) if head in fields and (not types or type(fields[head]) in types) else None
    value = take(as_object(fields.get(head)), rest, *types)
    if fields.get(head) == {}:
        del fields[head]
    return value


def discard(fields: JsonObject, path: str, expected: Any) -> None:
    """Remove the value at a dotted path if it is the one that encoding writes anyway."""
    value: Any = fields
    for step in path.split("."):
        value = as_object(value).get(step)
    if value == expected:
        take(fields, path)


def levels(value: Any) -> Iterator[list[Any]]:
    """The objects and arrays at each depth in turn, without recursion."""
    level = [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        yield level
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]


def objects_in(value: Any) -> Iterator[JsonObject]:
    return (item for level in levels(value) for item in level if isinstance(item, dict))


def parse_arguments(text: str) -> JsonObject | None:
    """The object that a call's text holds; empty for no arguments, and None if it is anything else."""
    if text.strip() in ("", "null"):
        return {}
    try:
        value = load_json(text, max_nesting=MAX_NESTING)
    except JsonError:
        return None
    return value if isinstance(value, dict) else None
