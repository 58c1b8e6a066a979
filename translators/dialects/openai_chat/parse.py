"""Reads a Chat Completions request. Ollama and Cohere borrow its messages."""

from typing import Any

from translators.parts import Reasoning
from translators.profile_fields import Profile
from translators.request_codec.reader import RequestReader, Role
from translators.request_codec.wire import discard, objects_in, present, take
from translators.untyped import as_list, as_object, as_string, fields_beside
from translators.values import JsonObject

HISTORY_FIELD = "messages"
CONVERSATION_FIELDS: tuple[str, ...] = (
    "messages", "tools", "tool_choice", "parallel_tool_calls", "functions", "function_call",
)  # fmt: skip

ROLES: dict[str, Role] = {"system": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
# Fields of an assistant message that stay with its text.
BESIDE_TEXT = ("extra_content", "prefix")
_TEXT_FIELDS = ("type", "text", "cache_control")
_REASONING_FIELDS = (
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "reasoning_text",
    "reasoning_opaque",
    "thinking_blocks",
)


def read_body(body: JsonObject, reader: RequestReader) -> None:
    for message, pointer in reader.messages_in(body.get("messages"), "/messages"):
        role = reader.start_message(message, pointer, ROLES | {"developer": "system", "function": "tool"})
        read_message(role, message, pointer, reader, _REASONING_FIELDS)
    read_choice(body, reader)


def read_message(
    role: Role, message: JsonObject, pointer: str, reader: RequestReader, reasoning_fields: tuple[str, ...]
) -> None:
    if role == "assistant":
        _read_assistant(message, pointer, reader, reasoning_fields)
    elif role == "tool":
        if not isinstance(message.get("content"), str | list | None):
            reader.wrong("A result's content must be a string; serialise the JSON.", f"{pointer}/content")
        name = message.get("name") or message.get("tool_name")
        content = reader.result_content(message.get("content"), "content")
        content["opaque"] = content.get("opaque", {}) | present(cache_control=message.get("cache_control"))
        reader.add_result(message.get("tool_call_id"), name, pointer, **content)
        reader.leave_out_rest(message, pointer, "role", "content", "tool_call_id", "name", "tool_name", "cache_control")
    else:
        reader.add_content(role, message.get("content"), f"{pointer}/content")
        reader.leave_out_rest(message, pointer, "role", "content")


def _read_assistant(
    message: JsonObject, pointer: str, reader: RequestReader, reasoning_fields: tuple[str, ...]
) -> None:
    blocks = list(reader.blocks(message.get("content"), f"{pointer}/content"))
    fields = {name: message[name] for name in reasoning_fields if message.get(name) is not None}
    if thinking := [block for block, _ in blocks if block.get("type") == "thinking"]:
        fields["content"] = thinking
    if fields:
        reader.add("assistant", Reasoning(text=_reasoning_text(fields), opaque=fields), pointer)
    for block, place in blocks:
        if block.get("type") == "text":
            kept = {name: block[name] for name in _TEXT_FIELDS if name in block}
            reader.add_block("assistant", kept | {name: message.get(name) or None for name in BESIDE_TEXT}, place)
            reader.leave_out_rest(block, place, *_TEXT_FIELDS)
        elif block.get("type") != "thinking":
            reader.add_block("assistant", block, place)
    for call, place in reader.objects(message.get("tool_calls"), f"{pointer}/tool_calls"):
        if not isinstance(function := call.get("function"), dict):
            if call.get("type") == "custom":
                custom, opaque = as_object(call.get("custom")), fields_beside(call, "id", "index", "custom")
                reader.add_custom_call(call.get("id"), custom.get("name"), custom.get("input"), place, opaque)
                continue
            reader.wrong("A call's name and arguments belong inside `function`.", place)
            function = call
        opaque = fields_beside(call, "id", "type", "index", "function", "name", "arguments")
        reader.add_call(call.get("id"), function.get("name"), function.get("arguments"), place, opaque)
        if function is not call:
            reader.leave_out_rest(function, f"{place}/function", "name", "arguments", "index")
    if message.get("tool_calls") == []:
        reader.leave_out("the empty list of calls", f"{pointer}/tool_calls")
    if legacy := as_object(message.get("function_call")):
        reader.add_call(None, legacy.get("name"), legacy.get("arguments"), f"{pointer}/function_call", {})
    reader.leave_out_rest(message, pointer, "role", "content", "tool_calls", "function_call", *BESIDE_TEXT, *fields)


def _reasoning_text(fields: JsonObject) -> str:
    plain = next((value for value in fields.values() if as_string(value)), "")
    pieces = (as_string(item.get(name)) for item in objects_in(fields) for name in ("text", "thinking", "summary"))
    return plain or "".join(pieces)


def read_choice(body: JsonObject, reader: RequestReader) -> None:
    """Read either OpenAI dialect's choice, so that one in the other's shape is not lost."""
    field = "tool_choice" if body.get("tool_choice") is not None else "function_call"
    choice = body.get(field)
    allowed = as_object(as_object(choice).get("allowed_tools", choice))
    if "tools" in allowed:
        reader.choose(allowed.get("mode"), f"/{field}", [_name_of(tool) for tool in as_list(allowed["tools"])])
    elif name := _name_of(choice) or _built_in_type(choice, body):
        reader.choose("required", f"/{field}", [name])
    else:
        reader.choose(choice, f"/{field}")
    if isinstance(body.get("parallel_tool_calls"), bool):
        reader.parallel_calls = body["parallel_tool_calls"]


def _name_of(tool: Any) -> Any:
    fields = as_object(tool)
    # An MCP server's tool has a name too, but only the server's list defines it.
    return (
        None if "server_label" in fields else as_object(fields.get("function", fields.get("custom", tool))).get("name")
    )


def _built_in_type(choice: Any, body: JsonObject) -> Any:
    """A built-in tool is chosen by its type alone."""
    is_listed = any(choice == {"type": as_object(tool).get("type")} for tool in as_list(body.get("tools")))
    return choice["type"] if is_listed and choice["type"] != "function" else None


def take_settings(rest: JsonObject, profile: Profile) -> JsonObject:
    discard(rest, "stream_options.include_usage", True)
    roles = [as_object(message).get("role") for message in as_list(rest.get("messages"))]
    return {
        "legacy_functions": not rest.get("tools") and (bool(rest.get("functions")) or "function" in roles),
        "max_tokens": take(rest, "max_completion_tokens", int) or take(rest, "max_tokens", int),
        "temperature": take(rest, "temperature", int, float),
        "reasoning_effort": take(rest, "reasoning_effort", str) or take(rest, "reasoning.effort", str),
    }
