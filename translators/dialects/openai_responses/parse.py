"""Reads a Responses request. Items from the model that follow one another make one assistant message."""

from translators.dialects.openai_chat.parse import has_strict_tool, read_choice
from translators.parts import Native, Reasoning, Text
from translators.request_codec.reader import RequestReader, Role, is_text
from translators.request_codec.wire import discard, present, take
from translators.untyped import as_list, as_object, as_string, fields_beside
from translators.values import JsonObject

HISTORY_FIELD = "input"
CONVERSATION_FIELDS: tuple[str, ...] = ("input", "instructions", "tools", "tool_choice", "parallel_tool_calls")

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}


def read_body(body: JsonObject, reader: RequestReader) -> None:
    reader.add_content("system", body.get("instructions"), "/instructions")
    if isinstance(body.get("input"), str):
        reader.add_content("user", body["input"], "/input")
    else:
        for item, pointer in reader.objects(body.get("input"), "/input"):
            _read_item(item, pointer, reader)
    read_choice(body, reader)


def _read_item(item: JsonObject, pointer: str, reader: RequestReader) -> None:
    kind = as_string(item.get("type")) or ("message" if "role" in item else "item_reference")
    if kind == "message":
        _read_message(item, pointer, reader)
    elif kind == "function_call":
        opaque = fields_beside(item, "type", "call_id", "name", "arguments")
        reader.add_call(item.get("call_id"), item.get("name"), item.get("arguments"), pointer, opaque)
    elif kind == "function_call_output":
        if not isinstance(item.get("output"), str | list):
            reader.wrong("A result needs `output`, as a string; serialise the JSON.", pointer)
        content = reader.result_content(item.get("output"), "output")
        reader.add_result(item.get("call_id") or item.get("id"), None, pointer, **content)
        if not item.get("call_id"):
            reader.wrong("A result needs `call_id`.", pointer)
    elif kind == "reasoning":
        pieces = as_list(item.get("summary")) or as_list(item.get("content"))
        text = "\n\n".join(as_string(as_object(piece).get("text")) for piece in pieces)
        reader.add("assistant", Reasoning(text=text, opaque=item), pointer)
    else:
        reader.add("assistant", Native(kind=kind, opaque=item), pointer)


def _read_message(item: JsonObject, pointer: str, reader: RequestReader) -> None:
    role = reader.role_of(item, pointer, _ROLES)
    if item.get("tool_calls"):
        reader.wrong("Responses takes each call as a `function_call` item, not in `tool_calls`.", pointer)
    if role != "assistant":
        reader.end_message()
        reader.add_content(role, item.get("content"), f"{pointer}/content")
        return
    for block, place in reader.blocks(item.get("content"), f"{pointer}/content"):
        if is_text(block):
            fields = {name: item.get(name) for name in ("id", "status", "phase")}
            opaque = present(**fields, annotations=block.get("annotations"))
            reader.add(role, Text(text=block["text"], opaque=opaque), place)
        else:
            reader.leave_out(f"the `{block.get('type')}` block of an assistant message", place)


def take_settings(rest: JsonObject) -> JsonObject:
    discard(rest, "store", False)
    discard(rest, "include", ["reasoning.encrypted_content"])
    return {
        "strict": has_strict_tool(rest.get("tools")),
        "max_tokens": take(rest, "max_output_tokens", int),
        "temperature": take(rest, "temperature", int, float),
        "reasoning_effort": take(rest, "reasoning.effort", str),
    }
