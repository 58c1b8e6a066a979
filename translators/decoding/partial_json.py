"""The value of arguments that are still arriving. For display only: a prefix says nothing about a finished call."""

from typing import Any

from pydantic_core import to_json

from translators.json_text import load_json_prefix, nests_deeper
from translators.limits import MAX_NESTING
from translators.reply_codec.wire_values import storable


def parse_prefix(text: str) -> Any:
    """Return the value so far, or None if nothing parses yet. Its cost grows with the text: call it per repaint."""
    value = load_json_prefix(text)
    written = to_json(value)
    # Walking the value costs far more than the parse, so it is done only when there may be something to replace.
    return storable(value, set()) if b"Infinity" in written or nests_deeper(written, MAX_NESTING) else value
