"""Turns a validator's error into the specific rules that were broken."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jsonschema_rs import ValidationError, ValidationErrorKind

from translators.json_schema.keywords import excerpt, listed_types, type_of
from translators.json_schema.references import References
from translators.json_text import JsonError, load_json
from translators.pointers import join_pointer

_MAX_MESSAGE = 300


@dataclass(frozen=True)
class Violation:
    path: tuple[str | int, ...]
    schema_pointer: str
    message: str
    # The search for a pattern passed its limit, so the value may well fit.
    is_undecided: bool = False


def explain(error: ValidationError, references: References) -> Iterator[Violation]:
    rule = join_pointer("", *error.schema_path)
    holder = _schema_holding(error, references)
    if isinstance(error.kind, ValidationErrorKind.BacktrackLimitExceeded):
        yield Violation(tuple(error.instance_path), rule, error.message, is_undecided=True)
        return
    if error.instance is None and holder.get("nullable") is True:
        return
    if branch := _intended_branch(error):
        for inner in branch:
            yield from explain(inner, references)
        return
    path = tuple(error.instance_path)
    message = error.message
    if len(message) > _MAX_MESSAGE:
        message = f"{message[: _MAX_MESSAGE // 2]} … {message[-_MAX_MESSAGE // 2 :]}"
    if _keyword(error) == "enum" and "enum" in holder:
        message = f"{excerpt(error.instance)} is not in the enum {excerpt(holder['enum'], _MAX_MESSAGE // 2)}"
    elif _keyword(error) == "type" and (meant := _type_inside(error.instance)) in listed_types(holder.get("type")):
        message += f": it is a string with JSON inside, so the {meant} was encoded twice"
    yield Violation(path, rule, f"{join_pointer('', *path)}: {message}" if path else message)


def _keyword(error: ValidationError) -> str | int | None:
    return error.schema_path[-1] if error.schema_path else None


def _schema_holding(error: ValidationError, references: References) -> dict[str, Any]:
    try:
        schema = references.schema_at(join_pointer("", *error.schema_path[:-1]))
    except LookupError:
        # Inside a schema with its own `$id`, the validator's paths start from there.
        return {}
    return schema if isinstance(schema, dict) else {}


def _intended_branch(error: ValidationError) -> list[ValidationError] | None:
    """The errors of the one branch of a union that the value's type and tag select, if there is one."""
    branches: list[list[ValidationError]] = getattr(error.kind, "context", [])
    if not all(branches):
        return None
    depth = len(error.instance_path)
    for rules_out in (
        lambda inner: _keyword(inner) == "type" and len(inner.instance_path) == depth,
        lambda inner: _keyword(inner) == "const" and len(inner.instance_path) == depth + 1,
        lambda inner: _keyword(inner) == "enum" and len(inner.instance_path) == depth + 1,
    ):
        branches = [branch for branch in branches if not any(map(rules_out, branch))]
        if len(branches) == 1:
            return branches[0]
    return None


def _type_inside(value: Any) -> str | None:
    try:
        return type_of(load_json(value)) if isinstance(value, str) else None
    except JsonError:
        return None
