"""The value of arguments that are still arriving. For display only: a prefix says nothing about a finished call."""

from typing import Any

from pydantic_core import from_json

from translators.decoding.wire_values import storable, well_formed


def parse_prefix(text: str) -> Any:
    """Return the value so far, or None if nothing parses yet. Its cost grows with the text: call it per repaint."""
    try:
        value = from_json(well_formed(text), allow_partial="trailing-strings", allow_inf_nan=False)
    except ValueError:
        return None
    return storable(value, set())
