"""Reading JSON of unknown shape, where any field may have any type. A value of the wrong type reads as empty."""

from typing import Any

from translators.values import JsonObject


def as_object(value: Any) -> JsonObject:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_objects(value: Any) -> list[JsonObject]:
    """A lone object counts as a list of one."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def as_string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def fields_beside(fields: JsonObject, *known: str) -> JsonObject:
    """The fields other than the known ones, nulls aside."""
    return {name: value for name, value in fields.items() if name not in known and value is not None}
