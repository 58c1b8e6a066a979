"""What every syntax must come down to: plain JSON data within the limits."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from translators.limits import MAX_IMPORT_VALUES, MAX_NESTING

TOO_DEEP = f"Values nest deeper than the limit of {MAX_NESTING} levels."
TOO_MANY = f"The input is past the limit of {MAX_IMPORT_VALUES:,} values."
NOT_FINITE = "JSON has no NaN or infinity. Write a finite number, or leave the key out."
LONE_SURROGATE = "This string holds half of a surrogate pair, which is not a character."
REPEATED_KEY = "This key appears twice in one object, with different values. Remove one."
_MAX_DIGITS = 4000

Place = tuple[int, int]


@dataclass(frozen=True)
class Document:
    value: Any
    # Finds the line and column of some pointers. It parses again, so ask once, and only when there is a fault.
    locate: Callable[[set[str]], dict[str, Place]]


def read_number(text: str) -> int | float:
    """Raises `ValueError` with a message for the user."""
    if len(text) > _MAX_DIGITS:
        raise ValueError(f"This number has more than {_MAX_DIGITS:,} digits.")
    if text.lstrip("+-").isdigit():
        return int(text)
    if not math.isfinite(number := float(text)):
        raise ValueError(NOT_FINITE)
    return number
