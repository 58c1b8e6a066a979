"""The value of arguments that are still arriving. For display only: a prefix says nothing about a finished call."""

from typing import Any

from pydantic_core import from_json, to_json

from translators.decoding.wire_values import nests_deeper, storable, well_formed
from translators.limits import MAX_NESTING


def parse_prefix(text: str) -> Any:
    """Return the value so far, or None if nothing parses yet. Its cost grows with the text: call it per repaint."""
    try:
        value = from_json(well_formed(text), allow_partial="trailing-strings", allow_inf_nan=False)
        written = to_json(value).decode()
    except ValueError:
        return None
    # Walking the value costs far more than the parse, so it is done only when there may be something to replace.
    return storable(value, set()) if "Infinity" in written or nests_deeper(written, MAX_NESTING) else value
