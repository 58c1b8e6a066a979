"""Checks a tool as authored, whatever the target, with messages that say what to change."""

import re
import warnings
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any

from translators.findings import Finding, schema_codes
from translators.findings import tool_codes as codes
from translators.json_schema import keywords
from translators.json_schema.applicable import alternatives
from translators.json_schema.keywords import CONSTRAINTS, LOWER_BOUNDS, TYPES, compact, excerpt, listed_types, type_of
from translators.json_schema.references import References, required_names, why_unresolved
from translators.json_schema.validators import compile_schema, pattern_compiles
from translators.pointers import join_pointer, nearest_existing
from translators.tool import Tool
from translators.values import JsonObject

MAX_FINDINGS = 100
_MAX_NAME = 64
_TYPE_SLIPS = {"str": "string", "text": "string", "int": "integer", "float": "number", "double": "number"}
_TYPE_SLIPS |= {"bool": "boolean", "list": "array", "dict": "object", "map": "object", "none": "null"}
_KEYWORDS = sorted(CONSTRAINTS | keywords.words("description default title example examples $defs definitions $schema"))


def check_tool(tool: Tool) -> list[Finding]:
    found = (*_check_name(tool.name), *islice(_check_schema(tool.parameters), MAX_FINDINGS))
    return [finding.model_copy(update={"tool": tool.name}) for finding in found]


def _check_name(name: str) -> Iterator[Finding]:
    kind = codes.TOOL_NAME_INVALID
    if not name.strip():
        yield kind.found("The tool has no name. Give it one, such as get_weather.", severity="error")
        return
    alias = "so Toolwire sends them another name"
    if foreign := sorted(set(re.findall(r"[^A-Za-z0-9_-]", name))):
        yield kind.found(f"Most providers refuse {excerpt(''.join(foreign))} in a name, {alias}. Use `_` instead.")
    elif "-" in name:
        yield kind.found(
            "Cohere refuses a hyphen in a name, so Toolwire sends it another name. Use `_` instead.", severity="info"
        )
    if name[0].isdigit():
        yield kind.found(f"Gemini and Cohere refuse a name that starts with a digit, {alias}. Start with a letter.")
    if len(name) > _MAX_NAME:
        yield kind.found(
            f"The name has {len(name)} characters. Many providers accept at most {_MAX_NAME}, {alias}. Shorten it."
        )


def _check_schema(root: JsonObject) -> Iterator[Finding]:
    references = References(root)
    if references.limit_passed:
        yield schema_codes.SCHEMA_TOO_LARGE.found(references.limit_passed)
        return
    if (types := listed_types(root.get("type"))) and "object" not in types:
        message = (
            f"The schema's top-level `type` is {excerpt(root['type'])}, but a tool's arguments are always an object."
        )
        yield codes.SCHEMA_INVALID.found(message, pointer="/type", hint="Make this schema a property of an object.")
    is_explained = False
    for schema, pointer in keywords.all_schemas(root):
        for finding in _errors(schema, pointer, references):
            is_explained = True
            yield finding
        yield from _doubts(schema, pointer)
    yield from _unknown_required(references)
    if "" in references.endless:
        message = "A `$ref` leads back to itself through required properties only, so no value can ever satisfy it."
        yield codes.SCHEMA_SUSPICIOUS.found(message, hint="Make the recursive property optional, or allow null.")
    if not is_explained and (compiled := compile_schema(compact(root))).validator is None:
        message = f"This is not a valid JSON Schema: {compiled.problem}"
        yield codes.SCHEMA_INVALID.found(message, pointer=nearest_existing(root, compiled.pointer))


