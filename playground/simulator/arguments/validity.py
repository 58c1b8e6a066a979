"""Ask whether a value fits a schema, without trusting the schema."""

from collections.abc import Callable
from typing import Any, NoReturn
from urllib.parse import unquote

import jsonschema_rs

from translators.pointers import resolve_pointer
from translators.values import JsonObject

_MAX_EXPANDED_NODES = 50_000


def follow(reference: str, root: JsonObject) -> Any:
    """Return the target of a local reference, or None. Nothing is ever fetched."""
    try:
        return resolve_pointer(root, unquote(reference[1:])) if reference.startswith("#") else None
    except LookupError:
        return None


def checker(schema: JsonObject) -> Callable[[Any], bool]:
    """Return a test for values. It passes everything if the schema is broken, or too costly to check."""
    try:
        if _expands_too_far(schema):
            return lambda value: True
        validator = jsonschema_rs.validator_for(schema, validate_formats=True, retriever=_refuse)
    except (ValueError, jsonschema_rs.ReferencingError):
        return lambda value: True

    def fits(value: Any) -> bool:
        try:
            return validator.is_valid(value)
        except ValueError:
            return False

    return fits


def _refuse(uri: str) -> NoReturn:
    raise LookupError(uri)


def _expands_too_far(root: JsonObject) -> bool:
    """A few references that each name the next twice would make validation take years."""
    pending: list[tuple[Any, frozenset[str]]] = [(root, frozenset())]
    for _ in range(_MAX_EXPANDED_NODES):
        if not pending:
            return False
        node, followed = pending.pop()
        members = node.values() if isinstance(node, dict) else node
        pending += [(member, followed) for member in members if isinstance(member, dict | list)]
        reference = node.get("$ref") if isinstance(node, dict) else None
        if isinstance(reference, str) and reference not in followed:
            target = follow(reference, root)
            pending += [(target, followed | {reference})] if isinstance(target, dict) else []
    return True
