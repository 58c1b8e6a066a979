"""Builds plain data from PyYAML's events, so that nesting and aliases are bounded before they cost anything.

Scalars follow YAML 1.2, as JSON Schema expects: `no`, `on` and dates stay text. Keys are always text.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import yaml

from translators.errors import InputError
from translators.json_text import reload_json
from translators.limits import MAX_IMPORT_VALUES, MAX_INLINED_SCHEMA_BYTES, MAX_NESTING, MEGABYTE, nests_too_deep
from translators.pointers import join_pointer
from translators.reading import plain
from translators.reading.plain import Document, Place
from translators.text import error_at

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS = {
    spelling: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|nan)", re.IGNORECASE)
_CORE = "tag:yaml.org,2002:"
_TEXT_TAGS = ("!", f"{_CORE}str", f"{_CORE}timestamp")
_TAGS = {None, *_TEXT_TAGS, *(_CORE + name for name in ("int", "float", "bool", "null", "map", "seq"))}
_FORBIDDEN = re.compile("[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_ALIAS_BOMB = f"The YAML aliases expand past the limit of {MAX_INLINED_SCHEMA_BYTES // MEGABYTE} MB."


def read_yaml(text: str) -> list[Document]:
    values = _Builder(text).documents()
    return [Document(value, partial(_locate, text, index)) for index, value in enumerate(values) if value is not None]


def _locate(text: str, index: int, pointers: set[str]) -> dict[str, Place]:
    builder = _Builder(text, {f"/{index}{pointer}" for pointer in pointers})
    builder.documents()
    return {pointer.removeprefix(f"/{index}"): place for pointer, place in builder.places.items()}


class _Builder:
    def __init__(self, text: str, wanted: set[str] | None = None) -> None:
        if forbidden := _FORBIDDEN.search(text):
            raise error_at(text, forbidden.start(), f"YAML does not allow the character {forbidden[0]!r}.")
        self.places: dict[str, Place] = {}
        self._events: Iterator[Any] = yaml.parse(text, Loader=_LOADER)
        self._wanted = wanted or set()
        self._anchors: dict[str, Any] = {}
        self._values = 0
        self._aliased_bytes = 0

    def documents(self) -> list[Any]:
        values: list[Any] = []
        try:
            for event in self._events:
                if isinstance(event, yaml.DocumentStartEvent):
                    values.append(self._value(next(self._events), 0, f"/{len(values)}"))
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            line, column = (mark.line + 1, mark.column + 1) if mark else (None, None)
            problem = ", ".join(filter(None, (error.context, error.problem)))
            raise InputError(f"This is not valid YAML or JSON: {problem}.", line=line, column=column) from None
        except (yaml.YAMLError, UnicodeError):
            raise InputError("This is not valid YAML or JSON.") from None
        return values

    def _value(self, event: Any, depth: int, pointer: str) -> Any:
        self._values += 1
        if self._values > MAX_IMPORT_VALUES:
            raise _error(event, plain.TOO_MANY)
        if pointer in self._wanted:
            self.places[pointer] = _place(event)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag not in _TAGS:
            raise _error(event, "This YAML tag asks for something other than plain data. Remove it.")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif depth >= MAX_NESTING:
            raise _error(event, plain.TOO_DEEP)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1, f"{pointer}/{index}") for index, item in enumerate(self._members())]
        else:
            value = self._mapping(depth, pointer)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int, pointer: str) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key in self._members():
            if not isinstance(key, yaml.ScalarEvent):
                raise _error(key, "A key must be text. If this is a value with braces or brackets, quote it.")
            value = self._value(next(self._events), depth + 1, join_pointer(pointer, key.value) if self._wanted else "")
            if key.value == "<<" and not key.style:
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        raise _error(key, "`<<` can only merge mappings.")
                    inherited |= {name: held for name, held in merged.items() if name not in inherited}
            elif own.setdefault(key.value, value) != value:
                raise _error(key, plain.REPEATED_KEY)
        return inherited | own

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise _error(event, "This YAML alias has no anchor before it, or is inside the value that it refers to.")
        text = json.dumps(self._anchors[event.anchor])
        self._aliased_bytes += len(text)
        if self._aliased_bytes > MAX_INLINED_SCHEMA_BYTES:
            raise _error(event, _ALIAS_BOMB)
        # A copy, so that editing one use of an anchor leaves the others alone.
        copy = reload_json(text)
        if nests_too_deep(copy, MAX_NESTING - depth):
            raise _error(event, plain.TOO_DEEP)
        return copy


def _scalar(event: Any) -> Any:
    text: str = event.value
    if event.tag in _TEXT_TAGS or (event.style and event.tag is None):
        return text
    if _NOT_FINITE.fullmatch(text):
        raise _error(event, plain.NOT_FINITE)
    try:
        return plain.read_number(text) if _NUMBER.fullmatch(text) else _CONSTANTS.get(text, text)
    except ValueError as error:
        raise _error(event, str(error)) from None


def _place(event: Any) -> Place:
    return event.start_mark.line + 1, event.start_mark.column + 1


def _error(event: Any, reason: str) -> InputError:
    line, column = _place(event)
    return InputError(reason, line=line, column=column)
