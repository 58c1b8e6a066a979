"""Checks a call's arguments against the authored schema, and says whether the model was ever told the rule."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from translators.findings import Finding
from translators.findings import schema_codes as codes
from translators.json_schema.applicable import alternatives, member_pointers, parameter_types, types_allowed
from translators.json_schema.keywords import compact
from translators.json_schema.references import References, required_names
from translators.json_schema.translate import TranslatedSchema
from translators.json_schema.validators import MAX_CHECKS, compile_schema, is_affordable, list_errors
from translators.json_schema.violations import Violation, explain
from translators.limits import MAX_NESTING, nests_too_deep
from translators.parts import ToolCall
from translators.pointers import enclosing_pointers, join_pointer
from translators.schema.sent import sent_schema
from translators.target import Target
from translators.tool import Tool

__all__ = ["check_arguments", "parameter_types"]

MAX_VIOLATIONS = 20


def check_arguments(call: ToolCall, tool: Tool, target: Target, tools: Iterable[Tool] = ()) -> list[Finding]:
    """Return a finding for each broken rule. Arguments that did not parse are the decoder's to report."""
    if call.arguments is None or not tool.parameters:
        return []
    try:
        return _check(call, tool, sent_schema(tool, target, tools))
    except (ValueError, TypeError, RecursionError) as error:
        # Such as a lone surrogate, which the validator cannot take.
        return [_unchecked(call, f"{error}"[:200] + ".", blame="model")]


def _check(call: ToolCall, tool: Tool, sent: TranslatedSchema) -> list[Finding]:
    compiled = compile_schema(compact(tool.parameters))
    references, validator = compiled.references, compiled.validator
    if validator is None:
        problem = f"the schema is broken. {compiled.problem}"
        return [_unchecked(call, problem, schema_pointer=compiled.pointer, hint="Correct the tool's schema.")]
    if nests_too_deep(call.arguments):
        return [_unchecked(call, f"they nest deeper than the limit of {MAX_NESTING} levels.", blame="model")]
    if references.recursive and not is_affordable(references, call.arguments):
        reason = f"listing the rules that they break would exceed the limit of {MAX_CHECKS:,} checks."
        return [_unchecked(call, reason, blame="nobody")]
    if validator.is_valid(call.arguments):
        return []
    arguments = call.arguments
    if sent.made_nullable:
        arguments = _without_stand_in_nulls(arguments, [""], references, sent.made_nullable)
    errors = list_errors(validator, references, arguments)
    violations = list(islice((each for error in errors for each in explain(error, references)), MAX_VIOLATIONS + 1))
    fits_sent = bool(violations) and sent.origins is not None and _is_valid_as_sent(call.arguments, sent)
    findings = [
        _undecided(each, call) if each.is_undecided else _blame(each, call, sent, fits_sent)
        for each in violations[:MAX_VIOLATIONS]
    ]
    if len(violations) > MAX_VIOLATIONS:
        message = f"The arguments break more rules than the {MAX_VIOLATIONS} that are listed."
        findings.append(codes.SCHEMA_VIOLATION.found(message, call_id=call.id, tool=call.name, schema_pointer=""))
    return findings


def _without_stand_in_nulls(value: Any, pointers: list[str], references: References, added: frozenset[str]) -> Any:
    """Remove each null that stands for "left out", because strict mode made an optional property required."""
    if not pointers or not isinstance(value, dict | list):
        return value
    schemas = alternatives(references, pointers)

    def cleaned(step: str | int, member: Any) -> Any:
        return _without_stand_in_nulls(member, member_pointers(schemas, step), references, added)

    def stands_in(name: str) -> bool:
        requiring = {pointer: schema for pointer, schema in schemas.items() if name in required_names(schema)}
        is_a_value = "null" in types_allowed(references, member_pointers(requiring, name))
        return not is_a_value and not added.isdisjoint(member_pointers(schemas, name))

    if isinstance(value, list):
        return [cleaned(index, member) for index, member in enumerate(value)]
    return {name: cleaned(name, member) for name, member in value.items() if member is not None or not stands_in(name)}


def _is_valid_as_sent(arguments: Any, sent: TranslatedSchema) -> bool:
    if sent.schema_json == "null":
        return True
    compiled = compile_schema(sent.schema_json)
    if compiled.validator is None or not is_affordable(compiled.references, arguments):
        return False
    return compiled.validator.is_valid(arguments)


def _blame(violation: Violation, call: ToolCall, sent: TranslatedSchema, fits_sent: bool) -> Finding:
    change = _change_to(violation.schema_pointer, sent)
    details: dict[str, Any] = {"change": change}
    if change == "dropped" or (change is None and fits_sent):
        verdict = "The model never saw this rule: it was lost when the schema was translated for this provider."
        details |= {"blame": "translation", "hint": "State the rule in the description, or check it in your tool."}
    elif change == "described":
        verdict = "The model saw this rule only as text in the description, so nothing enforced it."
        details |= {"blame": "translation", "hint": "Check it in your tool, and return an error result."}
    elif change == "unenforced":
        verdict = "The model broke your rule. The provider was sent the rule, but does not enforce it."
    else:
        verdict = "The model broke your rule."
    return codes.SCHEMA_VIOLATION.found(
        f"{violation.message}. {verdict}",
        call_id=call.id,
        tool=call.name,
        pointer=join_pointer("", *violation.path),
        schema_pointer=violation.schema_pointer,
        **details,
    )


def _undecided(violation: Violation, call: ToolCall) -> Finding:
    pointer = join_pointer("", *violation.path)
    return codes.ARGUMENTS_UNCHECKED.found(
        f"Matching {pointer or 'the arguments'} against a pattern took too many steps, so the check gave up. "
        "The value may be right.",
        blame="nobody",
        hint="A pattern with no lookaround and no backreference is always checked to the end.",
        call_id=call.id,
        tool=call.name,
        pointer=pointer,
        schema_pointer=violation.schema_pointer,
    )


def _change_to(rule: str, sent: TranslatedSchema) -> str | None:
    """How translation weakened a rule, or the keyword that holds it."""
    if sent.origins is None:
        return None
    losses = {each.pointer: each.change for each in sent.findings if each.change not in ("rewritten", "refused")}
    if rule in losses:
        return losses[rule]
    if rule in sent.origins.values():
        return None
    return next((losses[place] for place in enclosing_pointers(rule) if place in losses), None)


def _unchecked(call: ToolCall, reason: str, **details: Any) -> Finding:
    message = f"The arguments were not checked: {reason}"
    return codes.ARGUMENTS_UNCHECKED.found(message, call_id=call.id, tool=call.name, **details)
