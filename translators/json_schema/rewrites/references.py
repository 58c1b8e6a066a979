"""Keeps, moves or inlines each `$ref`, so that none is left pointing at a place that a rewrite changed."""

import re
from urllib.parse import quote, unquote

from translators.findings import schema_codes as codes
from translators.json_schema.keywords import DEFINITIONS, excerpt, listed_types
from translators.json_schema.nodes import Node
from translators.json_schema.rewrites.merging import merge
from translators.json_schema.walk import Walk, held_keywords
from translators.pointers import is_within, join_pointer, split_pointer


def place_reference(node: Node, walk: Walk) -> None:
    rules = walk.rules
    if rules.references != "anywhere" and node is not walk.root:
        for keyword in DEFINITIONS:
            _settle_definitions(node, keyword, set(), walk)
    if "$ref" not in node:
        return
    target = _target_of(node, walk)
    is_recursive = target in walk.references.recursive
    if rules.references == "inlined" or (is_recursive and not rules.recursion):
        inline_reference(node, walk, f"{rules.label} does not support {'recursion' if is_recursive else 'references'}")
    elif rules.reference_siblings or all(keyword.startswith("$") for keyword in node.keywords):
        _keep_reference(node, target, walk)
    elif is_recursive and "anyOf" not in node:
        walk.rewritten(
            node, "$ref", f"`$ref` was wrapped in `anyOf`: {rules.label} does not allow other keywords next to `$ref`."
        )
        branch = Node(node.origin, {"$ref": node["$ref"]}, {"$ref": node.origin_of("$ref")}, via=node.via)
        node.rename("$ref", "anyOf", [branch])
    else:
        inline_reference(node, walk, f"{rules.label} does not allow other keywords next to `$ref`")


def inline_reference(node: Node, walk: Walk, reason: str) -> None:
    if "$ref" not in node:
        return
    target = _target_of(node, walk)
    via = (*node.via, node.origin_of("$ref"))
    if any(is_within(site, target) for site in via):
        _cut_recursion(node, target, walk)
        return
    walk.rewritten(node, "$ref", f"`$ref` to {excerpt(node.pop('$ref'))} was inlined: {reason}.")
    walk.inlined.add(target)
    copy = walk.copy_target(target, via)
    inline_reference(copy, walk, reason)
    merge(node, copy, walk)


def send_definitions(root: Node, walk: Walk) -> None:
    """Translate the definitions that are still referred to, and remove the rest. Runs after the root's walk."""
    sent: dict[str, Node] = {}
    while walk.unvisited_definitions:
        target = walk.unvisited_definitions.pop()
        sent[target] = walk.copy_target(target)
        walk.visit(sent[target])
    if walk.rules.references != "anywhere":
        for keyword in DEFINITIONS:
            _settle_definitions(
                root, keyword, {name for held, name in walk.definitions.values() if held == keyword}, walk
            )
    for target, (keyword, name) in walk.definitions.items():
        root.keywords.setdefault(keyword, {})[name] = sent[target]


def _settle_definitions(node: Node, keyword: str, kept: set[str], walk: Walk) -> None:
    if keyword not in node:
        return
    for name, definition in list(node[keyword].items()):
        if name in kept:
            continue
        del node[keyword][name]
        is_used = definition.origin in walk.inlined or definition.origin in walk.definitions
        if is_used:
            message = (
                f"The definition {excerpt(name)} was removed from `{keyword}`, and is sent in the places that use it."
            )
        else:
            held = held_keywords({"not": definition.render()})
            message = (
                f"The definition {excerpt(name)}{held} was removed from `{keyword}`: "
                "nothing in the translated schema refers to it there."
            )
        walk.report(codes.KEYWORD_REWRITTEN, "rewritten", definition.origin, message)
    if not node[keyword]:
        if not walk.references.schema_at(node.origin_of(keyword)):
            walk.rewritten(node, keyword, f"`{keyword}` is empty, and was removed.")
        node.pop(keyword)


def _target_of(node: Node, walk: Walk) -> str:
    return walk.references.resolve(node["$ref"]) or ""


def _keep_reference(node: Node, target: str, walk: Walk) -> None:
    if walk.rules.references == "anywhere" and _is_in_place(target, walk):
        return
    if target and target not in walk.definitions:
        walk.definitions[target] = _name_definition(target, walk)
        walk.unvisited_definitions.append(target)
    pointer = join_pointer("", *walk.definitions[target]) if target else ""
    if unquote(node["$ref"]) != "#" + pointer:
        message = f"`$ref` to {excerpt(node['$ref'])} now points at #{pointer}, where {walk.rules.label} can follow it."
        walk.rewritten(node, "$ref", message)
        node["$ref"] = "#" + quote(pointer, safe="/$", errors="replace")


def _is_in_place(target: str, walk: Walk) -> bool:
    """False for a target inside a root keyword that was removed, or inside a tuple in its old spelling."""
    steps = split_pointer(target)
    return not steps or (steps[0] in walk.root and not re.search(r"/items/\d|/additionalItems", target))


def _name_definition(target: str, walk: Walk) -> tuple[str, str]:
    steps = split_pointer(target)
    if len(steps) == 2 and steps[0] in walk.rules.definition_keywords:
        return steps[0], steps[1]
    stem = name = re.sub(r"\W", "_", steps[-1], flags=re.ASCII) or "definition"
    taken = {*walk.root.get("$defs", ()), *(name for _, name in walk.definitions.values())}
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    return "$defs", name


def _cut_recursion(node: Node, target: str, walk: Walk) -> None:
    site = node.origin_of("$ref")
    if walk.rules.fallback:
        raise walk.not_strict(site, "does not support a recursive `$ref`", codes.RECURSION_CUT.hint)
    reference = node.pop("$ref")
    schema = walk.references.schema_at(target)
    types = listed_types(schema.get("type", None if target else "object"))
    if types:
        node.keywords.setdefault("type", types[0] if len(types) == 1 else types)
    if types == ["object"] and walk.rules.accepts("additionalProperties") and "properties" not in node:
        node.keywords.setdefault("additionalProperties", Node(node.origin, boolean=True))
    name = split_pointer(target)[-1] if target else "arguments"
    node.notes.append(f"has the same shape as the enclosing {name}")
    message = (
        f"`$ref` to {excerpt(reference)} is recursive and cannot be inlined, "
        "so the description says in words that the structure repeats."
    )
    walk.report(codes.RECURSION_CUT, "described", site, message)
