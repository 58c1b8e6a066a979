"""The one JSON parser. It bounds nesting and numbers, and fails only with `JsonError`, which gives the place."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal

from pydantic_core import from_json, to_json

from translators.errors import InputError
from translators.text import has_lone_surrogate, place_of, well_formed

# About where `from_json` stops. Deeper values could overflow the stack of whatever walks them.
MAX_JSON_NESTING = 200
# Where both parsers stop, since converting an integer takes quadratic time.
MAX_DIGITS = 4_300
# A call into C keeps every other thread waiting, so no call is given more text than this.
STRETCH = 1_000_000
# A regular expression is slower, and a stream needs many turns for each delta.
_SEARCHED_CHARACTERS = 50_000

Fault = Literal["syntax", "nesting", "number", "surrogate"]
Pairs = list[tuple[str, Any]]

# The quick first try of `load_json`, for the code that runs on every delta and cannot afford a call around it. It has
# the same bounds, takes NaN, and raises a bare `ValueError`: hand what it refuses to `load_json`.
load_clean_json = from_json

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]|[\ud800-\udfff]")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|NaN|-?Infinity|-?[0-9][0-9.eE+-]*+', re.DOTALL)
_ONE_BRACKET_KIND = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"{}[]')


class JsonError(InputError):
    """`cause` is the reason as a clause, for a caller that writes its own sentence."""

    def __init__(self, fault: Fault, cause: str, text: str, offset: int) -> None:
        line, column = place_of(text, offset)
        super().__init__(f"This is not valid JSON: {cause}.", line=line, column=column)
        self.fault = fault
        self.cause = cause
        self.offset = offset


def load_json(
    data: str | bytes,
    *,
    max_nesting: int = MAX_JSON_NESTING,
    non_finite: Callable[[str], Any] | None = None,
    surrogates: Literal["keep", "replace", "refuse"] = "keep",
    on_repeats: Callable[[Pairs], None] | None = None,
    lenient: bool = False,
) -> Any:
    """Parse strict JSON, from text or from UTF-8.

    `non_finite` gives the value of NaN or an infinity, which is otherwise refused; `float` keeps it. `surrogates` says
    what becomes of half a pair. `on_repeats` sees the members of each object that has a key twice, of which the last
    counts. `lenient` takes what careless hosts send: non-finite numbers, raw control characters and damaged UTF-8.
    """
    non_finite = float if lenient else non_finite
    with suppress(ValueError, TypeError):
        if len(data) <= STRETCH:
            return _load_quickly(data, max_nesting, keeps_non_finite=non_finite is float, sees_repeats=bool(on_repeats))
    text = data if isinstance(data, str) else _decode(data, lenient=lenient)
    value, _ = _scan(_parser(non_finite, on_repeats, lenient=lenient), text, None, max_nesting)
    if surrogates != "keep" and _may_have_surrogates(text):
        written = dump_json(value)
        if surrogates == "refuse" and has_lone_surrogate(written):
            raise _surrogate_error(text)
        return value if (repaired := well_formed(written)) is written else reload_json(repaired)
    return value


def dump_json(value: Any, *, allow_nan: bool = True) -> str:
    """Compact JSON. The lists of an object, such as a request's messages, are written an item at a time."""
    write = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str, allow_nan=allow_nan).encode

    def write_member(member: Any) -> str:
        return f"[{','.join([write(item) for item in member])}]" if isinstance(member, list) else write(member)

    if not isinstance(value, dict):
        return write_member(value)
    return "{" + ",".join([f"{write(name)}:{write_member(member)}" for name, member in value.items()]) + "}"


def load_json_at(text: str, start: int, *, max_nesting: int = MAX_JSON_NESTING) -> tuple[Any, int]:
    """Parse the value that begins at `start`, and return it with the offset of its end."""
    return _scan(_STRICT_PARSER, text, start, max_nesting)


def load_json_prefix(text: str) -> Any:
    """The value so far of JSON that is still arriving, or None if nothing parses yet."""
    try:
        return from_json(well_formed(text), allow_partial="trailing-strings", allow_inf_nan=False)
    except ValueError:
        return None


def reload_json(text: str) -> Any:
    """Parse what this program wrote from a value. The value's own limits were checked, or are about to be."""
    return load_json(text, max_nesting=len(text) + MAX_JSON_NESTING, non_finite=float)


def nests_deeper(data: str | bytes, limit: int) -> bool:
    """Measure valid JSON by peeling its innermost brackets, which is many times faster than walking its value."""
    if sum(stretch.count(b"{") + stretch.count(b"[") for stretch in _stretches(data)) <= limit:
        return False
    brackets = b"".join(_brackets(data))
    for _ in range(limit):
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)


def _stretches(data: str | bytes) -> Iterator[bytes]:
    for start in range(0, len(data), STRETCH):
        stretch = data[start : start + STRETCH]
        yield stretch.encode(errors="replace") if isinstance(stretch, str) else stretch


