"""Checks a result's `structuredContent` against its tool's `outputSchema`."""

from itertools import islice
from typing import Any

from translators.findings import Finding
from translators.findings import server_codes as codes
from translators.json_schema.keywords import compact
from translators.json_schema.validators import MAX_CHECKS, compile_schema, is_affordable, list_errors
from translators.json_schema.violations import Violation, explain
from translators.limits import MAX_NESTING, nests_too_deep
from translators.mcp_results.reading import MAX_FAULTS, McpResult
from translators.pointers import join_pointer
from translators.values import JsonObject

_POINTER = "/structuredContent"


def check_structured(result: McpResult, output_schema: JsonObject | None) -> list[Finding]:
    """An error result is not checked, since the schema describes a success."""
    if output_schema is None or result.is_error:
        return []
    if result.structured is None:
        if _takes_null(output_schema):
            return []
        message = "The tool declares an `outputSchema`, but the result has no `structuredContent`."
        return [codes.STRUCTURED_CONTENT_MISSING.found(message, pointer=_POINTER)]
    try:
        return _check(result.structured, output_schema)
    except (ValueError, TypeError, RecursionError) as error:
        # Such as a lone surrogate, which the validator cannot take.
        return [_unchecked(f"{error}"[:200] + ".")]


def _takes_null(schema: JsonObject) -> bool:
    """Newer servers may return any JSON value, and clients do not tell a null from none."""
    kinds = schema.get("type")
    return "null" in (kinds if isinstance(kinds, list) else [kinds])


def _check(value: Any, schema: JsonObject) -> list[Finding]:
    compiled = compile_schema(compact(schema))
    if compiled.validator is None:
        return [_unchecked(f"the `outputSchema` is broken. {compiled.problem}", schema_pointer=compiled.pointer)]
    if nests_too_deep(value):
        return [_unchecked(f"it nests deeper than the limit of {MAX_NESTING} levels.", blame="nobody")]
    if compiled.references.recursive and not is_affordable(compiled.references, value):
        return [_unchecked(f"that would exceed the limit of {MAX_CHECKS:,} checks.", blame="nobody")]
    if compiled.validator.is_valid(value):
        return []
    errors = list_errors(compiled.validator, compiled.references, value)
    violations = list(
        islice((each for error in errors for each in explain(error, compiled.references)), MAX_FAULTS + 1)
    )
    findings = list(map(_finding, violations[:MAX_FAULTS]))
    if len(violations) > MAX_FAULTS:
        message = f"The result breaks more rules than the {MAX_FAULTS} that are listed."
        findings.append(codes.STRUCTURED_CONTENT_INVALID.found(message, pointer=_POINTER))
    return findings


def _finding(violation: Violation) -> Finding:
    place = {"pointer": join_pointer(_POINTER, *violation.path), "schema_pointer": violation.schema_pointer}
    if violation.is_undecided:
        return _unchecked("matching a pattern took too many steps.", blame="nobody", **place)
    return codes.STRUCTURED_CONTENT_INVALID.found(
        f"The result breaks its `outputSchema`. {violation.message}.", **place
    )


def _unchecked(reason: str, **details: Any) -> Finding:
    message = f"The `structuredContent` was not checked: {reason}"
    return codes.STRUCTURED_CONTENT_UNCHECKED.found(message, **{"pointer": _POINTER} | details)
