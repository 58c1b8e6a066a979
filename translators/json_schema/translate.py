"""Translates a tool's schema for one rule set. It never raises, and never changes its input."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from translators.cache import SizedCache
from translators.findings import Finding, FindingKind
from translators.findings import schema_codes as codes
from translators.json_schema.keywords import compact, excerpt
from translators.json_schema.references import TOO_DEEP, TOO_LARGE, References
from translators.json_schema.rewrites.references import send_definitions
from translators.json_schema.rule_sets import RULE_SETS
from translators.json_schema.tally import COUNTED, tally
from translators.json_schema.walk import Rules, Untranslatable, Walk
from translators.json_text import reload_json
from translators.pointers import enclosing_pointers
from translators.tool import Tool
from translators.values import JsonObject

Verdict = Literal["exact", "rewritten", "lossy", "refused"]


@dataclass(frozen=True)
class TranslatedSchema:
    # Kept as text, so that no caller can edit what the cache hands to the next.
    schema_json: str
    findings: tuple[Finding, ...] = ()
    # False when the tool cannot be sent strict. The schema is then the translation without strict mode.
    strict_ok: bool = True
    # Authored properties that may be null only because strict mode made them required.
    made_nullable: frozenset[str] = frozenset()
    # The authored pointer of each schema and keyword that is sent. None when nothing moved.
    origins: Mapping[str, str] | None = field(default=None, repr=False)

    @property
    def schema(self) -> JsonObject | None:
        """A fresh copy of the schema to send, or None when the parameters should be left out."""
        schema: JsonObject | None = reload_json(self.schema_json)
        return schema

    @property
    def verdict(self) -> Verdict:
        if any(finding.change == "refused" for finding in self.findings):
            return "refused"
        if any(finding.severity != "info" for finding in self.findings):
            return "lossy"
        return "rewritten" if self.findings else "exact"

    def authored_pointer(self, sent_pointer: str) -> str:
        """Where a place in the sent schema came from. What was added maps to the schema that it was added to."""
        if self.origins is None:
            return sent_pointer
        return next((self.origins[place] for place in enclosing_pointers(sent_pointer) if place in self.origins), "")

    def sent_pointers(self, authored_pointer: str) -> list[str]:
        """Where an authored place went: once for each copy. What was removed maps to the schema that held it."""
        if self.origins is None:
            return [authored_pointer]
        for place in enclosing_pointers(authored_pointer):
            found = {sent: None for sent, origin in self.origins.items() if origin == place} or {
                # An inlined definition has no node of its own, but its keywords show where it went.
                sent.rpartition("/")[0]: None
                for sent, origin in self.origins.items()
                if origin.rpartition("/")[0] == place
            }
            outermost = [sent for sent in found if not any(p in found for p in enclosing_pointers(sent) if p != sent)]
            if outermost:
                return outermost
        return []


# Measured in characters of schema; the objects take about ten times that.
_translations: SizedCache[TranslatedSchema] = SizedCache(16_000_000)
_FINDING_SIZE = 100
_HARD_TO_COMPILE = ("optional_parameters", "union_parameters")


def translate_schema(tool: Tool, rules_id: str) -> TranslatedSchema:
    try:
        authored = compact(tool.parameters)
    except RecursionError:
        return _refused(tool.name, "null", codes.SCHEMA_TOO_LARGE, TOO_DEEP)
    except (TypeError, ValueError) as error:
        return _refused(tool.name, "null", codes.SCHEMA_REFUSED, f"The schema is not JSON: {error}.")
    if rules_id not in RULE_SETS:
        message = f"There are no schema rules named {excerpt(rules_id)}. Choose from {', '.join(RULE_SETS)}."
        return _refused(tool.name, authored, codes.SCHEMA_REFUSED, message)
    key = (tool.name, rules_id, authored)
    translated = _translations.get(key)
    if translated is None:
        translated = _translate(tool.name, authored, RULE_SETS[rules_id])
        size = len(authored) + len(translated.schema_json) + _FINDING_SIZE * (1 + len(translated.findings))
        _translations.put(key, translated, size)
    return translated


def check_request_budget(translated: Sequence[TranslatedSchema], rules_id: str) -> list[Finding]:
    """Check the budgets that a strict mode sums over all strict tools of one request."""
    rules = RULE_SETS.get(rules_id)
    if rules is None or not rules.request_budget:
        return []
    tallies = [tally(each.schema or {}) for each in translated if each.strict_ok]
    counts = sum(tallies, Counter[str]())
    overruns = [
        codes.STRICT_BUDGET_EXCEEDED.found(
            f"This request has {counts[name]:,} {COUNTED[name]}, and {rules.label} allows {limit:,} across all tools."
        )
        for name, limit in rules.request_budget.items()
        if counts[name] > limit
    ]
    return overruns or [
        codes.STRICT_BUDGET_EXCEEDED.found(
            f"One tool alone has {limit} {COUNTED[name]}, the most that {rules.label} allows in a whole request. "
            "Such a tool has been refused as too complex before.",
            severity="warning",
        )
        for name, limit in rules.request_budget.items()
        if name in _HARD_TO_COMPILE and any(each[name] == limit for each in tallies)
    ]


def _translate(tool_name: str, authored: str, rules: Rules) -> TranslatedSchema:
    references = References(reload_json(authored))
    if references.limit_passed:
        return _refused(tool_name, authored, codes.SCHEMA_TOO_LARGE, references.limit_passed)
    cuts_recursion = rules.fallback is None and (rules.references == "inlined" or not rules.recursion)
    if cuts_recursion and references.recursive and references.unrolls_past_limit():
        return _refused(tool_name, authored, codes.SCHEMA_TOO_LARGE, TOO_LARGE)
    try:
        return _rewrite(Walk(tool_name, references, rules))
    except Untranslatable as stop:
        if rules.fallback is None or stop.finding.code != codes.STRICT_UNAVAILABLE.code:
            return TranslatedSchema(authored, (stop.finding,), strict_ok=False)
        loose = _translate(tool_name, authored, RULE_SETS[rules.fallback])
        return replace(loose, findings=(stop.finding, *loose.findings), strict_ok=False)
    except RecursionError:
        return _refused(tool_name, authored, codes.SCHEMA_TOO_LARGE, TOO_DEEP)


def _rewrite(walk: Walk) -> TranslatedSchema:
    for rewrite in walk.rules.at_root:
        rewrite(walk.root, walk)
    walk.visit(walk.root)
    send_definitions(walk.root, walk)
    origins: dict[str, str] | None = {} if walk.findings else None
    schema = walk.root.render("", origins)
    counts = tally(schema) if walk.rules.schema_budget else Counter()
    for name, limit in walk.rules.schema_budget.items():
        if counts[name] > limit:
            reason = f"allows {limit:,} {COUNTED[name]} and this schema has {counts[name]:,}"
            raise walk.not_strict("", reason, "Simplify the schema, or split the tool.")
    return TranslatedSchema(compact(schema or None), walk.findings, True, frozenset(walk.made_nullable), origins)


def _refused(tool_name: str, schema_json: str, kind: FindingKind, message: str) -> TranslatedSchema:
    return TranslatedSchema(schema_json, (kind.found(message, tool=tool_name, change="refused"),), strict_ok=False)