def _errors(schema: JsonObject, pointer: str, references: References) -> Iterator[Finding]:
    invalid = codes.SCHEMA_INVALID
    for keyword, value in schema.items():
        place = join_pointer(pointer, keyword)
        if complaint := keywords.complaint_about(keyword, value):
            yield invalid.found(f"{complaint}.", pointer=place, hint=_type_hint(value) if keyword == "type" else "")
        elif keyword == "$ref" and references.resolve(value) is None:
            yield schema_codes.REFERENCE_UNRESOLVED.found(f"{why_unresolved(value)}.", pointer=place, severity="error")
        elif keyword in ("pattern", "patternProperties"):
            for pattern in [value] if keyword == "pattern" else value:
                if not pattern_compiles(pattern):
                    message = f"{excerpt(pattern)} in `{keyword}` is not a valid regular expression{_why(pattern)}."
                    yield invalid.found(message, pointer=place, hint="Escape a literal bracket with a backslash.")
    for keyword, value, place in keywords.subschemas(schema, pointer):
        if keyword in keywords.HOLDS_MAP and not keywords.is_schema(value):
            hint = f"Write {compact({'type': value if value in TYPES else 'string'})}."
            if place.endswith("/required"):
                hint = "Move `required` out of `properties`, up one level."
            yield invalid.found(f"{excerpt(value)} is not a schema.", pointer=place, hint=hint)


def _doubts(schema: JsonObject, pointer: str) -> Iterator[Finding]:
    def doubt(keyword: str, message: str) -> Finding:
        return codes.SCHEMA_SUSPICIOUS.found(message, pointer=join_pointer(pointer, keyword))

    types = listed_types(schema.get("type"))
    if types and isinstance(schema.get("enum"), list):
        strangers = [value for value in schema["enum"] if not _has_type(value, types) and value is not None]
        if strangers:
            yield doubt(
                "enum",
                f"`enum` lists {excerpt(strangers)}, which `type` does not allow. Change the type or the values.",
            )
    for lower in sorted(LOWER_BOUNDS & schema.keys()):
        upper = lower.replace("min", "max").replace("Min", "Max")
        if (
            keywords.is_number(schema[lower])
            and keywords.is_number(schema.get(upper))
            and schema[lower] > schema[upper]
        ):
            yield doubt(lower, f"`{lower}` is above `{upper}`, so no value fits. Swap them.")
    for keyword in schema:
        if keyword not in _KEYWORDS and (meant := _closest(keyword, _KEYWORDS, 0.85)):
            yield doubt(keyword, f"`{keyword}` is not a keyword, so it has no effect. Did you mean `{meant}`?")


def _unknown_required(references: References) -> Iterator[Finding]:
    """A branch may require what its parent or a sibling declares, so the schemas of one value are judged together."""
    judged: set[str] = set()
    for outermost, start in keywords.all_schemas(references.root):
        if start in judged or not any(keyword in outermost for keyword in ("required", *keywords.COMBINATORS)):
            continue
        group = alternatives(references, [start])
        declared = {
            name for each in group.values() if isinstance(each.get("properties"), dict) for name in each["properties"]
        }
        for pointer in [pointer for pointer in group if pointer not in judged]:
            judged.add(pointer)
            if re.search(r"/(not|if|dependentSchemas/[^/]*|dependencies/[^/]*)$", start):
                continue
            for name in required_names(group[pointer]):
                if name not in declared:
                    meant = _closest(name, sorted(declared)[:200], 0.6)
                    hint = f"Did you mean {excerpt(meant)}?" if meant else "Add the property, or stop requiring it."
                    message = f"`required` names {excerpt(name)}, which is not among the `properties`."
                    yield codes.SCHEMA_SUSPICIOUS.found(message, pointer=f"{pointer}/required", hint=hint)


def _has_type(value: Any, types: list[str]) -> bool:
    if keywords.is_number(value):
        return "number" in types or ("integer" in types and value % 1 == 0)
    return type_of(value) in types


def _type_hint(value: Any) -> str:
    word = str(value).lower()
    meant = _TYPE_SLIPS.get(word) or _closest(word, TYPES, 0.7)
    return f'Write "{meant}".' if meant else ""


def _closest(word: str, known: Iterable[str], cutoff: float) -> str | None:
    return next(iter(get_close_matches(word[:100], known, n=1, cutoff=cutoff)), None)


def _why(pattern: str) -> str:
    """The validator gives no reason. Python's engine mostly has the same one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern[:1000])
    except (re.error, RecursionError, OverflowError) as error:
        return f": {error}"
    return ""
