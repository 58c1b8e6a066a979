"""Walks a schema and builds a value for it, within a fixed amount of work.

Optional properties are filled too. Strict mode makes every property required, so this is what lets a strict
lane and a plain one agree. For the same reason a recursion ends as early as it can: some dialects cut it there.
"""

from dataclasses import dataclass
from typing import Any

from playground.simulator.arguments.described import described_rules, describes_recursion
from playground.simulator.arguments.mentions import Mentions
from playground.simulator.arguments.patterns import example_of
from playground.simulator.arguments.scalars import Scalars, size_rule
from playground.simulator.arguments.validity import checker, follow
from translators.values import JsonObject

_MAX_STEPS = 3_000
_MAX_DEPTH = 32
_BRANCHES_TRIED = 4
_CHARACTERS_PER_STEP = 50
# Marks a flattened schema whose union had a null branch.
_MAY_BE_NULL = "$mayBeNull"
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
        for fills_optional in (True, False):
            builder = _Builder(schema, Scalars(mentions, turn), branch, fills_optional)
            value = builder.build({"type": "object", **schema}, "", 0, 0)
            attempts.append((value if isinstance(value, dict) else {}, builder.slots))
            if fits(attempts[-1][0]):
                return attempts[-1]
    return attempts[0]


class _Builder:
    def __init__(self, root: JsonObject, scalars: Scalars, branch: int, fills_optional: bool) -> None:
        self.slots: list[Slot] = []
        self._root = root
        self._scalars = scalars
        self._branch = branch
        self._fills_optional = fills_optional
        self._steps = 0
        # The references of the objects that are being built, outermost first.
        self._enclosing: list[Any] = ["#"]

    def build(self, schema: Any, name: str, depth: int, position: int) -> Any:
        return self._value(self._flatten(schema), name, depth, position)

    def _value(self, schema: JsonObject, name: str, depth: int, position: int) -> Any:
        if self._steps > _MAX_STEPS or depth > _MAX_DEPTH:
            return None
        if "const" in schema:
            return schema["const"]
        if options := _listed(schema, "enum"):
            return self._scalars.option(options, position + self._branch)
        match kind := _type_of(schema):
            case "object" if self._recurs(schema) and _may_be_null(schema):
                return None
            case "object":
                self._enclosing.append(schema.get("$ref"))
                members = self._object(schema, depth, position)
                self._enclosing.pop()
                return members
            case "array":
                return self._array(schema, name, depth)
            case "integer" | "number":
                return self._scalars.number(schema, name, position, whole=kind == "integer")
            case "boolean":
                return (position + self._branch) % 2 == 0
            case "null":
                return None
        text = self._scalars.string(schema, name, position)
        self._steps += len(text) // _CHARACTERS_PER_STEP
        return text

    def _recurs(self, schema: JsonObject) -> bool:
        return schema.get("$ref", False) in self._enclosing or describes_recursion(schema.get("description"))

    def _flatten(self, schema: Any, hops: int = 0) -> JsonObject:
        """Merge a schema with its reference, its `allOf`, one branch of each union and its `then`."""
        self._steps += 1
        if not isinstance(schema, dict) or self._steps > _MAX_STEPS or hops > _MAX_DEPTH:
            return {}
        members = list(_listed(schema, "allOf"))
        if isinstance(schema.get("$ref"), str):
            members.append(follow(schema["$ref"], self._root))
        members += [self._pick(_listed(schema, union)) for union in ("anyOf", "oneOf") if _listed(schema, union)]
        if self._branch and "if" in schema:
            members += [schema["if"], schema.get("then")]
        merged = described_rules(schema.get("description")) | schema
        for member in members[:_MAX_STEPS]:
            merged = _merge(merged, self._flatten(member, hops + 1))
        return merged

    def _pick(self, branches: list[Any]) -> Any:
        real = [branch for branch in branches if not (isinstance(branch, dict) and branch.get("type") == "null")]
        if not real:
            return {"type": "null"}
        constants = [branch["const"] for branch in real if isinstance(branch, dict) and "const" in branch]
        if len(constants) == len(real):
            return {"enum": constants}
        endings = [branch for branch in real if not (isinstance(branch, dict) and self._recurs(branch))] or real
        chosen = endings[self._branch % len(endings)]
        return {"allOf": [chosen], _MAY_BE_NULL: len(real) < len(branches)}

    def _object(self, schema: JsonObject, depth: int, position: int) -> JsonObject:
        properties = _mapped(schema, "properties")
        required = dict.fromkeys(name for name in _listed(schema, "required") if isinstance(name, str))
        optional = [name for name, member in properties.items() if name not in required and member is not False]
        shortfall = max(size_rule(schema, "minProperties", 0) - len(required), 0)
        wanted = {*required, *(optional if self._fills_optional else optional[:shortfall])}
        extra = schema.get("additionalProperties")
        members = {name: properties.get(name, extra) for name in properties | required if name in wanted}
        pattern, patterned = next(iter(_mapped(schema, "patternProperties").items()), ("^key_a+$", extra))
        for index in range(shortfall - len(optional)):
            members[example_of(pattern, index + 1)] = patterned
        value: JsonObject = {}
        for name, member in members.items():
            if self._steps > _MAX_STEPS:
                break
            rules = self._flatten(member)
            is_spare = name not in required and not shortfall and not _may_be_null(rules)
            if is_spare and self._recurs(rules):
                continue
            self.slots.append(Slot(value, name, rules))
            value[name] = self._value(rules, name, depth + 1, position)
        return value

    def _array(self, schema: JsonObject, name: str, depth: int) -> list[Any]:
        leading = _listed(schema, "prefixItems") or _listed(schema, "items")
        rest = schema.get("items")
        usual = len(leading) or int(
            self._fills_optional and rest is not False and not self._recurs(self._flatten(rest))
        )
        length = min(max(usual, size_rule(schema, "minItems", 0)), size_rule(schema, "maxItems", _MAX_STEPS))
        if "contains" in schema:
            rest, length = {"allOf": [rest, schema["contains"]]}, max(length, size_rule(schema, "minContains", 1))
        values: list[Any] = []
        while len(values) < length and self._steps <= _MAX_STEPS:
            index = len(values)
            values.append(self.build(leading[index] if index < len(leading) else rest, name, depth + 1, index))
        return values


def _type_of(schema: JsonObject) -> Any:
    kinds = _listed(schema, "type") or [schema.get("type")]
    inferred = next((kind for keyword, kind in _TYPE_BY_KEYWORD.items() if keyword in schema), "string")
    return next((kind for kind in kinds if kind != "null"), "null") or inferred


def _may_be_null(schema: JsonObject) -> bool:
    return "null" in _listed(schema, "type") or schema.get(_MAY_BE_NULL) is True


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
