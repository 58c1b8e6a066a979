"""The one walker. It applies a rule set's rewrites to a copy of a schema, and records each change that they make."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from translators.findings import Finding, FindingKind, SchemaChange
from translators.findings import schema_codes as codes
from translators.json_schema import keywords
from translators.json_schema.evidence import Evidence
from translators.json_schema.keywords import (
    CONSTRAINTS,
    DEFINITIONS,
    HOLDS_LIST,
    HOLDS_MAP,
    HOLDS_SCHEMA,
    TYPES,
    compact,
    excerpt,
)
from translators.json_schema.nodes import Node
from translators.json_schema.references import TOO_DEEP, TOO_LARGE, References, why_unresolved
from translators.limits import MAX_INLINED_SCHEMA_BYTES, MAX_NESTING
from translators.pointers import join_pointer

# Annotations that help a model to choose a value, and so are worth a place in the description.
_ADVICE = ("default", "examples", "example", "deprecated", "contentEncoding", "contentMediaType")
_RULES_OUT_NOTHING = {("additionalProperties", "true"), ("additionalProperties", "{}"), ("uniqueItems", "false")}


Rewrite = Callable[[Node, "Walk"], None]


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What one target accepts in a schema. The rule sets themselves are in `rule_sets`."""

    # Names the target in messages.
    label: str
    # Run on the root, then on each node before and after its subschemas.
    at_root: tuple[Rewrite, ...]
    before: tuple[Rewrite, ...]
    after: tuple[Rewrite, ...] = ()
    # Other rules that hold for everything inside a keyword.
    inside: Mapping[str, "Rules"] = field(default_factory=dict)
    # For a strict mode: the rule set to use when it cannot express a schema.
    fallback: str | None = None

    # None accepts any keyword that is not refused.
    accepted: frozenset[str] | None = None
    refused: frozenset[str] = frozenset()
    unenforced: frozenset[str] = frozenset()
    refused_at_root: frozenset[str] = frozenset()
    root_has_description: bool = True
    omits_empty_parameters: bool = False

    # Where a `$ref` may point: anywhere, at the root and its definitions, or nowhere.
    references: Literal["anywhere", "definitions", "inlined"] = "anywhere"
    definition_keywords: tuple[str, ...] = DEFINITIONS
    reference_siblings: bool = True
    recursion: bool = True

    # None accepts any format.
    formats: frozenset[str] | None = None
    other_formats: Literal["described", "unenforced"] = "described"
    enum_types: frozenset[str] = frozenset(TYPES)
    # Names from `patterns.FEATURES`.
    refused_in_patterns: tuple[str, ...] = ()
    accepted_up_to: Mapping[str, int] = field(default_factory=dict)
    enforced_up_to: Mapping[str, int] = field(default_factory=dict)
    parameter_names: str = ""

    # By the names in `tally.COUNTED`.
    schema_budget: Mapping[str, int] = field(default_factory=dict)
    request_budget: Mapping[str, int] = field(default_factory=dict)

    # For judging a schema as it was written.
    evidence: Evidence = field(default_factory=Evidence)

    def accepts(self, keyword: str) -> bool:
        return keyword not in self.refused and (self.accepted is None or keyword in self.accepted)


