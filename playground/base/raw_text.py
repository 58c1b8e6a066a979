"""Untrusted bytes and text in forms that a person can read, and that stay true to them."""

from typing import Any, NoReturn
from unicodedata import normalize

from translators.json_text import JsonError, Pairs, load_json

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
        return load_json(data, non_finite=float, on_repeats=_refuse_repeats)
    except JsonError as error:
        raise ValueError("it is nested too deeply" if error.fault == "nesting" else "it is not JSON") from error


def _refuse_repeats(pairs: Pairs) -> NoReturn:
    raise ValueError("an object repeats a key")


def fold_case(text: str) -> str:
    """For searching. A database may know the cases of English letters only."""
    return normalize("NFKC", text).casefold()
