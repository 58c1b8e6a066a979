"""Outlines a request's lists of tools. A list, or an entry that groups tools, goes with the last tool in it."""

from collections.abc import Iterator
from typing import Any

from translators.pointers import enclosing_pointers, is_within, join_pointer
from translators.reply_codec.wire_values import excerpt
from translators.request_codec.tool_shapes import Listed, entries_of, is_tool_search
from translators.shrinking.outline import Member, Node, Unit
from translators.shrinking.outlining.schemas import outline_schema
from translators.shrinking.outlining.values import ValueOutliner
from translators.untyped import as_object, as_string
from translators.values import JsonObject

_IDENTITY = ("type", "name")


class ToolOutliner:
    def __init__(self, values: ValueOutliner, body: JsonObject, *, all_strict: bool) -> None:
        self._values = values
        self._all_strict = all_strict
        self.functions: list[Unit] = []
        # The entries that are no functions, such as the tools that the provider runs.
        self.others: list[Unit] = []
        self.by_name: dict[str, list[Unit]] = {}
        self._searches: list[Unit] = []
        self._deferrals: list[Unit] = []
        # Each tool by the pointer of all that goes with it, and None for an entry that is no function.
        self._tools: dict[str, Listed | None] = dict(self._find_tools(body))
        self.holders = {place for pointer in self._tools for place in enclosing_pointers(pointer)}

    @staticmethod
    def _find_tools(body: JsonObject) -> Iterator[tuple[str, Listed | None]]:
        for entry in entries_of(body):
            functions = entry.functions()
            if functions and functions[0].pointer.endswith("/0") and functions[0] is not entry:
                yield from ((function.pointer, function) for function in functions)
            else:
                yield entry.pointer, next(iter(functions), None)

    def holder(self, value: Any, pointer: str) -> Node:
        """Outline a value whose pointer is in `holders`."""
        if pointer in self._tools:
            return self._tool(value, pointer, self._tools[pointer])
        units = self._values.outline.units
        start = len(units)
        members: list[Member] = []
        for key, held in value.items() if isinstance(value, dict) else enumerate(value):
            place = join_pointer(pointer, key)
            if place in self.holders:
                members.append((key, self.holder(held, place)))
            elif key in (*_IDENTITY, "description") or held is None:
                members.append((key, Node(held)))
            else:
                members.append((key, Node(held, self._add_tool(place, str(key), is_function=False))))
        return Node(value, members=members, with_any=[unit for unit in units[start:] if unit.parent is None])

    def link(self) -> None:
        deferred = {unit.root for unit in self._deferrals}
        loaded = self._searches or [unit for unit in self.functions if unit not in deferred]
        for unit in self._deferrals:
            unit.need_one_of(loaded)
        for unit in self.others:
            if unit.name == "cachePoint":
                unit.need_one_of([each for each in self.functions if each.number < unit.number])

    def _add_tool(self, pointer: str, name: str, *, is_function: bool) -> Unit:
        outline = self._values.outline
        unit = outline.add("tool", pointer, None, "" if is_function else name)
        (self.functions if is_function else self.others).append(unit)
        self.by_name.setdefault(name, []).append(unit)
        number = len(self.functions) + len(self.others)
        outline.labels[pointer] = f"tool {number} `{excerpt(name)}`" if name else f"tool {number}"
        return unit

    def _tool(self, entry: Any, pointer: str, function: Listed | None) -> Node:
        labels, fields = self._values.outline.labels, as_object(entry)
        if function and function.fields:
            unit = self._add_tool(pointer, function.name, is_function=True)
            labels[function.pointer] = labels[function.schema[1]] = labels[pointer]
            return Node(entry, unit, members=self._fields(fields, pointer, function, unit))
        name = as_string(fields.get("name") or fields.get("type") or next(iter(fields), ""))
        unit = self._add_tool(pointer, name, is_function=False)
        if is_tool_search(fields):
            self._searches.append(unit)
        elif fields.get("defer_loading"):
            self._deferrals.append(unit)
        return Node(entry, unit)

    def _fields(self, fields: JsonObject, pointer: str, function: Listed, tool: Unit) -> list[Member]:
        members: list[Member] = []
        for name, value in fields.items():
            place = join_pointer(pointer, name)
            if isinstance(value, dict) and place == function.schema[1]:
                is_strict = self._all_strict or function.fields.get("strict") is True
                node = outline_schema(self._values, value, place, tool, is_strict=is_strict)
            elif isinstance(value, dict) and is_within(function.schema[1], place):
                node = Node(value, members=self._fields(value, place, function, tool))
            elif name == "description" and isinstance(value, str):
                node = self._values.text(value, place, tool)
            # Where `strict` is left out, some providers take it to be true.
            elif name in _IDENTITY or (name == "strict" and value is False):
                node = Node(value)
            else:
                node = self._values.whole("field", value, place, tool, name)
                if name == "defer_loading" and value and node.unit:
                    self._deferrals.append(node.unit)
            members.append((name, node))
        return members
