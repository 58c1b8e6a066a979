"""Joins two schemas that must both hold into one."""

from typing import Any

from translators.findings import schema_codes as codes
from translators.json_schema.keywords import CONSTRAINTS, LOWER_BOUNDS, UPPER_BOUNDS, compact, is_number
from translators.json_schema.nodes import Node
from translators.json_schema.walk import Walk, held_keywords


def merge(node: Node, other: Node, walk: Walk) -> None:
    """Move the keywords of `other` into `node`."""
    if other.boolean is False:
        other.keywords["not"] = other.beside({})
    _report_widening(node, other, walk)
    _report_widening(other, node, walk)
    for keyword in list(other.keywords):
        if keyword not in node:
            node.take(other, keyword)
            continue
        theirs = other.render_keyword(keyword)
        if compact(node.render_keyword(keyword)) == compact(theirs):
            if keyword in CONSTRAINTS:
                held = held_keywords({keyword: theirs})
                walk.rewritten(
                    other, keyword, f"`{keyword}`{held} is the same in two merged schemas, and is sent once."
                )
        elif keyword not in CONSTRAINTS:
            message = f"Two merged schemas both had `{keyword}`. This one was dropped, and the other is sent."
            walk.report(codes.KEYWORD_DROPPED, "dropped", other.origin_of(keyword), message, severity="info", hint="")
        elif (combined := _combine(keyword, node, other)) is not None:
            node[keyword] = combined
            walk.rewritten(
                other, keyword, f"Two merged schemas both had `{keyword}`, and the two values were combined."
            )
        else:
            walk.give_up(other, keyword, "two schemas were merged, and the other has a different value for it")
    node.notes += other.notes


def _report_widening(closed: Node, other: Node, walk: Walk) -> None:
    """A rule on "all the other" members stops covering those that the other schema names."""
    for rest, gains_members in (
        ("additionalProperties", other.get("properties", {}).keys() - closed.get("properties", {}).keys()),
        ("items", "prefixItems" in other and "prefixItems" not in closed),
    ):
        if gains_members and isinstance(closed.get(rest), Node) and not closed[rest].is_unconstrained:
            walk.unenforced(
                closed,
                rest,
                "Two schemas were merged, "
                f"so `{rest}` no longer applies to the properties or items that the other lists.",
            )


def _combine(keyword: str, node: Node, other: Node) -> Any:
    ours, theirs = node[keyword], other[keyword]
    if keyword in LOWER_BOUNDS | UPPER_BOUNDS and is_number(ours) and is_number(theirs):
        return max(ours, theirs) if keyword in LOWER_BOUNDS else min(ours, theirs)
    match keyword:
        case "properties":
            return ours | {name: _both(ours[name], held) if name in ours else held for name, held in theirs.items()}
        case "items" if isinstance(ours, Node) and isinstance(theirs, Node):
            return _both(ours, theirs)
        case "required":
            return list(dict.fromkeys(ours + theirs))
        case "allOf":
            return ours + theirs
        case "enum":
            allowed = set(map(compact, theirs))
            return [value for value in ours if compact(value) in allowed] or None
        case "type":
            shared = [name for name in _with_integer(node.types) if name in _with_integer(other.types)]
            shared = [name for name in shared if name != "integer" or "number" not in shared]
            return shared[0] if len(shared) == 1 else shared or None
    return None


def _with_integer(types: list[str]) -> list[str]:
    return list(dict.fromkeys([*types, "integer"] if "number" in types else types))


def _both(first: Node, second: Node) -> Node:
    return first.beside({"allOf": [first, second]})
