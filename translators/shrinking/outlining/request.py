"""Outlines a whole request, field by field."""

from typing import Any

from translators.conversation import Conversation, Message
from translators.parts import Text
from translators.pointers import join_pointer
from translators.registry import DIALECTS
from translators.request_codec.wire import objects_in
from translators.requests import encode_request
from translators.requests.parsing import read_request
from translators.shrinking.outline import STAND_IN_TEXT, Member, Node, Outline
from translators.shrinking.outlining.history import HistoryOutliner
from translators.shrinking.outlining.messages import MessageOutliner
from translators.shrinking.outlining.settings import TOKEN_LIMIT, SettingOutliner
from translators.shrinking.outlining.tools import ToolOutliner
from translators.shrinking.outlining.values import ValueOutliner
from translators.target import Target
from translators.values import JsonObject

_MODEL_FIELDS = ("model", "modelId")
_SYSTEM_FIELDS = ("system", "instructions", "systemInstruction", "system_instruction")
_TOOL_LISTS = ("tools", "functions")


def outline_request(body: JsonObject, target: Target, request_bytes: int) -> Outline:
    dialect, outline = DIALECTS[target.dialect], Outline()
    history_field = dialect.parser.HISTORY_FIELD
    reader = read_request(body, target)[1]
    parts = {place: part for turn in reader.turns for part, place in zip(turn.parts, turn.pointers, strict=True)}
    plain = _plain_request(target.dialect)
    values = ValueOutliner(outline, request_bytes)
    tools = ToolOutliner(values, body, all_strict=target.strict)
    messages = MessageOutliner(values, parts)
    history = HistoryOutliner(outline, messages, tools, reader)
    needs_token_limit = any(TOKEN_LIMIT.fullmatch(name) for fields in objects_in(plain) for name in fields)
    settings = SettingOutliner(values, tools, needs_token_limit=needs_token_limit)

    def outline_field(name: str, value: Any) -> Node:
        pointer = join_pointer("", name)
        if name in _MODEL_FIELDS:
            return Node(value)
        if name == history_field and isinstance(value, list):
            user, assistant, *_ = plain[history_field]
            return history.history(value, pointer, {"user": user, "assistant": assistant})
        if name == history_field or (name in _SYSTEM_FIELDS and value):
            unit = outline.add("message", pointer, None)
            outline.labels[pointer] = "the message" if name == history_field else "the system prompt"
            outline.guards += [unit] if name == history_field else []
            node = messages.content(value, pointer, unit)
            return node if node.unit else Node(value, unit, members=node.members)
        if pointer not in tools.holders:
            return settings.setting(name, value, pointer, None)
        if name in _TOOL_LISTS:
            return tools.holder(value, pointer)
        # The tools stand beside settings about them.
        listed = tools.holder(value["tools"], f"{pointer}/tools")
        members: list[Member] = [
            (key, listed if key == "tools" else settings.setting(key, held, join_pointer(pointer, key), None))
            for key, held in value.items()
        ]
        beside = [node.unit for _, node in members if node.unit]
        return Node(value, members=members, with_any=[*listed.with_any, *beside])

    # The tools come first, since the rest refers to them.
    nodes = {name: outline_field(name, body[name]) for name in body if join_pointer("", name) in tools.holders}
    tools.link()
    nodes |= {name: outline_field(name, value) for name, value in body.items() if name not in nodes}
    for name, node in nodes.items():
        if node.unit and name in dialect.stored_history_fields and node.value:
            node.unit.need(*history.orphans)
            for orphan in history.orphans:
                orphan.need(node.unit)
        elif node.unit and name == "stream_options" and "stream" in nodes and nodes["stream"].unit:
            node.unit.need(nodes["stream"].unit)
    outline.body = Node(body, members=[(name, nodes[name]) for name in body])
    return outline


def _plain_request(dialect: str) -> JsonObject:
    """The least that the dialect sends, which shows how it writes a message and whether it needs a token limit."""
    said = (Text(text=STAND_IN_TEXT),)
    user, assistant = Message(role="user", parts=said), Message(role="assistant", parts=said)
    return encode_request(Conversation(messages=(user, assistant, user)), Target(dialect)).body
