"""Rewrites of objects: which properties are required, and whether others are allowed."""

from translators.findings import schema_codes as codes
from translators.json_schema.keywords import excerpt
from translators.json_schema.nodes import Node
from translators.json_schema.rewrites.types import admits_null, allow_null
from translators.json_schema.walk import Walk

_MAP_HINT = "List the object's properties, or make it an array of objects that each have a key and a value."


def close_object(node: Node, walk: Walk) -> None:
    if "object" not in node.types:
        return
    others: Node | None = node.get("additionalProperties")
    is_closed = others is not None and others.boolean is False
    is_free_form = not node.get("properties") and (
        others is not None or (node is not walk.root and "properties" not in node)
    )
    if "patternProperties" in node or (not is_closed and (is_free_form or (others and others.keywords))):
        pointer = node.origin_of("patternProperties" if "patternProperties" in node else "additionalProperties")
        raise walk.not_strict(pointer, "cannot express an object with free-form keys", _MAP_HINT)
    reason = f"{walk.rules.label} requires every object to forbid extra keys"
    if others is None:
        walk.added(node, f"`additionalProperties: false` was added: {reason}.")
    elif not is_closed:
        message = f"`additionalProperties` was set to false, so the model cannot add keys: {reason}."
        walk.report(codes.KEYWORD_DROPPED, "dropped", others.origin, message, hint="")
    if not is_closed:
        node["additionalProperties"] = Node(node.origin_of("additionalProperties"), boolean=False)
    add_properties(node, walk)


def add_properties(node: Node, walk: Walk) -> None:
    if "properties" not in node:
        node["properties"] = {}
        walk.added(node, f"An empty `properties` was added: {walk.rules.label} refuses this object without it.")


def open_free_form_object(node: Node, walk: Walk) -> None:
    is_free_form = "object" in node.types and not node.get("properties") and node is not walk.root
    if is_free_form and not any(keyword in node for keyword in ("additionalProperties", "anyOf", "oneOf", "$ref")):
        node["additionalProperties"] = Node(node.origin, boolean=True)
        walk.added(
            node,
            "`additionalProperties: true` was added: "
            f"{walk.rules.label} would otherwise allow only an empty object here.",
        )


def warn_of_empty_object(node: Node, walk: Walk) -> None:
    if "object" in node.types and not node.get("properties") and node is not walk.root:
        message = (
            f"This object has no `properties`, and {walk.rules.label} has been known to refuse such objects. "
            "Even if the request is accepted, the model might never put anything in the object."
        )
        walk.report(codes.KEYWORD_UNENFORCED, "unenforced", node.origin, message, hint=_MAP_HINT)


def drop_unknown_required(node: Node, walk: Walk) -> None:
    properties = node.get("properties", {})
    required = node.get("required", [])
    if unknown := [name for name in required if name not in properties]:
        if walk.rules.fallback:
            reason = f"cannot require {excerpt(unknown)} without a definition in `properties`"
            raise walk.not_strict(node.origin_of("required"), reason, "Add the property, or take it out of `required`.")
        node["required"] = unknown
        walk.give_up(
            node,
            "required",
            f"{walk.rules.label} cannot require {excerpt(unknown)} without a definition in `properties`",
        )
        if known := [name for name in required if name in properties]:
            node["required"] = known


def require_every_property(node: Node, walk: Walk) -> None:
    if "properties" not in node:
        return
    required = dict.fromkeys(node.get("required", ()))
    for name, child in node["properties"].items():
        if name in required:
            continue
        required[name] = None
        change = "was added to `required`"
        if not admits_null(child):
            allow_null(child)
            walk.made_nullable.add(child.origin)
            change += " and made nullable"
        message = (
            f"The optional property {excerpt(name)} {change}: {walk.rules.label} needs every property to be required."
        )
        walk.report(codes.KEYWORD_REWRITTEN, "rewritten", child.origin, message)
    if required:
        node["required"] = list(required)


def require_one_property(node: Node, walk: Walk) -> None:
    if "object" in node.types and not node.get("required"):
        reason = "needs at least one `required` property in every object"
        raise walk.not_strict(node.origin, reason, "Make one of this object's properties required.")
