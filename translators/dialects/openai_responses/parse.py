"""Reads a Responses request. Items from the model that follow one another make one assistant message."""

from translators.dialects.openai_chat.parse import read_choice
from translators.parts import Native, Reasoning, Text
from translators.profile_fields import Profile
from translators.request_codec.reader import RequestReader, Role, is_text
from translators.request_codec.tool_shapes import functions_of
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
        for item, pointer in reader.messages_in(body.get("input"), "/input"):
            _read_item(item, pointer, reader)
    read_choice(body, reader)
    if body.get("store") is None and not needs_store(body):
        reader.changed_default(
            "This request leaves `store` unset, so the provider stores its reply. Toolwire sends `store: false`.",
            "/store",
        )
    if unsaid := [each for each in functions_of(body) if each.fields.get("strict") is None]:
        message = (
            f"`strict` is not set on {len(unsaid)} of the tools, so OpenAI makes them strict where it can. "
            "Toolwire sends `strict: false` unless strict mode is on."
        )
        reader.changed_default(message, f"{unsaid[0].pointer}/strict")


def is_stored_item(item: JsonObject) -> bool:
    kind = item.get("type", "item_reference" if item.keys() == {"id"} else None)
    return kind in ("reasoning", "item_reference") and bool(item.get("id")) and not item.get("encrypted_content")


def needs_store(body: JsonObject) -> bool:
    items = map(as_object, as_list(body.get("input")))
    return bool(body.get("background") or body.get("conversation")) or any(map(is_stored_item, items))


def _read_item(item: JsonObject, pointer: str, reader: RequestReader) -> None:
    kind = as_string(item.get("type")) or ("message" if "role" in item else "item_reference")
    if kind == "message":
        _read_message(item, pointer, reader)
    elif kind == "function_call":
        opaque = fields_beside(item, "type", "call_id", "name", "arguments")
        reader.add_call(item.get("call_id"), item.get("name"), item.get("arguments"), pointer, opaque)
    elif kind == "custom_tool_call":
        opaque = fields_beside(item, "call_id", "name", "input")
        reader.add_custom_call(item.get("call_id"), item.get("name"), item.get("input"), pointer, opaque)
    elif kind in ("function_call_output", "custom_tool_call_output"):
        if not isinstance(item.get("output"), str | list):
            reader.wrong("A result needs `output`, as a string; serialise the JSON.", pointer)
        content = reader.result_content(item.get("output"), "output")
        rest = fields_beside(item, "type", "call_id", "output", *([] if item.get("call_id") else ["id"]))
        discard(rest, "status", "completed")
        content["opaque"] = content.get("opaque", {}) | rest
        reader.add_result(item.get("call_id") or item.get("id"), None, pointer, **content)
        if not item.get("call_id"):
            reader.wrong("A result needs `call_id`.", pointer)
    elif kind == "reasoning":
        pieces = as_list(item.get("summary")) or as_list(item.get("content"))
        text = "\n\n".join(as_string(as_object(piece).get("text")) for piece in pieces)
        reader.add("assistant", Reasoning(text=text, opaque=item), pointer)
    else:
        reader.add("assistant", Native(kind=kind, opaque=item), pointer)
        if kind in ("additional_tools", "tool_search_output"):
            reader.loaded_tools.append((item.get("tools"), f"{pointer}/tools"))


def _read_message(item: JsonObject, pointer: str, reader: RequestReader) -> None:
    role = reader.role_of(item, pointer, _ROLES)
    if item.get("tool_calls"):
        reader.wrong("The Responses API takes each call as a `function_call` item, not in `tool_calls`.", pointer)
    if role != "assistant":
        reader.end_message()
        reader.add_content(role, item.get("content"), f"{pointer}/content")
        reader.leave_out_rest(item, pointer, "type", "role", "content", "status")
        return
    reader.leave_out_rest(item, pointer, "type", "role", "content", "id", "status", "phase", "tool_calls")
    for block, place in reader.blocks(item.get("content"), f"{pointer}/content"):
        if is_text(block):
            fields = {name: item.get(name) for name in ("id", "status", "phase")}
            opaque = present(**fields, annotations=block.get("annotations"))
            if block["text"] or item.get("id"):
                reader.add(role, Text(text=block["text"], opaque=opaque), place)
            reader.leave_out_rest(block, place, "type", "text", "annotations")
        else:
            reader.leave_out(f"the `{block.get('type')}` block of an assistant message", place)


def take_settings(rest: JsonObject, profile: Profile) -> JsonObject:
    if not needs_store(rest):
        discard(rest, "store", False)
    discard(rest, "include", ["reasoning.encrypted_content"])
    return {
        "max_tokens": take(rest, "max_output_tokens", int),
        "temperature": take(rest, "temperature", int, float),
        "reasoning_effort": take(rest, "reasoning.effort", str),
    }
