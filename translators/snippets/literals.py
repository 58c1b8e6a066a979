"""Values spelt as source code. Whatever a string holds, it stays a string."""

import json
import math
from dataclasses import dataclass
from typing import Any

_INDENT = "    "
_LINE_LENGTH = 100
_LARGEST_EXACT_DOUBLE = 2**53


@dataclass(frozen=True)
class Code:
    """An expression of our own, to be written as it is."""

    text: str


def python_literal(value: Any, depth: int = 0) -> str:
    if isinstance(value, Code):
        return value.text
    if isinstance(value, str):
        return '"' + "".join(map(_python_character, value)) + '"'
    if isinstance(value, dict):
        members = [f"{python_literal(key)}: {python_literal(member, depth + 1)}" for key, member in value.items()]
        return _wrap("{", members, "}", depth)
    if isinstance(value, list):
        return _wrap("[", [python_literal(member, depth + 1) for member in value], "]", depth)
    if isinstance(value, float) and math.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    return repr(value)


def python_call(function: str, arguments: dict[str, Any]) -> str:
    """Spell a call with keyword arguments. Their names must be our own."""
    members = [f"{name}={python_literal(value, 1)}" for name, value in arguments.items()]
    return _wrap(f"{function}(", members, ")", 0)


def _python_character(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else character.encode("unicode_escape").decode()


def _wrap(opening: str, members: list[str], closing: str, depth: int) -> str:
    line = opening + ", ".join(members) + closing
    # The margin leaves room for the key that stands before a nested value.
    if "\n" not in line and len(line) + len(_INDENT) * depth <= _LINE_LENGTH - 20:
        return line
    rows = "".join(f"{_INDENT * (depth + 1)}{member},\n" for member in members)
    return f"{opening}\n{rows}{_INDENT * depth}{closing}"


def javascript_literal(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)


def survives_javascript(value: Any) -> bool:
    """An object literal rounds big numbers, moves keys that look like integers and swallows `__proto__`."""
    if isinstance(value, dict):
        return all(key != "__proto__" and not key.isdigit() and survives_javascript(value[key]) for key in value)
    if isinstance(value, list):
        return all(map(survives_javascript, value))
    return not isinstance(value, int | float) or abs(value) <= _LARGEST_EXACT_DOUBLE


def comment(text: str) -> str:
    """A `#` comment on one line, whatever the text holds."""
    return "# " + "".join(each if each.isprintable() else _python_character(each) for each in text)
