"""The shape of a rule set: what one target accepts in a schema. The rule sets themselves are in `rule_sets`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from translators.schema.keywords import DEFINITIONS, TYPES
from translators.schema.nodes import Node

if TYPE_CHECKING:
    from translators.schema.walk import Walk

Rewrite = Callable[[Node, "Walk"], None]


@dataclass(frozen=True, kw_only=True)
class Rules:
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

    def accepts(self, keyword: str) -> bool:
        return keyword not in self.refused and (self.accepted is None or keyword in self.accepted)
