"""Walks a schema and builds a value for it, within a fixed amount of work.

Optional properties are filled too. Strict mode makes every property required, so this is what lets a strict
lane and a plain one agree.
"""

from dataclasses import dataclass
from typing import Any

from playground.simulator.arguments.described import described_rules
from playground.simulator.arguments.mentions import Mentions
from playground.simulator.arguments.patterns import example_of
from playground.simulator.arguments.scalars import Scalars, size_rule
from playground.simulator.arguments.validity import checker, follow
from translators.values import JsonObject

_MAX_STEPS = 3_000
_MAX_DEPTH = 32
# From this depth on, only what the schema demands is filled. That is what ends a recursive schema.
_FULL_DEPTH = 5
_BRANCHES_TRIED = 4
_TYPE_BY_KEYWORD = {
    **dict.fromkeys(("properties", "required", "additionalProperties"), "object"),
    **dict.fromkeys(("items", "prefixItems", "minItems"), "array"),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"), "number"),
}


@dataclass(frozen=True)
class Slot:
    """One property of the built arguments, with the rules that it was built to."""

    owner: JsonObject
    name: str
    schema: JsonObject


def make_arguments(schema: JsonObject, mentions: Mentions, turn: int = 0) -> tuple[JsonObject, list[Slot]]:
    """Return the first attempt that the schema accepts, or the first of all if it accepts none."""
    fits = checker(schema)
    attempts = []
    for branch in range(_BRANCHES_TRIED):
        for full_depth in (_FULL_DEPTH, 0):
            builder = _Builder(schema, Scalars(mentions, turn), branch, full_depth)
            value = builder.build({"type": "object", **schema}, "", 0, 0)
            attempts.append((value if isinstance(value, dict) else {}, builder.slots))
            if fits(attempts[-1][0]):
                return attempts[-1]
    return attempts[0]


class _Builder:
    def __init__(self, root: JsonObject, scalars: Scalars, branch: int, full_depth: int) -> None:
        self.slots: list[Slot] = []
        self._root = root
        self._scalars = scalars
        self._branch = branch
        self._full_depth = full_depth
        self._steps = 0

    def build(self, schema: Any, name: str, depth: int, position: int) -> Any:
        return self._value(self._flatten(schema, depth), name, depth, position)

    def _value(self, schema: JsonObject, name: str, depth: int, position: int) -> Any:
        if self._steps > _MAX_STEPS or depth > _MAX_DEPTH:
            return None
        if "const" in schema:
            return schema["const"]
        if options := _listed(schema, "enum"):
            return self._scalars.option(options, position + self._branch)
        match kind := self._type(schema, depth):
            case "object":
                return self._object(schema, depth, position)
            case "array":
                return self._array(schema, name, depth)
            case "integer" | "number":
                return self._scalars.number(schema, name, position, whole=kind == "integer")
            case "boolean":
                return (position + self._branch) % 2 == 0
            case "null":
                return None
        return self._scalars.string(schema, name, position)

    def _type(self, schema: JsonObject, depth: int) -> Any:
        kinds = _listed(schema, "type") or [schema.get("type")]
        if "null" in kinds and (depth > _FULL_DEPTH or len(kinds) == 1):
            return "null"
        inferred = next((kind for keyword, kind in _TYPE_BY_KEYWORD.items() if keyword in schema), "string")
        return next((kind for kind in kinds if kind and kind != "null"), inferred)

    def _flatten(self, schema: Any, depth: int, hops: int = 0) -> JsonObject:
        """Merge a schema with its reference, its `allOf`, one branch of each union and its `then`."""
        self._steps += 1
        if not isinstance(schema, dict) or self._steps > _MAX_STEPS or hops > _MAX_DEPTH:
            return {}
        members = list(_listed(schema, "allOf"))
        if isinstance(schema.get("$ref"), str):
            members.append(follow(schema["$ref"], self._root))
        members += [self._pick(_listed(schema, union), depth) for union in ("anyOf", "oneOf") if _listed(schema, union)]
        if self._branch and "if" in schema:
            members += [schema["if"], schema.get("then")]
        merged = described_rules(schema.get("description")) | schema
        for member in members[:_MAX_STEPS]:
            merged = _merge(merged, self._flatten(member, depth, hops + 1))
        return merged

    def _pick(self, branches: list[Any], depth: int) -> Any:
        real = [branch for branch in branches if not (isinstance(branch, dict) and branch.get("type") == "null")]
        if not real or (depth > _FULL_DEPTH and len(real) < len(branches)):
            return {"type": "null"}
        if depth > _FULL_DEPTH:
            # Rotating reaches the branch that ends a recursive union, wherever it stands.
            return real[depth % len(real)]
        constants = [branch["const"] for branch in real if isinstance(branch, dict) and "const" in branch]
        return {"enum": constants} if len(constants) == len(real) else real[self._branch % len(real)]

    def _object(self, schema: JsonObject, depth: int, position: int) -> JsonObject:
        properties = _mapped(schema, "properties")
        required = dict.fromkeys(name for name in _listed(schema, "required") if isinstance(name, str))
        optional = [name for name, member in properties.items() if name not in required and member is not False]
        shortfall = max(size_rule(schema, "minProperties", 0) - len(required), 0)
        wanted = {*required, *(optional if depth < self._full_depth else optional[:shortfall])}
        extra = schema.get("additionalProperties")
        members = {name: properties.get(name, extra) for name in properties | required if name in wanted}
        pattern, patterned = next(iter(_mapped(schema, "patternProperties").items()), ("^key_a+$", extra))
        for index in range(shortfall - len(optional)):
            members[example_of(pattern, index + 1)] = patterned
        value: JsonObject = {}
        for name, member in members.items():
            if self._steps > _MAX_STEPS:
                break
            rules = self._flatten(member, depth + 1)
            self.slots.append(Slot(value, name, rules))
            value[name] = self._value(rules, name, depth + 1, position)
        return value

    def _array(self, schema: JsonObject, name: str, depth: int) -> list[Any]:
        leading = _listed(schema, "prefixItems") or _listed(schema, "items")
        usual = len(leading) or int(depth < self._full_depth and schema.get("items") is not False)
        length = min(max(usual, size_rule(schema, "minItems", 0)), size_rule(schema, "maxItems", _MAX_STEPS))
        rest = schema.get("items")
        if "contains" in schema:
            rest, length = {"allOf": [rest, schema["contains"]]}, max(length, size_rule(schema, "minContains", 1))
        values: list[Any] = []
        while len(values) < length and self._steps <= _MAX_STEPS:
            index = len(values)
            values.append(self.build(leading[index] if index < len(leading) else rest, name, depth + 1, index))
        return values


def _merge(first: JsonObject, second: JsonObject) -> JsonObject:
    merged = second | first
    if "required" in first and "required" in second:
        merged["required"] = list(dict.fromkeys(map(str, _listed(first, "required") + _listed(second, "required"))))
    if "properties" in first and "properties" in second:
        ours, theirs = _mapped(first, "properties"), _mapped(second, "properties")
        shared = {name: {"allOf": [ours[name], theirs[name]]} for name in ours if name in theirs}
        merged["properties"] = ours | theirs | shared
    if "enum" in first and "enum" in second:
        merged["enum"] = [option for option in _listed(first, "enum") if option in _listed(second, "enum")]
    return merged


def _listed(schema: JsonObject, keyword: str) -> list[Any]:
    value = schema.get(keyword)
    return value if isinstance(value, list) else []


def _mapped(schema: JsonObject, keyword: str) -> JsonObject:
    value = schema.get(keyword)
    return value if isinstance(value, dict) else {}
