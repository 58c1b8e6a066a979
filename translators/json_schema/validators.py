"""Builds and caches validators, and bounds their work. Reference retrieval is off."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jsonschema_rs

from translators.cache import SizedCache
from translators.json_schema.keywords import DEFINITIONS, compact, subschemas
from translators.json_schema.references import References
from translators.json_text import reload_json
from translators.limits import MAX_NESTING
from translators.pointers import join_pointer, split_pointer

_DRAFTS: dict[str, Any] = {
    "2020-12": jsonschema_rs.Draft202012Validator,
    "2019-09": jsonschema_rs.Draft201909Validator,
    "draft-07": jsonschema_rs.Draft7Validator,
    "draft-06": jsonschema_rs.Draft6Validator,
    "draft-04": jsonschema_rs.Draft4Validator,
}
_OLD_SPELLINGS = {
    "2019-09": re.compile(r'"items":\['),
    "draft-07": re.compile(r'"\$id":"#'),
    "draft-04": re.compile(r'"exclusiveM(?:in|ax)imum":(?:true|false)'),
}
_SAME_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies")
MAX_CHECKS = 100_000


@dataclass(frozen=True)
class Compiled:
    references: References
    # None when the schema cannot be used; `problem` and `pointer` then say why.
    validator: jsonschema_rs.Validator | None
    problem: str = ""
    pointer: str = ""


_compiled: SizedCache[Compiled] = SizedCache(4_000_000)
_VALIDATOR_SIZE = 1000


def compile_schema(schema_json: str) -> Compiled:
    compiled = _compiled.get(schema_json)
    if compiled is None:
        compiled = _compile(References(reload_json(schema_json)))
        _compiled.put(schema_json, compiled, len(schema_json) + _VALIDATOR_SIZE)
    return compiled


def pattern_compiles(pattern: str) -> bool:
    return compile_schema(compact({"pattern": pattern})).validator is not None


def _compile(references: References) -> Compiled:
    if references.limit_passed:
        return Compiled(references, None, references.limit_passed)
    schema = {keyword: value for keyword, value in references.root.items() if keyword != "$schema"}
    errors: list[Exception] = []
    for draft in _drafts_to_try(references.root):
        try:
            return Compiled(references, _DRAFTS[draft](schema, validate_formats=True, offline=True))
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            errors.append(error)
    problem = getattr(errors[0], "message", str(errors[0]))
    return Compiled(references, None, problem[:300], join_pointer("", *getattr(errors[0], "instance_path", ())))


def _drafts_to_try(root: dict[str, Any]) -> list[str]:
    """Tool schemas often name no draft, or another than they use.

    An old draft ignores newer keywords, so it is tried only for a schema that names it or has its spellings.
    """
    declared = [name for name in _DRAFTS if name in str(root.get("$schema"))]
    text = compact(root)
    spelled = [name for name, spelling in _OLD_SPELLINGS.items() if spelling.search(text)]
    return list(dict.fromkeys([*declared, "2020-12", *spelled]))


def is_affordable(references: References, value: Any) -> bool:
    """Whether listing every violation takes at most `MAX_CHECKS` steps.

    A union inside a recursion doubles the work at each level of the value, and native code cannot be interrupted.
    """
    checks = 0
    pending: list[tuple[Any, Counter[str]]] = [(value, Counter({"": 1}))]
    while pending:
        value, entered = pending.pop()
        steps = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
        members: dict[Any, Counter[str]] = {}
        # Each entry carries the references on its way, since the validator stops at a loop on one value.
        work = [(pointer, times, frozenset[str]()) for pointer, times in entered.items()]
        while work:
            pointer, times, followed = work.pop()
            checks += times
            schema = references.schema_at(pointer)
            if checks > MAX_CHECKS or len(followed) > MAX_NESTING:
                return False
            if not isinstance(schema, dict):
                continue
            for target in _targets(schema, references):
                if target not in followed:
                    work.append((target, times, followed | {target}))
            for keyword, _, place in subschemas(schema, pointer):
                if keyword in _SAME_VALUE:
                    work.append((place, times, followed))
                elif keyword not in DEFINITIONS:
                    for step in _steps_checked(keyword, place, value, steps):
                        members.setdefault(step, Counter())[place] += times
                        checks += 1
                        if checks > MAX_CHECKS:
                            return False
        pending += ((value[step], schemas) for step, schemas in members.items())
    return True


def list_errors(
    validator: jsonschema_rs.Validator, references: References, value: Any
) -> Iterator[jsonschema_rs.ValidationError]:
    """Every error, or only the first where listing them all would cost too much."""
    if is_affordable(references, value):
        yield from validator.iter_errors(value)
        return
    try:
        validator.validate(value)
    except jsonschema_rs.ValidationError as error:
        yield error


def _targets(schema: dict[str, Any], references: References) -> list[str]:
    target = references.resolve(schema.get("$ref"))
    dynamic = [""] if "$dynamicRef" in schema or "$recursiveRef" in schema else []
    return dynamic if target is None else [target, *dynamic]


def _steps_checked(keyword: str, place: str, value: Any, steps: Any) -> Any:
    """The members of `value` that a subschema may be applied to. It errs towards more."""
    if keyword == "properties":
        name = split_pointer(place)[-1]
        return [name] if isinstance(value, dict) and name in value else []
    is_for_objects = keyword.endswith("Properties") or keyword == "propertyNames"
    return steps if is_for_objects == isinstance(value, dict) else []
