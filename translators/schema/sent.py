"""Which of a request's tools are sent strict, and so the schema that a target is sent for each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from translators.findings import Finding
from translators.findings.request_codes import STRICT_NOT_SENT
from translators.json_schema.keywords import compact
from translators.json_schema.rule_sets import RULE_SETS
from translators.json_schema.translate import TranslatedSchema, check_request_budget, translate_schema
from translators.profiles import Profile, resolve_profile
from translators.target import Target
from translators.tool import Tool


@dataclass(frozen=True)
class StrictPlan:
    # For each tool: whether strict mode is asked for and exists.
    wanted: list[bool]
    # For each tool: the rule set to translate it with, and whether it is sent strict.
    choices: list[tuple[str, bool]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def takes_strict_marks(profile: Profile) -> bool:
    return profile.strict_schema_rules is not None and profile.strict_scope == "tool"


def plan_strictness(tools: Sequence[Tool], target: Target) -> StrictPlan:
    profile = resolve_profile(replace(target, strict=True))
    wanted = [_is_wanted(tool, target, profile) for tool in tools]
    if target.as_authored:
        return StrictPlan(wanted)
    lenient = (resolve_profile(target).schema_rules if not any(wanted) else profile.lenient_schema_rules, False)
    translated = {at: translate_schema(tool, profile.schema_rules) for at, tool in enumerate(tools) if wanted[at]}
    findings = check_request_budget(list(translated.values()), profile.schema_rules)
    misfit = next((tools[at].name for at, result in translated.items() if not result.strict_ok), None)
    reason = ""
    if misfit is not None and profile.strict_scope == "request":
        reason = (
            "because this provider applies it to all tools or none, "
            f"and the schema of {misfit!r} does not meet its rules"
        )
    elif not target.strict and (overrun := next((each for each in findings if each.severity == "error"), None)):
        # The marks were made for another provider, and nobody asked this one for strict mode.
        reason = f"although it is marked `strict`. {overrun.message.removesuffix('.')}"
    # A misfit's translation is the lenient one, with a finding that says why.
    relaxed = [at for at, result in translated.items() if reason and result.strict_ok]
    choices: list[tuple[str, bool]] = [lenient] * len(tools)
    for at in translated.keys() - relaxed:
        choices[at] = (profile.schema_rules, translated[at].strict_ok)
    if reason:
        names = (tools[at].name for at in relaxed)
        findings = [
            STRICT_NOT_SENT.found(f"{name!r} is sent without strict mode, {reason}.", tool=name) for name in names
        ]
    return StrictPlan(wanted, choices, findings)


def _is_wanted(tool: Tool, target: Target, profile: Profile) -> bool:
    if target.strict:
        return profile.strict_schema_rules is not None
    return tool.is_marked_strict and takes_strict_marks(profile)


def sent_schema(tool: Tool, target: Target, tools: Iterable[Tool] = ()) -> TranslatedSchema:
    """`tools` are all of the request's, since one tool's schema can turn strict mode off for the others."""
    if target.as_authored:
        return TranslatedSchema(compact(tool.parameters))
    profile = resolve_profile(replace(target, strict=True))
    is_shared = profile.strict_scope == "request" or (
        not target.strict and RULE_SETS[profile.schema_rules].request_budget
    )
    others = [other for other in tools if other != tool] if is_shared and _is_wanted(tool, target, profile) else []
    return translate_schema(tool, plan_strictness([tool, *others], target).choices[0][0])
