"""Words the verdict on each schema of a raw request: refused, perhaps refused, or taken and not enforced."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from translators.cache import SizedCache
from translators.findings import Finding, schema_codes
from translators.findings import request_codes as codes
from translators.json_schema.keywords import TYPES, compact
from translators.json_schema.references import References
from translators.json_schema.refusals import Refusal, find_refusals
from translators.profiles import Profile, resolve_profile
from translators.providers import provider_of
from translators.schema import RULE_SETS, TranslatedSchema, check_request_budget, translate_schema
from translators.target import Target
from translators.tool import Tool
from translators.values import JsonObject

_FAULTS_OF_THE_SCHEMA = (schema_codes.KEYWORD_INVALID.code, schema_codes.REFERENCE_UNRESOLVED.code)
# Measured in characters of schema. The grid asks about each tool once for every provider.
_refusals: SizedCache[list[Refusal]] = SizedCache(8_000_000)


@dataclasses.dataclass(frozen=True)
class RawSchema:
    # Its parameters are the schema exactly as the request has it.
    tool: Tool
    pointer: str
    strict: bool


def check_schemas(schemas: Sequence[RawSchema], target: Target) -> Iterator[Finding]:
    strict: list[TranslatedSchema] = []
    for raw in schemas:
        profile, tool = _profile_for(raw, target), raw.tool
        if RULE_SETS[profile.schema_rules].evidence.is_protobuf:
            tool = tool.model_copy(update={"parameters": _lower_types(tool.parameters)})
        translated = translate_schema(tool, profile.schema_rules)
        if raw.strict:
            strict.append(translated)
        for finding in _judge(tool, translated, profile, provider_of(target).label):
            yield finding.model_copy(update={"pointer": raw.pointer + finding.pointer, "tool": None})
    yield from check_request_budget(strict, resolve_profile(dataclasses.replace(target, strict=True)).schema_rules)


def _profile_for(raw: RawSchema, target: Target) -> Profile:
    field = "parameters" if raw.pointer.endswith("/parameters") else "parametersJsonSchema"
    overrides = target.profile_overrides | {"gemini_schema_field": field}
    return resolve_profile(dataclasses.replace(target, strict=raw.strict, profile_overrides=overrides))


def _lower_types(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _lower_types(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_lower_types(item) for item in value]
    return value.lower() if key == "type" and isinstance(value, str) and value.lower() in TYPES else value


def _judge(tool: Tool, translated: TranslatedSchema, profile: Profile, host: str) -> Iterator[Finding]:
    rules = RULE_SETS[profile.schema_rules]
    for finding in translated.findings:
        if finding.code == schema_codes.SCHEMA_TOO_LARGE.code:
            message = f"The schema of {tool.name!r} was not checked. {finding.message}"
            yield schema_codes.SCHEMA_TOO_LARGE.found(message, severity="warning")
            return
    refusals = _refusals_in(tool.parameters, profile.schema_rules)
    for refusal in refusals:
        is_sure = refusal.is_sure and not rules.evidence.is_hearsay
        message = f"In {tool.name!r}, {rules.label} {'refuses' if is_sure else 'may refuse'} {refusal.what}."
        if profile.borrows_schema_rules:
            is_sure, message = False, f"{message} It is not known whether {host} has the same rule."
        severity = "error" if is_sure else "warning"
        yield codes.SCHEMA_NOT_ACCEPTED.found(message, severity=severity, pointer=refusal.pointer)
    refused = {refusal.pointer for refusal in refusals}
    for finding in translated.findings:
        is_lost = finding.change in ("described", "dropped", "unenforced") and finding.severity != "info"
        if is_lost and finding.code not in _FAULTS_OF_THE_SCHEMA and finding.pointer not in refused:
            message = f"{rules.label} may not enforce this part of the schema of {tool.name!r}."
            yield schema_codes.KEYWORD_UNENFORCED.found(message, severity="info", hint="", pointer=finding.pointer)


def _refusals_in(schema: JsonObject, rules_id: str) -> list[Refusal]:
    text = compact(schema)
    refusals = _refusals.get((rules_id, text))
    if refusals is None:
        refusals = find_refusals(References(schema), RULE_SETS[rules_id])
        _refusals.put((rules_id, text), refusals, len(text) + sum(len(each.what) for each in refusals))
    return refusals
