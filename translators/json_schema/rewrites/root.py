"""Rewrites of the root, which every target needs to be a plain object."""

import re

from translators.findings import schema_codes as codes
from translators.json_schema.keywords import DEFINITIONS, UNIONS, excerpt
from translators.json_schema.nodes import Node
from translators.json_schema.rewrites.references import inline_reference
from translators.json_schema.rewrites.unions import fold_union, merge_all_of
from translators.json_schema.walk import Walk


def make_plain_object(root: Node, walk: Walk) -> None:
    rules = walk.rules
    if not walk.references.root:
        root.keywords = {"type": "object", "properties": {}}
        if not rules.omits_empty_parameters:
            walk.added(root, "The tool has no parameters, so an object with no `properties` is sent.")
        return
    inline_reference(root, walk, "the top level must be an object, not a reference")
    if "allOf" in rules.refused_at_root:
        merge_all_of(root, walk)
    _require_object_type(root, walk)
    reason = f"{rules.label} does not accept it at the top level"
    for keyword in [keyword for keyword in root.keywords if keyword in rules.refused_at_root]:
        if keyword in UNIONS:
            fold_union(root, keyword, walk, reason)
        else:
            walk.give_up(root, keyword, reason)


def omit_empty_parameters(root: Node, walk: Walk) -> None:
    """Empty the root when it has no property to send; `translate` then leaves the parameters out."""
    if any(child.boolean is not False for child in root.get("properties", {}).values()):
        return
    reason = f"{walk.rules.label} does not accept an object without `properties`, so the parameters are left out"
    if walk.references.root:
        walk.report(codes.KEYWORD_REWRITTEN, "rewritten", "", f"{reason}.")
    if root.notes:
        walk.report(codes.KEYWORD_DROPPED, "dropped", "", f"The rules in the description were dropped: {reason}.")
    for keyword, value in list(root.keywords.items()):
        is_implied = keyword == "type" or value in ({}, []) or (isinstance(value, Node) and value.boolean is False)
        if is_implied:
            root.pop(keyword)
        elif keyword not in DEFINITIONS:
            walk.give_up(root, keyword, reason, describe=False)
    root.notes.clear()


def check_parameter_names(root: Node, walk: Walk) -> None:
    pattern = walk.rules.parameter_names
    for name, child in root.get("properties", {}).items():
        if not re.fullmatch(pattern, name):
            message = f"{walk.rules.label} may refuse the parameter name {excerpt(name)}: it must match {pattern}."
            walk.report(codes.SCHEMA_REFUSED, "refused", child.origin, message, severity="warning", hint="Rename it.")


def check_recursion_ends(root: Node, walk: Walk) -> None:
    if "" in walk.references.endless:
        message = f"{walk.rules.label} accepts a recursive `$ref` only through a property that is not required."
        walk.report(codes.SCHEMA_REFUSED, "refused", "", message, hint="Make the recursive property optional.")


def _require_object_type(root: Node, walk: Walk) -> None:
    if root.types and "object" not in root.types:
        message = (
            f"The schema's top-level `type` is {excerpt(root['type'])}, but a tool's arguments are always an object."
        )
        hint = "Make this schema a property of an object."
        raise walk.refusal(codes.SCHEMA_REFUSED, message, pointer=root.origin_of("type"), hint=hint)
    if "type" not in root:
        root.keywords = {"type": "object"} | root.keywords
        walk.added(root, '`type: "object"` was added: the top level must be an object.')
    elif root["type"] != "object":
        root["type"] = "object"
        walk.rewritten(root, "type", "`type` was narrowed to object: the top level must be an object.")
    if root.get("nullable"):
        walk.give_up(root, "nullable", "the top level must be an object")
