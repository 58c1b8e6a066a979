"""Messages with no provider's envelope: LangChain's, OpenTelemetry's, or part of an SDK's reply.

They have no wire format of their own, so they are rewritten as Chat Completions.
"""

from typing import Any

from translators.json_text import dump_json
from translators.reading.pastes import kind_of
from translators.untyped import as_list, as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

_ROLES = {
    **dict.fromkeys(("ai", "assistant", "model"), "assistant"),
    **dict.fromkeys(("human", "user"), "user"),
    **dict.fromkeys(("system", "developer"), "system"),
    "tool": "tool",
}
_LANGCHAIN_FIELDS = {"additional_kwargs", "response_metadata", "tool_call_chunks", "invalid_tool_calls"}
_CALL_WRAPPERS = ("function_call", "functionCall", "toolUse", "function")
_CALL_TYPES = ("tool_use", "function_call", "tool_call", "tool-call", "tool_call_chunk", "invalid_tool_call")
_NAMES = ("name", "tool_name", "toolName")
_ARGUMENTS = ("arguments", "args", "input")
_IDS = ("call_id", "tool_call_id", "toolCallId", "toolUseId", "id")
_TEXT_TYPES = (None, "text", "output_text", "input_text")
_REASONING_TYPES = ("reasoning", "thinking")
_FINISH_FIELDS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")


def as_message(value: JsonObject) -> JsonObject | None:
    """The message that a value is or wraps, with its role, or None if it is none."""
    kind = kind_of(value)
    if "lc" in value and isinstance(value.get("kwargs"), dict):
        kind, value = as_string(next(reversed(as_list(value.get("id"))), "")), value["kwargs"]
    inner = value.get("message") or value.get("delta") or value.get("content")
    if isinstance(inner, dict) and not value.keys().isdisjoint(_FINISH_FIELDS):
        return {"role": "assistant"} | fields_beside(inner) | {"finish_reason": _first(value, _FINISH_FIELDS)}
    if not value.keys() & {"content", "parts", "tool_calls"}:
        return None
    words = (value.get("role"), kind.partition("Message")[0], as_string(value.get("type")).partition("Message")[0])
    role = next((_ROLES[word] for word in (as_string(each).lower() for each in words) if word in _ROLES), None)
    if role is None and (is_from_framework(value) or "tool_calls" in value or kind.endswith(("Delta", "Response"))):
        role = "tool" if "tool_call_id" in value else "assistant"
    return {**value, "role": role} if role else None


def is_from_framework(value: JsonObject) -> bool:
    typed_parts = any(part.get("type") for part in as_objects(value.get("parts")))
    return typed_parts or not value.keys().isdisjoint(_LANGCHAIN_FIELDS) or {"lc", "kwargs"} <= value.keys()


def is_call(item: JsonObject) -> bool:
    fields = _unwrapped(item)
    if fields.keys().isdisjoint(_ARGUMENTS) or "description" in fields:
        return False
    is_marked = fields is not item or item.get("type") in _CALL_TYPES or kind_of(item).endswith("Call")
    return is_marked or "tool_name" in item or ("id" in item and "args" in item and "name" in item)


def is_chunk(message: JsonObject, kind: str) -> bool:
    has_indexes = any("index" in call for call in as_objects(message.get("tool_calls")))
    is_named_so = "Delta" in kind or "Chunk" in kind or "Chunk" in as_string(message.get("type"))
    return is_named_so or has_indexes or "tool_call_chunks" in message


def chat_frame(message: JsonObject, *, is_whole: bool) -> JsonObject:
    metadata = message | as_object(message.get("response_metadata"))
    finish = as_string(_first(metadata, _FINISH_FIELDS)).lower().replace("-", "_") or None
    choice = {"index": 0, "message" if is_whole else "delta": chat_messages(message)[-1], "finish_reason": finish}
    tokens = as_object(message.get("usage_metadata"))
    usage = fields_beside(
        {"prompt_tokens": tokens.get("input_tokens"), "completion_tokens": tokens.get("output_tokens")}
    )
    frame = {
        "object": "chat.completion" if is_whole else "chat.completion.chunk",
        "model": as_string(_first(metadata, ("model_name", "model"))) or None,
        "choices": [choice],
        # A chunk's counts are to be added up, which Chat Completions cannot say.
        "usage": usage if usage and is_whole else None,
    }
    return fields_beside(frame)


def chat_messages(message: JsonObject) -> list[JsonObject]:
    """One message, after one more for each tool result among its parts."""
    content = message.get("parts") or message.get("content")
    items = [{"text": item} if isinstance(item, str) else item for item in as_list(content) or [content]]
    items = [inner for item in as_objects(items) for inner in _opened(item)]
    results = [
        {"role": "tool", "tool_call_id": item.get("id"), "content": _as_text(_first(item, ("response", "result")))}
        for item in items
        if item.get("type") == "tool_call_response"
    ]
    thoughts = [item for item in items if item.get("type") in _REASONING_TYPES or item.get("thought")]
    texts = [item for item in items if item.get("type") in _TEXT_TYPES and not item.get("thought")]
    reasoning = _words(thoughts) or as_string(_first(message, ("reasoning_content", "thinking")))
    fields = {
        "role": message["role"],
        "content": _words(texts),
        "reasoning_content": reasoning or None,
        "tool_calls": [_chat_call(call) for call in _calls(message, items)] or None,
        "tool_call_id": message.get("tool_call_id"),
    }
    return results if results and not fields["content"] else [*results, fields_beside(fields)]


def _calls(message: JsonObject, items: list[JsonObject]) -> list[JsonObject]:
    # LangChain's `tool_calls` in a chunk are guesses at what the pieces so far mean.
    if "tool_call_chunks" in message and (pieces := as_objects(message["tool_call_chunks"])):
        return pieces
    listed = [*as_objects(message.get("tool_calls")), *as_objects(message.get("invalid_tool_calls"))]
    provider_fields = as_object(message.get("additional_kwargs")) or message
    passed_on = as_objects(provider_fields.get("tool_calls") or provider_fields.get("function_call"))
    return listed or [item for item in items if is_call(item)] or passed_on


def _chat_call(item: JsonObject) -> JsonObject:
    fields = _unwrapped(item)
    function = {"name": _first(fields, _NAMES), "arguments": _as_text(_first(fields, _ARGUMENTS))}
    call_id = _first(item, _IDS) or _first(fields, _IDS)
    return fields_beside(
        {"index": item.get("index"), "id": call_id, "type": "function", "function": fields_beside(function)}
    )


def _opened(item: JsonObject) -> list[JsonObject]:
    return as_objects(item.get("content")) if item.get("type") == "message" else [item]


def _unwrapped(item: JsonObject) -> JsonObject:
    return next((item[key] for key in _CALL_WRAPPERS if isinstance(item.get(key), dict)), item)


def _words(items: list[JsonObject]) -> str:
    return "".join(as_string(_first(item, ("text", "content", "thinking", "reasoning"))) for item in items)


def _as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else dump_json(value)


def _first(fields: JsonObject, names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)
