"""A short string that matches a regular expression."""

import re
import string
import warnings
from re import _parser  # type: ignore[attr-defined]  # The only parser of patterns in the standard library.
from typing import Any

MAX_LENGTH = 2_000
_ALPHABET = "a1A" + string.ascii_letters + string.digits + "_- " + string.punctuation
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}
_PROPERTIES = {"Lu": "A-Z", "N": "0-9", "Nd": "0-9"}


def example_of(pattern: str, stretch: int) -> str:
    """Repeat each open-ended piece `stretch` times. Lookarounds are ignored, so the caller checks the result."""
    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", pattern[:MAX_LENGTH])
    pattern = re.sub(r"(\[[^\]\\]*)?\\p\{(\w+)\}", _as_range, pattern)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _spell(_parser.parse(pattern), stretch, {})
    except (re.error, RecursionError, OverflowError):
        return ""


def _as_range(match: re.Match[str]) -> str:
    letters = _PROPERTIES.get(match[2], "a-z")
    return match[1] + letters if match[1] else f"[{letters}]"


def _spell(pieces: Any, stretch: int, groups: dict[int, str]) -> str:
    return "".join(_spell_piece(str(kind), value, stretch, groups) for kind, value in pieces)[:MAX_LENGTH]


def _spell_piece(kind: str, value: Any, stretch: int, groups: dict[int, str]) -> str:
    match kind:
        case "LITERAL":
            return chr(value)
        case "ANY" | "NOT_LITERAL":
            return "b" if value == ord("a") else "a"
        case "IN":
            return _member(value)
        case "BRANCH":
            return _spell(value[1][0], stretch, groups)
        case "SUBPATTERN":
            groups[value[0]] = _spell(value[3], stretch, groups)
            return groups[value[0]]
        case "GROUPREF":
            return groups.get(value, "")
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, repeated = value
            text = _spell(repeated, stretch, groups)
            times: int = max(least, min(most, stretch))
            return text * min(times, MAX_LENGTH // max(len(text), 1))
    return ""


def _member(entries: list[tuple[Any, Any]]) -> str:
    negated = str(entries[0][0]) == "NEGATE"
    for character in _ALPHABET:
        if any(_holds(str(kind), value, character) for kind, value in entries) != negated:
            return character
    first = entries[0][1]
    return chr(first[0] if isinstance(first, tuple) else first or 0xE9)


def _holds(kind: str, value: Any, character: str) -> bool:
    if kind == "RANGE":
        return bool(value[0] <= ord(character) <= value[1])
    if kind == "CATEGORY":
        return re.match(_CATEGORIES[str(value).removeprefix("CATEGORY_")], character) is not None
    return kind == "LITERAL" and value == ord(character)
