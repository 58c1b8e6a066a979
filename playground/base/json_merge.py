"""Joins two edits of one JSON value."""

import json
from typing import Any

_ABSENT: Any = object()


def merge_json(base: Any, ours: Any, theirs: Any) -> tuple[Any, bool]:
    """The value with both edits, and whether they clashed. Where they did, ours wins."""
    if is_identical(theirs, base) or is_identical(theirs, ours):
        return ours, False
    if is_identical(ours, base):
        return theirs, False
    if isinstance(ours, dict) and isinstance(theirs, dict) and (base is _ABSENT or isinstance(base, dict)):
        return _merge_objects({} if base is _ABSENT else base, ours, theirs)
    return ours, True


def is_identical(left: Any, right: Any) -> bool:
    """Key order counts, since providers read a schema's properties in order."""
    return left is right if _ABSENT in (left, right) else json.dumps(left) == json.dumps(right)


def _merge_objects(base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> tuple[Any, bool]:
    has_reordered = [key for key in ours if key in base] != [key for key in base if key in ours]
    merged, has_clash = {}, False
    for key in ours | theirs if has_reordered else theirs | ours:
        values = [each.get(key, _ABSENT) for each in (base, ours, theirs)]
        value, clashes = _merge_names(*values) if key == "required" else merge_json(*values)
        has_clash |= clashes
        if value is not _ABSENT:
            merged[key] = value
    return merged, has_clash


def _merge_names(*values: Any) -> tuple[Any, bool]:
    """Each name in a schema's `required` is a box of its own in the form."""
    merged, has_clash = merge_json(*values)
    lists: list[Any] = [[] if value is _ABSENT else value for value in values]
    base, ours, theirs = lists
    if not has_clash or not all(isinstance(each, list) and all(isinstance(n, str) for n in each) for each in lists):
        return merged, has_clash
    unticked = set(base) - (set(ours) & set(theirs))
    return [name for name in dict.fromkeys(theirs + ours) if name not in unticked] or _ABSENT, False
