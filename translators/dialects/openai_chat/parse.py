"""Reads a Chat Completions request. Ollama and Cohere borrow its messages."""

from typing import Any

from translators.parts import Reasoning
from translators.request_codec.reader import RequestReader, Role
from translators.request_codec.wire import discard, objects_in, take
from translators.untyped import as_list, as_object, as_string, fields_beside
from translators.values import JsonObject

HISTORY_FIELD = "messages"
CONVERSATION_FIELDS: tuple[str, ...] = (
    "messages", "tools", "tool_choice", "parallel_tool_calls", "functions", "function_call",
)  # fmt: skip

ROLES: dict[str, Role] = {"system": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
_REASONING_FIELDS = (
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "reasoning_text",
    "reasoning_opaque",
    "thinking_blocks",
)


def read_body(body: JsonObject, reader: RequestReader) -> None:
    for message, pointer in reader.objects(body.get("messages"), "/messages"):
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
        reader.add_result(message.get("tool_call_id"), name, pointer, **content)
        reader.leave_out_rest(message, pointer, "role", "content", "tool_call_id", "name", "tool_name")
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
            reader.add_block("assistant", block | {"extra_content": message.get("extra_content")}, place)
        elif block.get("type") != "thinking":
            reader.add_block("assistant", block, place)
    for call, place in reader.objects(message.get("tool_calls"), f"{pointer}/tool_calls"):
        if not isinstance(function := call.get("function"), dict):
            if call.get("type") == "custom":
                reader.leave_out_call(call.get("id"), place)
                continue
            reader.wrong("A call's name and arguments belong inside `function`.", place)
            function = call
        opaque = fields_beside(call, "id", "type", "index", "function", "name", "arguments")
        reader.add_call(call.get("id"), function.get("name"), function.get("arguments"), place, opaque)
    if legacy := as_object(message.get("function_call")):
        reader.add_call(None, legacy.get("name"), legacy.get("arguments"), f"{pointer}/function_call", {})
    reader.leave_out_rest(message, pointer, "role", "content", "tool_calls", "function_call", "extra_content", *fields)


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
    elif name := _name_of(choice):
        reader.choose("required", f"/{field}", [name])
    else:
        reader.choose(choice, f"/{field}")
    if isinstance(body.get("parallel_tool_calls"), bool):
        reader.parallel_calls = body["parallel_tool_calls"]


def _name_of(tool: Any) -> Any:
    return as_object(as_object(tool).get("function", tool)).get("name")


def has_strict_tool(tools: Any) -> bool:
    return any(
        fields.get("strict") is True
        for tool in map(as_object, as_list(tools))
        for fields in (tool, as_object(tool.get("function")), as_object(tool.get("toolSpec")))
    )


def take_settings(rest: JsonObject) -> JsonObject:
    discard(rest, "stream_options.include_usage", True)
    roles = [as_object(message).get("role") for message in as_list(rest.get("messages"))]
    return {
        "strict": has_strict_tool(rest.get("tools")),
        "legacy_functions": not rest.get("tools") and (bool(rest.get("functions")) or "function" in roles),
        "max_tokens": take(rest, "max_completion_tokens", int) or take(rest, "max_tokens", int),
        "temperature": take(rest, "temperature", int, float),
        "reasoning_effort": take(rest, "reasoning_effort", str) or take(rest, "reasoning.effort", str),
    }
