"""Rewrites of `allOf`, `anyOf` and `oneOf`."""

from collections import Counter
from typing import Any

from translators.findings import schema_codes as codes
from translators.json_schema.keywords import CONSTRAINTS, UNIONS, compact, listed_types
from translators.json_schema.nodes import Node
from translators.json_schema.references import required_names
from translators.json_schema.rewrites.merging import merge
from translators.json_schema.rewrites.references import inline_reference
from translators.json_schema.walk import Walk


def merge_all_of(node: Node, walk: Walk) -> None:
    while "allOf" in node:
        message = f"`allOf` was merged into one schema, which is the form that {walk.rules.label} accepts here."
        walk.rewritten(node, "allOf", message)
        inline_reference(node, walk, "it is merged with an `allOf`")
        for member in node.pop("allOf"):
            inline_reference(member, walk, "it is part of an `allOf` that was merged into one schema")
            merge(node, member, walk)


def one_of_to_any_of(node: Node, walk: Walk) -> None:
    if "oneOf" not in node or "anyOf" in node:
        return
    if _are_exclusive(node["oneOf"], walk):
        walk.rewritten(node, "oneOf", "`oneOf` became `anyOf`. Its branches exclude each other, so nothing is lost.")
    else:
        message = f"`oneOf` became `anyOf` for {walk.rules.label}, so a value may now match several branches."
        walk.unenforced(node, "oneOf", message)
    node.rename("oneOf", "anyOf", node["oneOf"])


def note_one_of_as_any_of(node: Node, walk: Walk) -> None:
    if "oneOf" in node and not _are_exclusive(node["oneOf"], walk):
        message = f"`oneOf` is sent, but {walk.rules.label} reads it as `anyOf`: a value may match several branches."
        walk.unenforced(node, "oneOf", message)


def isolate_union(node: Node, walk: Walk) -> None:
    """Leave no `type`, `properties` or `items` beside a union."""
    for keyword in UNIONS:
        if keyword not in node:
            continue
        reason = f"{walk.rules.label} does not allow `anyOf` or `oneOf` next to other rules"
        if "properties" in node or "items" in node or not any(map(_has_shape, node[keyword])):
            if node.types or "properties" in node or "items" in node:
                fold_union(node, keyword, walk, reason)
        elif "type" in node:
            walk.rewritten(node, "type", f"`type` was moved into the branches of `{keyword}`: {reason}.")
            for branch in node[keyword]:
                if "type" not in branch and "$ref" not in branch and branch.boolean is None:
                    branch["type"], branch.origins["type"] = node["type"], node.origin_of("type")
            node.pop("type")


def fold_union(node: Node, keyword: str, walk: Walk, reason: str) -> None:
    """Offer the properties of all branches on `node` itself, and state the union in words."""
    branches: list[Node] = node[keyword]
    for branch in branches:
        inline_reference(branch, walk, f"the branches of its `{keyword}` were merged into one schema")
        merge_all_of(branch, walk)
    how_many = "exactly one" if keyword == "oneOf" else "at least one"
    outlines = " or ".join(compact(_outline(branch.render())) for branch in branches)
    walk.give_up(node, keyword, reason, note=f"must match {how_many} of {outlines}")
    offers: dict[str, dict[str, Node]] = {}
    for branch in branches:
        for name, offer in _offered_properties(branch):
            offers.setdefault(name, {}).setdefault(compact(offer.render()), offer)
    for name, by_text in offers.items():
        first, *others = by_text.values()
        offer = first.beside({"anyOf": [first, *others]}) if others else first
        node.keywords.setdefault("properties", {}).setdefault(name, offer)
    votes = Counter(name for branch in branches for name in dict.fromkeys(branch.get("required", ())))
    if shared := [name for name, count in votes.items() if count == len(branches)]:
        node["required"] = list(dict.fromkeys([*node.get("required", ()), *shared]))


