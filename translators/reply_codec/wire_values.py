"""Reading untrusted JSON: any field may have any type, and not every value can be saved or sent on."""

import math
from typing import Any

from translators.json_text import JsonError, load_json
from translators.limits import MAX_NESTING
from translators.text import has_lone_surrogate, well_formed
from translators.untyped import as_string
from translators.values import JsonObject

_MAX_COUNT = 2**53


class Pieces(list[str]):
    """A string that grows inside an opaque value, joined once at the end."""


class JsonPieces(Pieces):
    """As `Pieces`, for JSON text that stands for its value."""


def as_label(value: Any) -> str:
    """An id, name or code, safe to keep. Some hosts send these as numbers."""
    return str(value) if type(value) is int else well_formed(as_string(value))


def as_count(value: Any) -> int | None:
    return int(value) if type(value) in (int, float) and 0 <= value < _MAX_COUNT else None


def total(*values: Any) -> int | None:
    counts = [count for count in map(as_count, values) if count is not None]
    return sum(counts) if counts else None


def grow(fields: JsonObject, key: str, text: str) -> None:
    pieces = fields.get(key)
    if not isinstance(pieces, Pieces):
        pieces = fields[key] = Pieces([as_string(pieces)])
    pieces.append(text)


def grow_json(fields: JsonObject, key: str, text: str) -> None:
    if text and not isinstance(fields.get(key), JsonPieces):
        fields[key] = JsonPieces()
    if text:
        fields[key].append(text)


def extend_list(fields: JsonObject, key: str, items: list[Any]) -> None:
    if type(fields.get(key)) is not list:
        fields[key] = []
    fields[key] += items


def storable(value: Any, replaced: set[str], depth: int = 0) -> Any:
    """Copy `value` so that it can be saved as JSON, and name in `replaced` what had to go."""
    if isinstance(value, JsonPieces):
        text = well_formed("".join(value))
        try:
            value = load_json(text or "{}", non_finite=float)
        except JsonError:
            replaced.add("a built-in tool's input that is not JSON")
            value = {}
    elif isinstance(value, Pieces):
        value = "".join(value)
    if isinstance(value, str):
        if has_lone_surrogate(value):
            replaced.add("half a surrogate pair")
        return well_formed(value)
    if isinstance(value, float) and not math.isfinite(value):
        replaced.add("a number that is not finite")
        return None
    if not isinstance(value, (dict, list)):
        return value
    if depth >= MAX_NESTING:
        replaced.add(f"a value nested more than {MAX_NESTING} levels deep")
        return None
    if isinstance(value, list):
        return [storable(item, replaced, depth + 1) for item in value]
    return {storable(key, replaced): storable(item, replaced, depth + 1) for key, item in value.items()}


def excerpt(text: str, length: int = 60) -> str:
    return well_formed(text if len(text) <= length else text[:length] + "…")
