"""From a call's fragments to its arguments. Framing is mended where it has one reading; broken JSON never is."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from translators.json_text import JsonError, Pairs, load_json, load_json_at
from translators.limits import MAX_NESTING
from translators.reply_codec.buffers import CallBuffer
from translators.reply_codec.wire_values import excerpt, storable
from translators.values import JsonObject

_SPACE = re.compile(r"\s*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_PLACEHOLDERS: tuple[Any, ...] = ({}, None, "")
_JSON_TYPES = {list: "an array", str: "a string", bool: "a boolean", int: "a number", float: "a number"}
_TOO_DEEP = f"they nest more than {MAX_NESTING} levels deep"


@dataclass(slots=True)
class Arguments:
    text: str
    value: JsonObject | None = None
    # Why there is no value.
    problem: str = ""
    # How many JSON objects stand back to back, if that is the problem.
    objects: int = 0
    mends: tuple[str, ...] = ()
    repeated_keys: list[str] = field(default_factory=list)
    replaced: set[str] = field(default_factory=set)


def as_arguments_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def arguments_of(call: CallBuffer) -> Arguments:
    if not call.is_free_form:
        return read_arguments(call.fragments)
    value = {"input": call.text}
    return Arguments(as_arguments_text(value), value)


def read_arguments(fragments: list[str]) -> Arguments:
    joined = _parse("".join(fragments))
    if joined.value is not None:
        return joined
    pieces = [fragment for fragment in fragments if fragment.strip()]
    mends: tuple[str, ...] = ()
    for end in (0, -1):
        if len(pieces) > 2 and pieces[end].strip() == "{}":
            del pieces[end]
            mends = ("came with an extra, empty {}",)
    if mend := _how_last_repeats(pieces):
        last = _parse(pieces[-1])
        if last.value is not None:
            return replace(last, mends=(*mends, mend, *last.mends))
    return _without_repeats(joined)


def is_whole_object(text: str) -> bool:
    return text.rstrip().endswith("}") and _parse(text).value is not None


def _how_last_repeats(pieces: list[str]) -> str:
    if len(pieces) < 2:
        return ""
    if pieces[-1].startswith("".join(pieces[:-1])):
        return "were sent again in full after their fragments"
    if all(later.startswith(earlier) for earlier, later in pairwise(pieces)):
        return "were cumulative: each fragment repeated all that came before it"
    return ""


def _without_repeats(joined: Arguments) -> Arguments:
    """Several values back to back have one reading only if all but the placeholders are the same."""
    values = _split_values(joined.text)
    if len(values) < 2:
        return joined
    real = [(text, value) for text, value in values if value not in _PLACEHOLDERS] or [("{}", {})]
    if not all(isinstance(value, dict) for _, value in real):
        return joined
    # Compared as text, since Python holds 1 and true to be equal.
    if len({json.dumps(value, sort_keys=True) for _, value in real}) > 1:
        return replace(joined, objects=len(real))
    mend = "were sent more than once" if len(real) > 1 else "came with an extra, empty {}"
    return replace(_parse(real[0][0]), mends=(mend,))


def _split_values(text: str) -> list[tuple[str, Any]]:
    values, at = [], 0
    while (space := _SPACE.match(text, at)) and (start := space.end()) < len(text):
        try:
            value, at = load_json_at(text, start, max_nesting=MAX_NESTING)
        except JsonError:
            return []
        values.append((text[start:at], value))
    return values


def _parse(text: str) -> Arguments:
    result = Arguments(text)

    def note_repeats(pairs: Pairs) -> None:
        result.repeated_keys += [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]

    try:
        value = load_json(text if text.strip() else "null", max_nesting=MAX_NESTING, on_repeats=note_repeats)
    except JsonError as error:
        return Arguments(text, problem=_describe(error, text))
    if isinstance(value, str) and (inner := _parse(value)).value is not None:
        return replace(inner, mends=("were encoded twice, as a JSON string that holds the JSON",))
    if value is None:
        result.value = {}
    elif not isinstance(value, dict):
        result.problem = f"they are {_JSON_TYPES[type(value)]}, not an object"
    else:
        result.value = storable(value, result.replaced) if _ESCAPED_SURROGATE.search(text) else value
    return result


def _describe(error: JsonError, text: str) -> str:
    if error.fault != "syntax":
        return _TOO_DEEP if error.fault == "nesting" else error.cause
    cause, at = error.cause, error.offset
    near = f"near `{excerpt(text[at:], 24)}`" if at < len(text) else "where the text ends"
    return f"{cause[0].lower()}{cause[1:]} at {error.place}, {near}{_likely_cause(text, at)}"


def _likely_cause(text: str, at: int) -> str:
    if text.startswith("```", at):
        return " (they are wrapped in a Markdown code fence)"
    if text.startswith(("'", "True", "False", "None"), at):
        return " (this is Python's syntax, not JSON)"
    if text.startswith(("}", "]"), at) and text[:at].rstrip().endswith(","):
        return " (JSON allows no trailing comma)"
    return ""
