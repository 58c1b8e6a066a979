"""Outlines the fields of a request that are neither its tools nor its conversation."""

import re
from typing import Any

from translators.pointers import join_pointer
from translators.request_codec.wire import objects_in
from translators.shrinking.outline import Member, Node, Unit
from translators.shrinking.outlining.schemas import outline_schema
from translators.shrinking.outlining.tools import ToolOutliner
from translators.shrinking.outlining.values import ValueOutliner
from translators.untyped import as_object, as_string
from translators.values import JsonObject

TOKEN_LIMIT = re.compile(r"max_?(output_?|completion_?)?tokens|num_predict", re.IGNORECASE)
# The lowest that every provider takes.
_LOW_TOKEN_LIMIT = 16
# Without these, a provider may keep the request, pass it to another host, or read it as another version of its API.
_GUARDS = re.compile(r"store|provider|\w+_version")
_CHOICE = re.compile(r"tool_?choice|function_call|function_?calling_?config", re.IGNORECASE)
_REASONING = re.compile(r"think(ing)?|(reasoning_)?effort")
_ABOUT_TOOLS = re.compile("tool", re.IGNORECASE)


class SettingOutliner:
    def __init__(self, values: ValueOutliner, tools: ToolOutliner, *, needs_token_limit: bool) -> None:
        self._values = values
        self._outline = values.outline
        self._tools = tools
        self._needs_token_limit = needs_token_limit

    def setting(self, name: str, value: Any, pointer: str, owner: Unit | None) -> Node:
        if TOKEN_LIMIT.fullmatch(name) and value is not None:
            return self._token_limit(name, value, pointer, owner)
        unit = self._outline.add("setting", pointer, owner, name)
        if _CHOICE.fullmatch(name) or _ABOUT_TOOLS.search(name):
            unit.need_one_of(self._tools.functions or self._tools.others)
        if _CHOICE.fullmatch(name):
            return Node(value, unit, members=self._choice(value, unit))
        if _REASONING.fullmatch(name) and (value is False or value in ("none", {"type": "disabled"})):
            # A model that reasons costs more, and refuses what it otherwise takes.
            self._outline.guards.append(unit)
            self._outline.light_guards.append(unit)
        elif owner is None and (name == "stream" or _GUARDS.fullmatch(name)):
            self._outline.guards.append(unit)
            if name == "stream" and value is True:
                self._outline.light_guards.append(unit)
                self._outline.brakes.append(unit)
        elif _is_schema(name, value):
            return Node(value, unit, members=self._schema(value, pointer, unit, is_strict=False).members)
        elif isinstance(value, dict) and (owner is None or name.lower().endswith("config") or _holds_schema(value)):
            return Node(value, unit, members=self._group(value, pointer, unit))
        return Node(value, unit)

    def _group(self, fields: JsonObject, pointer: str, owner: Unit) -> list[Member]:
        """An object with a `type` or a `name` is one thing, whose fields belong together. Any other is a mere group."""
        is_one_thing = "type" in fields or "name" in fields
        is_strict = fields.get("strict") is True or fields.get("type") == "json_schema"
        members: list[Member] = []
        for name, value in fields.items():
            place = join_pointer(pointer, name)
            if not is_one_thing or name == "strict":
                node = self.setting(name, value, place, owner)
            elif _is_schema(name, value):
                node = self._schema(value, place, owner, is_strict=is_strict)
            else:
                node = Node(value, members=self._group(value, place, owner) if _holds_schema(value) else None)
            members.append((name, node))
        return members

    def _schema(self, schema: JsonObject, pointer: str, owner: Unit, *, is_strict: bool) -> Node:
        return outline_schema(self._values, schema, pointer, owner, is_strict=is_strict)

    def _token_limit(self, name: str, value: Any, pointer: str, owner: Unit | None) -> Node:
        field = None if self._needs_token_limit else self._outline.add("setting", pointer, owner, name)
        amount = self._outline.add("setting", pointer, field or owner, name)
        self._outline.guards += [amount, field] if field else [amount]
        self._outline.light_guards.append(amount)
        self._outline.brakes += [field] if field else []
        return Node(value, amount, stand_in=_LOW_TOKEN_LIMIT, with_any=[field] if field else ())

    def _choice(self, value: Any, choice: Unit) -> list[Member] | None:
        """The choice needs the tool that it names. In a list of allowed tools, each goes with its tool."""
        if isinstance(value, list):
            named = [self._tool_named(entry) for entry in value]
            choice.need_one_of([tool for tool in named if tool])
            return [(at, Node(entry, named[at])) for at, entry in enumerate(value)]
        if not isinstance(value, dict):
            return None
        if tool := self._tool_named(value):
            choice.need(tool)
        return [(name, Node(held, members=self._choice(held, choice))) for name, held in value.items()]

    def _tool_named(self, entry: Any) -> Unit | None:
        fields = as_object(as_object(entry).get("function", entry))
        name = as_string(entry) or as_string(fields.get("name") or fields.get("type"))
        return self._tools.by_name[name][0] if name in self._tools.by_name else None


def _is_schema(name: str, value: Any) -> bool:
    if not isinstance(value, dict) or "schema" in value:
        return False
    return name.lower().endswith("schema") or isinstance(value.get("properties"), dict)


def _holds_schema(value: Any) -> bool:
    return isinstance(value, dict) and any(
        _is_schema(name, held) for each in objects_in(value) for name, held in each.items()
    )
