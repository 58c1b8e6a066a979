"""Checks the schemas of a raw request: what translation would have to change is what the endpoint objects to."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from translators.findings import Finding, schema_codes
from translators.findings import request_codes as codes
from translators.json_schema.keywords import TYPES
from translators.pointers import split_pointer
from translators.profiles import resolve_profile
from translators.schema import RULE_SETS, TranslatedSchema, check_request_budget, translate_schema
from translators.target import Target
from translators.tool import Tool


@dataclasses.dataclass(frozen=True)
class RawSchema:
    # Its parameters are the schema exactly as the request has it.
    tool: Tool
    pointer: str
    strict: bool


def check_schemas(schemas: Sequence[RawSchema], target: Target) -> Iterator[Finding]:
    strict: list[TranslatedSchema] = []
    for raw in schemas:
        rules_id = _rules_for(raw, target)
        tool = raw.tool
        if RULE_SETS[rules_id].takes_upper_case_types:
            tool = tool.model_copy(update={"parameters": _lower_types(tool.parameters)})
        translated = translate_schema(tool, rules_id)
        if raw.strict:
            strict.append(translated)
        for finding in translated.findings if tool.parameters and translated.schema else ():
            yield from _judge(finding, raw, rules_id)
    yield from check_request_budget(strict, resolve_profile(dataclasses.replace(target, strict=True)).schema_rules)


def _rules_for(raw: RawSchema, target: Target) -> str:
    field = "parameters" if raw.pointer.endswith("/parameters") else "parametersJsonSchema"
    overrides = target.profile_overrides | {"gemini_schema_field": field}
    return resolve_profile(dataclasses.replace(target, strict=raw.strict, profile_overrides=overrides)).schema_rules


def _lower_types(value: Any, key: str = "") -> Any:
    """Gemini's own field takes `OBJECT` as well as `object`."""
    if isinstance(value, dict):
        return {name: _lower_types(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_lower_types(item) for item in value]
    return value.lower() if key == "type" and isinstance(value, str) and value.lower() in TYPES else value


def _judge(finding: Finding, raw: RawSchema, rules_id: str) -> Iterator[Finding]:
    rules, steps = RULE_SETS[rules_id], split_pointer(finding.pointer)
    keyword = steps[-1] if steps else ""
    place = {"pointer": raw.pointer + finding.pointer}
    # Strict modes and Gemini's own field answer 400 to what is outside their subset; the rest mostly ignore it.
    closed = rules.fallback is not None or rules.is_closed
    lost = finding.change in ("described", "dropped")
    refused = (
        finding.change == "refused"
        or keyword in rules.refused
        or (len(steps) == 1 and keyword in rules.refused_at_root and not rules.ignores_at_root)
        or (finding.code == schema_codes.KEYWORD_ADDED.code and rules.needs_added_keywords and bool(steps))
        or (closed and finding.change != "unenforced")
    )
    fix = f"Translating it would report: {finding.message}"
    if refused:
        # Where the sources say "unsupported" and not "refused", the request may still go through.
        doubtful = keyword in ("default", "title", "examples") or finding.code == schema_codes.SCHEMA_REFUSED.code
        message = f"{rules.label} does not take this part of the schema of {raw.tool.name!r}. {fix}"
        yield codes.SCHEMA_NOT_ACCEPTED.found(message, severity="warning" if doubtful else "error", **place)
    elif finding.code in (schema_codes.KEYWORD_INVALID.code, schema_codes.REFERENCE_UNRESOLVED.code):
        message = f"This part of the schema of {raw.tool.name!r} is not valid. {fix}"
        yield codes.SCHEMA_NOT_ACCEPTED.found(message, severity="warning", **place)
    elif (lost or finding.change == "unenforced") and finding.severity != "info":
        message = f"{rules.label} does not enforce this part of the schema of {raw.tool.name!r}."
        yield schema_codes.KEYWORD_UNENFORCED.found(message, severity="info", hint="", **place)
