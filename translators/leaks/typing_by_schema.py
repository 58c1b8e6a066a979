"""Tags, and notations that have lost their quotes, carry values as text. The schema says which type was meant."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from translators.json_text import JsonError, load_json
from translators.pointers import resolve_pointer
from translators.values import JsonObject

_TYPE_NAMES: dict[type, set[str]] = {
    type(None): {"null"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    str: {"string"},
    list: {"array"},
    dict: {"object"},
}
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_OPENING_TAG = re.compile(r"\s*<([\w.-]+)>")
_MAX_BRANCHES = 200
_MAX_ELEMENT_DEPTH = 16


@dataclass(frozen=True)
class Expected:
    """What a tool's schema says of one place in its arguments."""

    schemas: list[Any]
    root: JsonObject
    # The notation quotes its strings, so a number or a boolean is one whatever the schema says.
    keeps_literals: bool = False

    def member(self, key: str) -> "Expected":
        return replace(self, schemas=_member_schemas(self.schemas, key, self.root))

    def item(self) -> "Expected":
        return replace(self, schemas=[branch.get("items") for branch in _branches(self.schemas, self.root)])

    def types(self) -> set[str]:
        return {name for branch in _branches(self.schemas, self.root) for name in _declared_types(branch)}

    def may_have(self, key: str) -> bool:
        """Whether the object declares this member, or declares none."""
        tables = _property_tables(list(_branches(self.schemas, self.root)))
        return not any(tables) or any(key in table for table in tables)

    def convert(self, text: str) -> Any:
        """Text that is not of the declared type stays text, so that the schema check names it."""
        return _convert(text, self.schemas, self.root, 0)


def read_json_or_text(text: str) -> Any:
    if text.strip().lower() in _WORDS:
        return _WORDS[text.strip().lower()]
    try:
        return load_json(text, surrogates="refuse")
    except JsonError:
        return text


def _convert(text: str, schemas: list[Any], root: JsonObject, depth: int) -> Any:
    branches = list(_branches(schemas, root))
    types = {name for branch in branches for name in _declared_types(branch)}
    if not branches or types == {"string"} or any(text in _listed_values(branch) for branch in branches):
        return text
    if types & {"array", "object"} and depth < _MAX_ELEMENT_DEPTH and (children := _elements(text)):
        if "array" in types:
            items = [branch["items"] for branch in branches if "items" in branch]
            return [_convert(child, items, root, depth + 1) for _, child in children]
        return {key: _convert(child, _member_schemas(branches, key, root), root, depth + 1) for key, child in children}
    value = read_json_or_text(text)
    if isinstance(value, str) or (value is None and "string" in types and text.strip() == "none"):
        return text
    is_whole = isinstance(value, float) and value.is_integer() and "integer" in types
    return value if not types or is_whole or types & _TYPE_NAMES[type(value)] else text


def _branches(schemas: list[Any], root: JsonObject) -> Iterator[JsonObject]:
    """Yield the schemas and all that they refer to or combine. The count is bounded, as references may loop."""
    pending = list(schemas)
    for _ in range(_MAX_BRANCHES):
        if not pending:
            return
        schema = pending.pop()
        if not isinstance(schema, dict):
            continue
        yield schema
        for keyword in ("anyOf", "oneOf", "allOf"):
            pending += schema[keyword] if isinstance(schema.get(keyword), list) else []
        if isinstance(reference := schema.get("$ref"), str) and reference.startswith("#"):
            try:
                pending.append(resolve_pointer(root, unquote(reference[1:])))
            except LookupError:
                continue


def _member_schemas(schemas: list[Any], key: str, root: JsonObject) -> list[Any]:
    branches = list(_branches(schemas, root))
    declared = [table[key] for table in _property_tables(branches) if key in table]
    return declared or [branch.get("additionalProperties") for branch in branches]


def _property_tables(branches: list[JsonObject]) -> list[JsonObject]:
    return [branch["properties"] for branch in branches if isinstance(branch.get("properties"), dict)]


def _listed_values(schema: JsonObject) -> list[Any]:
    listed = schema.get("enum")
    return [schema["const"]] if "const" in schema else listed if isinstance(listed, list) else []


def _declared_types(schema: JsonObject) -> set[str]:
    declared = schema.get("type")
    names = {name.lower() for name in (declared if isinstance(declared, list) else [declared]) if isinstance(name, str)}
    names = names or {name for value in _listed_values(schema) for name in _TYPE_NAMES.get(type(value), ())}
    return names | {"null"} if schema.get("nullable") is True else names


def _elements(text: str) -> list[tuple[str, str]]:
    """Split `<a>1</a><b>2</b>`, which is how MiniMax M3 nests. Return nothing if the text is not all elements."""
    children, at = [], 0
    while tag := _OPENING_TAG.match(text, at):
        depth = 1
        for match in re.compile(f"<(/?){re.escape(tag[1])}>").finditer(text, tag.end()):
            depth += -1 if match[1] else 1
            if depth == 0:
                children.append((tag[1], text[tag.end() : match.start()]))
                at = match.end()
                break
        else:
            return []
    return [] if text[at:].strip() else children
