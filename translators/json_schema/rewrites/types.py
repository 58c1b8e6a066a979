"""Rewrites of `type` and of the ways to allow null."""

from translators.json_schema.keywords import CONSTRAINTS, KEYWORDS_OF_TYPE, UNIONS, type_of
from translators.json_schema.nodes import Node
from translators.json_schema.rewrites.merging import merge
from translators.json_schema.rewrites.references import inline_reference
from translators.json_schema.rewrites.unions import merge_all_of, one_of_to_any_of
from translators.json_schema.walk import Walk


def infer_type(node: Node, walk: Walk) -> None:
    if any(keyword in node for keyword in ("type", "$ref", *UNIONS)):
        return
    if "enum" in node or "const" in node:
        types = list(dict.fromkeys(map(type_of, node["enum"] if "enum" in node else [node["const"]])))
        types = [name for name in types if name != "integer" or "number" not in types]
    else:
        types = [name for name, keywords in KEYWORDS_OF_TYPE.items() if not keywords.isdisjoint(node.keywords)]
    if types:
        node["type"] = types[0] if len(types) == 1 else types
        walk.added(
            node,
            f"`type` was set to {' or '.join(types)}, inferred from the other keywords: "
            f"{walk.rules.label} needs a type.",
        )


def require_type(node: Node, walk: Walk) -> None:
    if not any(keyword in node for keyword in ("type", "$ref", "anyOf")):
        raise walk.not_strict(node.origin, "needs a `type` on every value", "Give this value a type.")
    if "array" in node.types and "items" not in node:
        raise walk.not_strict(node.origin, "needs `items` on every array", "Say what the array holds.")


def nullable_to_type(node: Node, walk: Walk) -> None:
    """Turn OpenAPI's `nullable` into JSON Schema."""
    if "nullable" in node:
        walk.rewritten(
            node,
            "nullable",
            f"`nullable` is now expressed through `type`, which is the form that {walk.rules.label} accepts.",
        )
        if node.pop("nullable"):
            allow_null(node)


def null_to_nullable(node: Node, walk: Walk) -> None:
    """Spell null as OpenAPI's `nullable`."""
    reason = f"which is the form that {walk.rules.label} accepts"
    while others := _branches_beside_null(node):
        walk.rewritten(node, "anyOf", f"The null branch of `anyOf` became `nullable`, {reason}.")
        node["anyOf"], node["nullable"] = others, True
        if len(others) == 1:
            node.pop("anyOf")
            inline_reference(others[0], walk, f"{walk.rules.label} does not support references")
            merge(node, others[0], walk)
            merge_all_of(node, walk)
            one_of_to_any_of(node, walk)
    if None in node.get("enum", ()) and any(value is not None for value in node["enum"]):
        walk.rewritten(node, "enum", f"The null in `enum` became `nullable`, {reason}.")
        node["enum"] = [value for value in node["enum"] if value is not None]
        if not node.types or "null" in node.types:
            node["nullable"] = True


def split_type_list(node: Node, walk: Walk) -> None:
    if not isinstance(node.get("type"), list):
        return
    reason = f"{walk.rules.label} accepts only a single type"
    types = [name for name in dict.fromkeys(node.types) if name != "null"] or ["null"]
    if "null" in node.types and types != ["null"]:
        node["nullable"] = True
    if len(types) == 1:
        walk.rewritten(node, "type", f"`type` became {types[0]}{' with `nullable`' * ('nullable' in node)}: {reason}.")
        node["type"] = types[0]
    elif "anyOf" in node:
        walk.give_up(node, "type", reason)
    else:
        walk.rewritten(node, "type", f"`type` became an `anyOf` with one branch for each type: {reason}.")
        node.rename("type", "anyOf", [_branch_for(name, node) for name in types])


def admits_null(node: Node) -> bool:
    """Whether the node plainly allows null. References are not followed."""
    if node.types and "null" not in node.types:
        return False
    if None not in node.get("enum", [None]) or node.get("const") is not None or "$ref" in node:
        return False
    return "anyOf" not in node or any(map(admits_null, node["anyOf"]))


def allow_null(node: Node) -> None:
    if admits_null(node):
        return
    null = node.beside({"type": "null"})
    if "$ref" in node or "const" in node or ("anyOf" in node and (node.types or "enum" in node)):
        inner = node.beside({})
        for keyword in [keyword for keyword in node.keywords if keyword in CONSTRAINTS]:
            inner.take(node, keyword)
        node["anyOf"] = [inner, null]
    elif "anyOf" in node:
        node["anyOf"] = [*node["anyOf"], null]
    else:
        if node.types and "null" not in node.types:
            node["type"] = [*node.types, "null"]
        if None not in node.get("enum", [None]):
            node["enum"] = [*node["enum"], None]


def _branches_beside_null(node: Node) -> list[Node]:
    branches = node.get("anyOf", [])
    others = [branch for branch in branches if branch.keywords != {"type": "null"}]
    return others if len(others) < len(branches) else []


def _branch_for(name: str, node: Node) -> Node:
    branch = Node(node.origin, {"type": name}, {"type": node.origin_of("type")}, via=node.via)
    # With both integer and number in the list, the bounds stay outside, where they bind both.
    if not {"integer", "number"} <= set(node.types) or name not in ("integer", "number"):
        own = KEYWORDS_OF_TYPE.get(name.replace("integer", "number"), frozenset())
        for keyword in [keyword for keyword in node.keywords if keyword in own]:
            branch.take(node, keyword)
    return branch
