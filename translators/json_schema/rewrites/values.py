"""Rewrites of the keywords that constrain one value, and the filter for those that a target lacks."""

import math
from typing import Any

from translators.json_schema import patterns
from translators.json_schema.keywords import DEFINITIONS, excerpt, type_of
from translators.json_schema.nodes import Node
from translators.json_schema.walk import Rules, Walk

_EXCLUSIVE_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


def update_exclusive_bounds(node: Node, walk: Walk) -> None:
    """Draft 4 and OpenAPI 3.0 make `exclusiveMinimum` a flag on `minimum`."""
    for exclusive, inclusive in _EXCLUSIVE_BOUNDS.items():
        if isinstance(node.get(exclusive), bool):
            walk.rewritten(
                node,
                exclusive,
                f"The old true-or-false `{exclusive}` on `{inclusive}` was converted to the newer, numeric form.",
            )
            if node.pop(exclusive) and inclusive in node:
                node.rename(inclusive, exclusive, node[inclusive])


def include_integer_bounds(node: Node, walk: Walk) -> None:
    for exclusive, inclusive in _EXCLUSIVE_BOUNDS.items():
        if exclusive in node and inclusive not in node and node.types == ["integer"] and abs(node[exclusive]) < 2**53:
            bound = math.floor(node[exclusive]) + 1 if inclusive == "minimum" else math.ceil(node[exclusive]) - 1
            walk.rewritten(
                node, exclusive, f"`{exclusive}` became `{inclusive}`: {bound}, which means the same for an integer."
            )
            node.rename(exclusive, inclusive, bound)


def const_to_enum(node: Node, walk: Walk) -> None:
    if "const" in node and "enum" not in node and type_of(node["const"]) in walk.rules.enum_types:
        walk.rewritten(
            node, "const", f"`const` became a one-value `enum`: {walk.rules.label} does not support `const`."
        )
        node.rename("const", "enum", [node["const"]])


def match_anywhere(node: Node, walk: Walk) -> None:
    """JSON Schema searches for a pattern; this is for a target that matches it against the whole string."""
    if "pattern" in node and not patterns.is_anchored(pattern := node["pattern"]):
        start = "" if pattern.startswith("^") and "|" not in pattern else ".*"
        end = "" if pattern.endswith("$") and not pattern.endswith("\\$") and "|" not in pattern else ".*"
        node["pattern"] = f"{start}(?:{pattern}){end}"
        message = f"`pattern` was padded with `.*`: {walk.rules.label} matches it against the whole string."
        walk.rewritten(node, "pattern", message)


def filter_keywords(node: Node, walk: Walk) -> None:
    rules = walk.rules
    for keyword in list(node.keywords):
        if keyword in DEFINITIONS:
            continue
        if not rules.accepts(keyword):
            # Models add no keys unasked, so "no other keys" on every object would only cost tokens.
            is_noise = keyword == "additionalProperties" and not node[keyword].keywords
            walk.give_up(node, keyword, f"{rules.label} does not accept it", describe=not is_noise)
        elif objection := objection_to(keyword, node[keyword], rules):
            walk.give_up(node, keyword, f"{rules.label} {objection}")
        elif doubt := _doubt_about(keyword, node, walk):
            walk.unenforced(node, keyword, f"`{keyword}` is sent, but {rules.label} does not enforce {doubt}.")


def objection_to(keyword: str, value: Any, rules: Rules) -> str | None:
    """Why the target does not take this value of a keyword that it knows."""
    if keyword in rules.accepted_up_to and value > rules.accepted_up_to[keyword]:
        return f"does not accept a value above {rules.accepted_up_to[keyword]}"
    if keyword in ("enum", "const"):
        types = map(type_of, value if keyword == "enum" else [value])
        return next((f"does not accept {name} values in it" for name in types if name not in rules.enum_types), None)
    if keyword == "pattern" and (feature := patterns.first_feature(value, rules.refused_in_patterns)):
        return f"does not accept {feature} in it"
    if keyword == "format" and rules.other_formats == "described" and _is_other_format(value, rules):
        return f"does not know the format {excerpt(value)}"
    return None


def _doubt_about(keyword: str, node: Node, walk: Walk) -> str | None:
    rules, value = walk.rules, node[keyword]
    if keyword in rules.enforced_up_to and value > rules.enforced_up_to[keyword]:
        return f"a value above {rules.enforced_up_to[keyword]}"
    if keyword == "format" and _is_other_format(value, rules):
        return excerpt(value)
    return "it" if keyword in rules.unenforced and value is not False else None


def _is_other_format(name: str, rules: Rules) -> bool:
    return rules.formats is not None and name not in rules.formats
