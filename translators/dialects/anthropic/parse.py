"""Reads a Messages request. Bedrock borrows Claude's tool choice and thinking fields."""

from typing import Any

from translators.parts import Reasoning
from translators.profile_fields import Profile
from translators.request_codec.reader import RequestReader, Role
from translators.request_codec.wire import discard, take
from translators.untyped import as_object, as_string, fields_beside
from translators.values import JsonObject

HISTORY_FIELD = "messages"
CONVERSATION_FIELDS: tuple[str, ...] = ("messages", "system", "tools", "tool_choice")

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system"}


def read_body(body: JsonObject, reader: RequestReader) -> None:
    reader.add_content("system", body.get("system"), "/system")
    for message, pointer in reader.messages_in(body.get("messages"), "/messages"):
        role = start_message(message, pointer, reader)
        for block, place in reader.blocks(message.get("content"), f"{pointer}/content"):
            _read_block(role, block, place, reader)
        for name in fields_beside(message, "role", "content"):
            reader.wrong(f"In this API a message can have only `role` and `content`; `{name}` is left out.", pointer)
    read_choice(body.get("tool_choice"), "/tool_choice", reader)


def start_message(message: JsonObject, pointer: str, reader: RequestReader) -> Role:
    """Newer models take a system message inside a conversation, but none takes one at its start."""
    role = reader.start_message(message, pointer, _ROLES)
    if role == "system" and not reader.turns:
        reader.wrong("The system prompt belongs in the top-level `system` field.", pointer)
    return role


def _read_block(role: Role, block: JsonObject, pointer: str, reader: RequestReader) -> None:
    kind = block.get("type")
    if (kind, role) in (("tool_use", "user"), ("tool_result", "assistant")):
        reader.wrong(f"A `{kind}` block is not allowed in a message whose role is `{role}`.", pointer)
    if kind == "tool_use":
        opaque = fields_beside(block, "type", "id", "name", "input")
        reader.add_call(block.get("id"), block.get("name"), block.get("input"), pointer, opaque)
    elif kind == "tool_result":
        if not isinstance(block.get("content"), str | list | None):
            reader.wrong("A result's content must be a string or blocks; serialise the JSON.", f"{pointer}/content")
        fields = reader.result_content(block.get("content"), "content")
        if block.get("status") is not None and block.get("is_error") is not None:
            reader.wrong("A result takes `status` or `is_error`, not both.", pointer)
        rest = fields_beside(block, "type", "tool_use_id", "content", "is_error")
        failed = block.get("is_error") is True or rest.get("status") == "failed"
        discard(rest, "status", "failed")
        fields["opaque"] = fields.get("opaque", {}) | rest
        reader.add_result(block.get("tool_use_id"), None, pointer, is_error=failed, **fields)
    elif kind in ("thinking", "redacted_thinking"):
        reader.add("assistant", Reasoning(text=as_string(block.get("thinking")), opaque=block), pointer)
    else:
        reader.add_block(role, block, pointer)


def read_choice(choice: Any, pointer: str, reader: RequestReader) -> None:
    fields = as_object(choice)
    if fields.get("type") == "tool":
        reader.choose("required", pointer, [fields.get("name")])
    else:
        reader.choose(fields.get("type", choice), pointer)
    if isinstance(fields.get("disable_parallel_tool_use"), bool):
        reader.parallel_calls = not fields["disable_parallel_tool_use"]


def take_effort(fields: JsonObject) -> str | None:
    """Take only what encoding writes back the same; a thinking budget stays as it is."""
    if fields.get("thinking") == {"type": "disabled"}:
        del fields["thinking"]
        return "none"
    if fields.get("thinking") == {"type": "adaptive"} and (effort := take(fields, "output_config.effort", str)):
        del fields["thinking"]
        return str(effort)
    return None


def take_settings(rest: JsonObject, profile: Profile) -> JsonObject:
    return {
        "max_tokens": take(rest, "max_tokens", int),
        "temperature": take(rest, "temperature", int, float),
        "reasoning_effort": take_effort(rest),
    }
