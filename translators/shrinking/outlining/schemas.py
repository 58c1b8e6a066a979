"""Outlines a JSON Schema so that whatever is kept of it is as valid, and as strict, as it was."""

from typing import Any

from translators.json_schema.keywords import COMBINATORS, HOLDS_LIST, HOLDS_MAP, HOLDS_SCHEMA
from translators.json_schema.references import References
from translators.pointers import join_pointer
from translators.shrinking.outline import Member, Node, Unit
from translators.shrinking.outlining.values import ValueOutliner
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

_STAND_IN_PROPERTY = "x"
_LISTS_OF_PROPERTIES = ("required", "propertyOrdering")
# A schema with one of these needs no `type`.
_GIVE_A_TYPE = (*COMBINATORS, "$ref", "enum", "const")
_PROSE = ("description", "title")


def outline_schema(values: ValueOutliner, schema: JsonObject, pointer: str, owner: Unit, *, is_strict: bool) -> Node:
    outliner = _SchemaOutliner(values, is_strict)
    node = Node(schema, members=outliner.keywords(schema, pointer, owner, "object"))
    references = References(schema)
    for unit, reference in outliner.references:
        if (target := references.resolve(reference)) and (needed := values.outline.unit_around(pointer + target)):
            unit.need(needed)
    return node


class _SchemaOutliner:
    def __init__(self, values: ValueOutliner, is_strict: bool) -> None:
        self._values = values
        self._add = values.outline.add
        self._is_strict = is_strict
        self.references: list[tuple[Unit, Any]] = []

    def keywords(self, schema: JsonObject, pointer: str, owner: Unit, plain_type: str) -> list[Member]:
        """Until its `type` is kept, a schema has `plain_type` and nothing else. That tells a name from a type."""
        nodes: dict[str, Node] = {}
        fillers: list[Member] = []
        lacks_items = as_string(schema.get("type")).lower() == "array" and "items" not in schema
        if "type" in schema and (as_string(schema["type"]).lower() == plain_type or lacks_items):
            nodes["type"] = Node(schema["type"])
        elif "type" in schema:
            owner = self._add("keyword", f"{pointer}/type", owner, "type")
            nodes["type"] = Node(schema["type"], owner, stand_in=plain_type)
        if isinstance(schema.get("properties"), dict):
            fillers += self._properties(schema, pointer, owner, nodes)
        for keyword, value in schema.items():
            if keyword not in nodes:
                nodes[keyword] = self._keyword(keyword, value, join_pointer(pointer, keyword), owner, plain_type)
        if "type" not in schema and (
            typed := [u for name in _GIVE_A_TYPE if name in nodes and (u := nodes[name].unit)]
        ):
            fillers.append(("type", Node(plain_type, unless=typed)))
        return [*((keyword, nodes[keyword]) for keyword in schema), *fillers]

    def _properties(self, schema: JsonObject, pointer: str, owner: Unit, nodes: dict[str, Node]) -> list[Member]:
        """Put the nodes of `properties` and of the lists that name them in `nodes`, and return the fillers."""
        properties = schema["properties"]
        units: dict[str, Unit] = {}
        members: list[Member] = []
        for name, held in properties.items():
            units[name] = self._add("property", join_pointer(pointer, "properties", name), owner)
            members.append((name, self._subschema(held, units[name])))
        every = list(units.values())
        if every:
            # Some providers refuse an object with no properties.
            members.append((_STAND_IN_PROPERTY, Node({"type": "string"}, unless=every)))
        nodes["properties"] = Node(properties, members=members, with_any=[owner])
        for keyword in _LISTS_OF_PROPERTIES:
            if names := as_list(schema.get(keyword)):
                named = [
                    units.get(as_string(name)) or self._add("value", f"{pointer}/{keyword}/{at}", owner, keyword)
                    for at, name in enumerate(names)
                ]
                entries: list[Member] = [(at, Node(name, named[at])) for at, name in enumerate(names)]
                nodes[keyword] = Node(names, members=entries, with_any=named)
        if not (every and self._is_strict and ("required" in nodes or "required" not in schema)):
            return []
        listed = nodes["required"].with_any if "required" in nodes else ()
        return [("required", Node([_STAND_IN_PROPERTY], with_any=[owner], unless=[*every, *listed]))]

    def _keyword(self, keyword: str, value: Any, pointer: str, owner: Unit, plain_type: str) -> Node:
        if keyword == "additionalProperties" and value is False and self._is_strict:
            return Node(value, with_any=[owner])
        if keyword in _PROSE:
            return self._values.data("keyword", value, pointer, owner, keyword)
        unit = self._add("keyword", pointer, owner, keyword)
        node = Node(value, unit)
        if keyword in HOLDS_SCHEMA and isinstance(value, dict):
            node = self._subschema(value, unit)
        elif keyword in HOLDS_MAP:
            node.members = [
                (name, self._subschema(held, self._add("schema", join_pointer(pointer, name), unit)))
                for name, held in as_object(value).items()
            ] or None
        elif (keyword in HOLDS_LIST or keyword == "enum") and as_list(value):
            node.members = self._options(keyword, value, unit, plain_type)
        elif keyword == "$ref":
            self.references.append((unit, value))
        if keyword == "items":
            node.stand_in, node.with_any = {"type": "string"}, [owner]
        return node

    def _options(self, keyword: str, options: list[Any], owner: Unit, plain_type: str) -> list[Member]:
        members: list[Member] = []
        for at, option in enumerate(options):
            unit = self._add("value" if keyword == "enum" else "schema", f"{owner.pointer}/{at}", owner, keyword)
            members.append((at, Node(option, unit) if keyword == "enum" else self._subschema(option, unit, plain_type)))
        owner.need_one_of([node.unit for _, node in members if node.unit])
        return members

    def _subschema(self, schema: Any, unit: Unit, plain_type: str = "string") -> Node:
        if not isinstance(schema, dict):
            return Node(schema, unit)
        return Node(schema, unit, members=self.keywords(schema, unit.pointer, unit, plain_type))
