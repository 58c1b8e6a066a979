"""Outlines one message: its parts, their text and their fields. What is signed, or not understood, stays whole."""

from collections.abc import Mapping
from typing import Any

from translators.parts import Media, Native, Part, Reasoning, ToolCall, ToolResult
from translators.pointers import join_pointer
from translators.request_codec.reader import is_text
from translators.requests.signatures import is_signed
from translators.shrinking.outline import STAND_IN_TEXT, Member, Node, Unit
from translators.shrinking.outlining.values import ValueOutliner
from translators.untyped import as_object, as_string
from translators.values import JsonObject

_IDENTITY = (
    "type", "role", "id", "call_id", "tool_call_id", "tool_use_id", "toolUseId", "tool_name", "namespace", "caller",
)  # fmt: skip
_ENVELOPES = (
    "function", "custom", "toolUse", "toolResult", "functionCall", "function_call", "functionResponse",
    "function_response",
)  # fmt: skip
_CONTENT = ("content", "parts", "text", "output", "result")
_DATA = ("arguments", "args", "input", "response", "json", "result")


class MessageOutliner:
    def __init__(self, values: ValueOutliner, parts: Mapping[str, Part]) -> None:
        self._values = values
        self._parts = parts

    def message(self, message: Any, unit: Unit) -> Node:
        part = self._parts.get(unit.pointer)
        if not isinstance(message, dict) or (part and "role" not in message and _is_sealed(part)):
            return Node(message, unit)
        return Node(message, unit, members=self._fields(message, unit.pointer, unit))

    def content(self, value: Any, pointer: str, owner: Unit) -> Node:
        if isinstance(value, str):
            return self._values.text(value, pointer, owner)
        if isinstance(value, list):
            return Node(value, members=self._blocks(value, pointer, owner))
        if isinstance(value, dict) and not pointer.endswith(("/content", "/output")):
            is_sealed = pointer in self._parts and _is_sealed(self._parts[pointer])
            return Node(value, members=None if is_sealed else self._fields(value, pointer, owner))
        return Node(value, self._values.outline.add("field", pointer, owner, "content"), stand_in=STAND_IN_TEXT)

    def _fields(self, fields: JsonObject, pointer: str, owner: Unit) -> list[Member]:
        return [(name, self._field(name, fields, pointer, owner)) for name in fields]

    def _field(self, name: str, fields: JsonObject, holder: str, owner: Unit) -> Node:
        value, pointer, part = fields[name], join_pointer(holder, name), self._parts.get(holder)
        is_speakers_name = fields.get("role") in ("user", "assistant", "system")
        if name in _IDENTITY or (name == "name" and not is_speakers_name):
            return Node(value)
        if name in _ENVELOPES and isinstance(value, dict):
            return Node(value, members=self._fields(value, pointer, owner))
        if name in _DATA and isinstance(value, dict):
            return Node(value, members=self._values.members(value, pointer, owner))
        if name == "arguments" and isinstance(value, str):
            return Node(value, self._values.outline.add("field", pointer, owner, name), stand_in="{}")
        if name in _CONTENT or (name == "tool_calls" and value and isinstance(value, list)):
            return self.content(value, pointer, owner)
        if name in _DATA:
            return self._values.text(value, pointer, owner) if isinstance(value, str) else Node(value)
        # Some providers want the reasoning back beside the calls that it led to.
        if isinstance(part, Reasoning) and name in part.opaque and fields.get("tool_calls"):
            is_plain = isinstance(value, str) and not is_signed(part)
            return self._values.text(value, pointer, owner) if is_plain else Node(value)
        return self._values.whole("field", value, pointer, owner, name)

    def _blocks(self, blocks: list[Any], pointer: str, owner: Unit) -> list[Member]:
        """A list never ends up empty: it keeps a call or a result if it has any, or else its first text."""
        parts = [self._parts.get(f"{pointer}/{at}") for at in range(len(blocks))]
        paired = [at for at, part in enumerate(parts) if isinstance(part, ToolCall | ToolResult)]
        is_open = [_can_be_edited(block, part) for block, part in zip(blocks, parts, strict=True)]
        texts = (at for at, block in enumerate(blocks) if is_open[at] and as_string(block.get("text")).strip())
        lasting = None if paired else next(texts, None)
        nodes = []
        for at, block in enumerate(blocks):
            place = f"{pointer}/{at}"
            unit = None if at == lasting else self._values.outline.add("part", place, owner, _name_of(block, parts[at]))
            nodes.append(Node(block, unit, members=self._fields(block, place, unit or owner) if is_open[at] else None))
        if lasting is None:
            owner.need_one_of([unit for at in paired or range(len(nodes)) if (unit := nodes[at].unit)])
        return list(enumerate(nodes))


def _is_sealed(part: Part) -> bool:
    return isinstance(part, Media | Native | Reasoning) or is_signed(part)


def _can_be_edited(block: Any, part: Part | None) -> bool:
    if not isinstance(block, dict):
        return False
    return not _is_sealed(part) if part else is_text(block) or "json" in block


def _name_of(block: Any, part: Part | None) -> str:
    if part and not isinstance(part, Media):
        return part.kind if isinstance(part, Native) else part.type
    return as_string(as_object(block).get("type")) or next(iter(as_object(block)), "")
