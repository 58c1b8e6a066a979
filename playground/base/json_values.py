"""A JSON value's leaves, and when two values count as the same."""

from collections.abc import Iterator
from typing import Any

from translators.pointers import join_pointer


def same_json(left: Any, right: Any) -> bool:
    """Key order does not count and 1 equals 1.0, but unlike in Python, true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same_json(item, right[key]) for key, item in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same_json, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def flatten(value: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    """Each leaf of a JSON value with its pointer. An empty object or array is a leaf."""
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flatten(item, join_pointer(pointer, key))
    else:
        yield pointer, value


def looks_like_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))
