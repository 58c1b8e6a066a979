"""What a target is known to refuse in a schema. Translation changes more than this, to be safe or to lose less."""

from dataclasses import dataclass
from typing import Literal

# `refusals.py` has the check for each.
Fault = Literal[
    "untyped-root", "empty-root", "root-without-properties", "mixed-root-union", "invalid", "old-draft",
    "array-without-items", "open-object", "optional-property", "unknown-required", "nothing-required", "untyped-value",
    "boolean-schema", "type-list", "union-beside-type", "complex-all-of", "reference-siblings", "deep-reference",
    "recursion", "endless-recursion",
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Evidence:
    # From recordings, the vendor's documents, or its own error text in public reports.
    faults: tuple[Fault, ...] = ()
    keywords: frozenset[str] = frozenset()
    root_keywords: frozenset[str] = frozenset()
    # Keywords that translation removes, but that are accepted.
    tolerated: frozenset[str] = frozenset()
    # What becomes of any other keyword outside the accepted set. `doubted` where sources only say "unsupported".
    other_keywords: Literal["ignored", "doubted", "refused"] = "ignored"
    # Keywords for which a value outside the subset is only doubted.
    doubted_values: frozenset[str] = frozenset()
    # The schema is a protobuf message, so it takes `OBJECT`, snake_case, nulls, and counts as strings.
    is_protobuf: bool = False
    # No more than third parties' notes stand behind all this.
    is_hearsay: bool = False
