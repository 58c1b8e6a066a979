"""Untrusted bytes and text in forms that a person can read, and that stay true to them."""

import json
from typing import Any

from translators.limits import nests_too_deep

_MAX_DEPTH = 200
_HEX_WIDTH = 16
_PRINTABLE = bytes(byte if 0x20 <= byte < 0x7F else ord(".") for byte in range(256))
# HTML turns CR into LF and drops NUL, so controls are shown as their Unicode pictures.
_PICTURES = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"} | {0x7F: 0x2421}


def show_controls(text: str) -> str:
    return text.translate(_PICTURES)


def hex_dump(data: bytes) -> str:
    rows = ((start, data[start : start + _HEX_WIDTH]) for start in range(0, len(data), _HEX_WIDTH))
    return "\n".join(f"{start:04x}  {row.hex(' '):47}  {row.translate(_PRINTABLE).decode()}" for start, row in rows)


def read_json(data: bytes) -> Any:
    """Raise `ValueError`, with the reason as a clause, unless laying the value out would be true to the bytes."""
    try:
        value = json.loads(data, object_pairs_hook=_without_repeats)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError("it is not JSON") from error
    if nests_too_deep(value, _MAX_DEPTH):
        raise ValueError("it is nested too deeply")
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("an object repeats a key")
    return members