def drop_false_schemas(node: Node, walk: Walk) -> None:
    """Spell `true` as `{}`, and remove the properties and branches that `false` forbids."""
    reason = f"{walk.rules.label} does not accept `true` or `false` as a schema here"
    for keyword, child in list(node.children()):
        # Zod writes an optional value as a union with `{"not": {}}`, which is `false` spelled out.
        if keyword in UNIONS and len(node[keyword]) > 1 and _is_not_anything(child):
            _remove_child(node, keyword, child)
            message = (
                f"A branch of `{keyword}` was left out: "
                "it is `not` with a schema that allows anything, so no value can match it."
            )
            walk.report(codes.KEYWORD_REWRITTEN, "rewritten", child.origin, message)
        if child.boolean is None or keyword not in ("properties", "items", "prefixItems", *UNIONS):
            continue
        if child.boolean:
            child.boolean = None
            walk.report(codes.KEYWORD_REWRITTEN, "rewritten", child.origin, f"`true` became `{{}}`: {reason}.")
        elif keyword == "properties" or (keyword in UNIONS and len(node[keyword]) > 1):
            _remove_child(node, keyword, child)
            message = f"The schema `false` was dropped from `{keyword}`: {reason}."
            walk.report(codes.KEYWORD_DROPPED, "dropped", child.origin, message)
        elif keyword in node and not (keyword == "items" and "prefixItems" in node):
            walk.give_up(node, keyword, reason)


def _is_not_anything(node: Node) -> bool:
    return list(node.keywords) == ["not"] and node["not"].is_unconstrained


def _remove_child(node: Node, keyword: str, child: Node) -> None:
    if keyword == "properties":
        node[keyword] = {name: other for name, other in node[keyword].items() if other is not child}
    else:
        node[keyword].remove(child)


def _has_shape(branch: Node) -> bool:
    return any(keyword in branch for keyword in ("type", "properties", "items", "enum", "const", "$ref"))


def _offered_properties(branch: Node) -> list[tuple[str, Node]]:
    nested = (inner for keyword in UNIONS for inner in branch.get(keyword, ()))
    return [*branch.get("properties", {}).items(), *(pair for inner in nested for pair in _offered_properties(inner))]


def _outline(schema: Any) -> Any:
    """A branch without its prose, which the flattened properties carry already."""
    if not isinstance(schema, dict):
        return schema
    outline = {keyword: value for keyword, value in schema.items() if keyword in CONSTRAINTS}
    if "properties" in outline:
        outline["properties"] = {name: _outline(value) for name, value in outline["properties"].items()}
    return outline


def _are_exclusive(branches: list[Node], walk: Walk) -> bool:
    """True when types, constants or a discriminating property keep the branches apart. False means unproven."""
    schemas = [_followed(branch.render(), walk) for branch in branches]
    types = [{name.replace("integer", "number") for name in listed_types(schema.get("type"))} for schema in schemas]
    if _are_disjoint(types) or _are_disjoint([_constants(schema) for schema in schemas]):
        return True
    objects = [schema for schema, names in zip(schemas, types, strict=True) if names == {"object"}]
    if not objects or not _are_disjoint([{"object"}, *(names for names in types if names != {"object"})]):
        return False
    tags = set.intersection(*(set(required_names(schema)) for schema in objects))
    return any(_are_disjoint([_constants(_property(schema, tag, walk)) for schema in objects]) for tag in tags)


def _followed(schema: Any, walk: Walk) -> dict[str, Any]:
    if isinstance(schema, dict) and (target := walk.references.resolve(schema.get("$ref"))) is not None:
        schema = walk.references.schema_at(target)
    return schema if isinstance(schema, dict) else {}


def _property(schema: dict[str, Any], name: str, walk: Walk) -> dict[str, Any]:
    properties = schema.get("properties")
    return _followed(properties.get(name), walk) if isinstance(properties, dict) else {}


def _constants(schema: dict[str, Any]) -> set[str]:
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    return set(map(compact, values)) if isinstance(values, list) else set()


def _are_disjoint(sets: list[set[str]]) -> bool:
    return all(sets) and sum(map(len, sets)) == len(set().union(*sets))