class Untranslatable(Exception):
    """Ends a walk. The finding says why."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class Walk:
    def __init__(self, tool_name: str, references: References, rules: Rules) -> None:
        self.tool_name = tool_name
        self.references = references
        self.rules = rules
        # The authored properties that may be null only because they had to be made required.
        self.made_nullable: set[str] = set()
        # The definitions that the sent schema refers to: the authored pointer, then the keyword and name as sent.
        self.definitions: dict[str, tuple[str, str]] = {}
        self.unvisited_definitions: list[str] = []
        self.inlined: set[str] = set()
        self._findings: dict[tuple[str, str], Finding] = {}
        self._inlined_bytes = 0
        self.root = self.copy(references.root, "")

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(self._findings.values())

    def visit(self, node: Node, depth: int = 1) -> None:
        if depth > MAX_NESTING:
            raise self.past_limit(TOO_DEEP)
        if node.boolean is not None:
            return
        rules = self.rules
        for rewrite in rules.before:
            rewrite(node, self)
        for keyword, child in list(node.children()):
            if keyword not in DEFINITIONS or rules.references == "anywhere":
                self.rules = rules.inside.get(keyword, rules)
                self.visit(child, depth + 1)
        self.rules = rules
        for rewrite in rules.after:
            rewrite(node, self)

    def copy(self, schema: Any, pointer: str, via: tuple[str, ...] = ()) -> Node:
        """Copy an authored schema without its invalid keywords, so that rewrites can trust every value's type."""
        if isinstance(schema, bool):
            return Node(pointer, boolean=schema, via=via)
        node = Node(pointer, via=via)
        if not isinstance(schema, dict):
            message = f"{excerpt(schema)} is not a schema, so one that allows anything was sent in its place."
            self.report(codes.KEYWORD_INVALID, "dropped", pointer, message)
            return node
        for keyword, value in schema.items():
            place = join_pointer(pointer, keyword)
            if complaint := keywords.complaint_about(keyword, value):
                self.report(codes.KEYWORD_INVALID, "dropped", place, f"{complaint}. It was dropped.")
            elif keyword == "$ref" and self.references.resolve(value) is None:
                self.report(codes.REFERENCE_UNRESOLVED, "dropped", place, f"{why_unresolved(value)}. It was dropped.")
            else:
                node[keyword] = self._copy_value(keyword, value, place, via)
                node.origins[keyword] = place
        return node

    def copy_target(self, pointer: str, via: tuple[str, ...] = ()) -> Node:
        """Copy the target of a reference. Merges inline too, which no estimate foresees, so the cost is counted."""
        self._inlined_bytes += self.references.size_of(pointer)
        if self._inlined_bytes > MAX_INLINED_SCHEMA_BYTES:
            raise self.past_limit(TOO_LARGE)
        if len(via) > MAX_NESTING:
            raise self.past_limit(TOO_DEEP)
        schema = self.references.schema_at(pointer)
        if isinstance(schema, dict):
            schema = {keyword: value for keyword, value in schema.items() if keyword not in DEFINITIONS}
        return self.copy(schema, pointer, via)

    def _copy_value(self, keyword: str, value: Any, place: str, via: tuple[str, ...]) -> Any:
        if keyword in HOLDS_MAP:
            return {name: self.copy(item, join_pointer(place, name), via) for name, item in value.items()}
        if keyword in HOLDS_LIST and isinstance(value, list):
            return [self.copy(item, f"{place}/{index}", via) for index, item in enumerate(value)]
        return self.copy(value, place, via) if keyword in HOLDS_SCHEMA else value

    def report(self, kind: FindingKind, change: SchemaChange, pointer: str, message: str, **details: Any) -> None:
        # A definition that is inlined many times is reported once.
        if (pointer, message) not in self._findings:
            found = kind.found(message, tool=self.tool_name, pointer=pointer, change=change, **details)
            self._findings[pointer, message] = found

    def rewritten(self, node: Node, keyword: str, message: str) -> None:
        self.report(codes.KEYWORD_REWRITTEN, "rewritten", node.origin_of(keyword), message)

    def added(self, node: Node, message: str, **details: Any) -> None:
        self.report(codes.KEYWORD_ADDED, "rewritten", node.origin, message, **details)

    def unenforced(self, node: Node, keyword: str, message: str) -> None:
        self.report(codes.KEYWORD_UNENFORCED, "unenforced", node.origin_of(keyword), message)

    def give_up(self, node: Node, keyword: str, reason: str, *, note: str = "", describe: bool = True) -> None:
        """Remove a keyword. Where the model could use it, it goes into the description."""
        value, pointer = node.render_keyword(keyword), node.origin_of(keyword)
        node.pop(keyword)
        text = compact(value)
        is_rule = keyword in CONSTRAINTS and (keyword, text) not in _RULES_OUT_NOTHING
        details = {} if is_rule else {"severity": "info", "hint": ""}
        subject = f"`{keyword}`{held_keywords({keyword: value})}"
        has_room = node is not self.root or self.rules.root_has_description
        if describe and has_room and (is_rule or (keyword in _ADVICE and value is not None)):
            node.notes.append(note or f"{keyword}: {text}")
            message = f"{subject} was moved into the description: {reason}."
            self.report(codes.KEYWORD_DESCRIBED, "described", pointer, message, **details)
        else:
            self.report(codes.KEYWORD_DROPPED, "dropped", pointer, f"{subject} was dropped: {reason}.", **details)

    def not_strict(self, pointer: str, reason: str, hint: str) -> Untranslatable:
        message = f"{self.rules.label} {reason}, so this tool is sent without strict mode."
        return self.refusal(codes.STRICT_UNAVAILABLE, message, pointer=pointer, hint=hint)

    def past_limit(self, message: str) -> Untranslatable:
        return self.refusal(codes.SCHEMA_TOO_LARGE, message)

    def refusal(self, kind: FindingKind, message: str, **details: Any) -> Untranslatable:
        return Untranslatable(kind.found(message, tool=self.tool_name, change="refused", **details))


def held_keywords(holder: Any) -> str:
    """Name the rules inside the subschemas of `holder`, which share its fate."""
    inner = (schema for schema, pointer in keywords.all_schemas(holder) if pointer)
    held = dict.fromkeys(f"`{keyword}`" for schema in inner for keyword in schema if keyword in CONSTRAINTS)
    return f" (which contains {', '.join(held)})" if held else ""