def _brackets(data: str | bytes) -> Iterator[bytes]:
    """Those outside strings, all as square ones."""
    is_escaped = is_in_string = False
    for stretch in _stretches(data):
        unescaped = stretch[is_escaped:].replace(b"\\\\", b"").replace(b'\\"', b"")
        parts = unescaped.translate(_ONE_BRACKET_KIND, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')
        yield b"".join(parts[is_in_string::2])
        is_escaped, is_in_string = unescaped.endswith(b"\\"), is_in_string != (len(parts) % 2 == 0)


def _may_have_surrogates(text: str) -> bool:
    """The stretches overlap by the length of an escape."""
    step = min(STRETCH, _SEARCHED_CHARACTERS)
    return any(_SURROGATE.search(text, start, start + step + 6) for start in range(0, len(text), step))


def _load_quickly(data: str | bytes, max_nesting: int, *, keeps_non_finite: bool, sees_repeats: bool) -> Any:
    """Parse JSON that has nothing to report, several times faster than with hooks that say what is wrong."""
    value = from_json(data, allow_inf_nan=keeps_non_finite)
    if sees_repeats or not keeps_non_finite:
        given, written = data.encode() if isinstance(data, str) else data, to_json(value)
        # A repeated key takes its colon with it when the value is written again, and 1e999 comes back as Infinity.
        may_repeat = sees_repeats and (written.count(b":") != given.count(b":") or b"\\u003" in given)
        if may_repeat or b"Infinity" in written:
            raise ValueError
    if max_nesting <= MAX_JSON_NESTING and len(data) > 2 * max_nesting and nests_deeper(data, max_nesting):
        raise ValueError
    return value


def _decode(data: bytes, *, lenient: bool) -> str:
    try:
        return data.decode("utf-8-sig", "replace" if lenient else "strict")
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(errors="replace")
        raise JsonError("syntax", "the bytes are not UTF-8", before, len(before)) from None


class _RefusedNumberError(Exception):
    """Holds the number as it was written."""


def _parser(
    non_finite: Callable[[str], Any] | None, on_repeats: Callable[[Pairs], None] | None, *, lenient: bool
) -> json.JSONDecoder:
    def read_float(literal: str) -> Any:
        if math.isfinite(number := float(literal)):
            return number
        if non_finite is None:
            raise _RefusedNumberError(literal)
        return non_finite(literal)

    def read_integer(literal: str) -> int:
        if len(literal.lstrip("-")) > MAX_DIGITS:
            raise _RefusedNumberError(literal)
        return int(literal)

    def build_object(pairs: Pairs) -> dict[str, Any]:
        members = dict(pairs)
        if on_repeats and len(members) < len(pairs):
            on_repeats(pairs)
        return members

    return json.JSONDecoder(
        # Other threads get their turn in this hook, so it is there even with no repeats to look for.
        object_pairs_hook=build_object,
        parse_float=read_float,
        parse_int=read_integer,
        parse_constant=read_float,
        strict=not lenient,
    )


_STRICT_PARSER = _parser(None, None, lenient=False)


def _scan(parser: json.JSONDecoder, text: str, start: int | None, max_nesting: int) -> tuple[Any, int]:
    """With no `start`, the value must be all of the text."""
    try:
        value, end = (parser.decode(text), len(text)) if start is None else parser.raw_decode(text, start)
    except json.JSONDecodeError as error:
        raise JsonError("syntax", re.sub(r"( starting)? at$", "", error.msg), text, error.pos) from None
    except _RefusedNumberError as error:
        raise _number_error(error.args[0], text, start or 0) from None
    except RecursionError:
        raise _nesting_error(text, start or 0, min(max_nesting, MAX_JSON_NESTING)) from None
    if nests_deeper(text[start:end], max_nesting):
        raise _nesting_error(text, start or 0, max_nesting)
    return value, end


def _number_error(literal: str, text: str, start: int) -> JsonError:
    offset = next((token.start() for token in _TOKEN.finditer(text, start) if token[0] == literal), start)
    if literal.lstrip("-").isdigit():
        return JsonError("number", f"a number has more than {MAX_DIGITS:,} digits", text, offset)
    shown = literal if len(literal) <= 60 else literal[:60] + "…"
    return JsonError("number", f"{shown} is not a number that JSON can hold", text, offset)


def _nesting_error(text: str, start: int, limit: int) -> JsonError:
    depth, offset = 0, start
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > limit:
            offset = token.start()
            break
    return JsonError("nesting", f"it nests more than {limit} levels deep", text, offset)


def _surrogate_error(text: str) -> JsonError:
    suspects = (token for token in _TOKEN.finditer(text) if _SURROGATE.search(token[0]))
    offset = next(token.start() for token in suspects if has_lone_surrogate(json.loads(token[0], strict=False)))
    return JsonError("surrogate", "a string holds half of a surrogate pair", text, offset)
