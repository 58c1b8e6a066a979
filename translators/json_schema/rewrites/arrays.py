"""Rewrites of arrays and tuples."""

from translators.json_schema.keywords import compact
from translators.json_schema.nodes import Node
from translators.json_schema.walk import Walk


def update_tuple(node: Node, walk: Walk) -> None:
    """Before draft 2020-12, a tuple was a list in `items`, and `additionalItems` held the rest."""
    if not isinstance(node.get("items"), list):
        return
    if "prefixItems" in node:
        walk.give_up(node, "items", "a list in `items` has no meaning when there is also `prefixItems`")
        return
    walk.rewritten(node, "items", "The list in `items` became `prefixItems`, its name since JSON Schema draft 2020-12.")
    node.rename("items", "prefixItems", node["items"])
    if "additionalItems" in node:
        walk.rewritten(
            node, "additionalItems", "`additionalItems` became `items`, its name since JSON Schema draft 2020-12."
        )
        node.rename("additionalItems", "items", node["additionalItems"])
    if "$schema" in walk.root:
        walk.give_up(walk.root, "$schema", "it names a JSON Schema draft that has no `prefixItems`")


def flatten_tuple(node: Node, walk: Walk) -> None:
    """Allow any of a tuple's members at any position."""
    if "prefixItems" not in node:
        return
    members: list[Node] = [*node["prefixItems"], *([node["items"]] if "items" in node else [])]
    walk.give_up(
        node,
        "prefixItems",
        f"{walk.rules.label} does not support tuples, so `items` now allows any of the tuple's types at any position",
    )
    if members[-1].boolean is False and "items" in node:
        walk.give_up(node, "items", "with `prefixItems` gone, it would forbid every element", note="no more items")
    distinct = list({compact(member.render()): member for member in members if member.boolean is not False}.values())
    if distinct:
        node["items"] = distinct[0] if len(distinct) == 1 else node.beside({"anyOf": distinct})


def add_any_items(node: Node, walk: Walk) -> None:
    if "array" in node.types and "items" not in node:
        node["items"] = node.beside({})
        walk.added(node, f"`items` was added, allowing anything: {walk.rules.label} refuses an array without it.")


def add_string_items(node: Node, walk: Walk) -> None:
    if "array" in node.types and ("items" not in node or node["items"].is_unconstrained):
        node["items"] = node.beside({"type": "string"})
        message = f"`items` was set to strings, as a guess: {walk.rules.label} needs to know what an array holds."
        walk.added(node, message, severity="warning", hint="Give the array an `items` schema with its element type.")
