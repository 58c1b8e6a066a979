"""What hosts of Chat Completions refuse in a body."""

from typing import Any

from translators.findings import refusal_codes as codes
from translators.request_codec.media import text_without_bytes
from translators.request_codec.review import Review, located, removing, replacing, setting
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

_TEXT: JsonObject = {"type": "text"}
_OTHER_DIALECTS_BLOCKS = ("tool_use", "tool_result", "tool-call", "tool-result", "input_text", "output_text", "image")
# Mistral's.
_BARE_TYPES = ("reference", "file", "tool_reference")
_UNFORCED = ("auto", "none")


def check_messages(review: Review) -> None:
    messages = list(located(review.body, "messages"))
    for message, pointer in messages:
        _check_content(message, pointer, review)
        if message.get("tool_calls") == []:
            text = f"{review.label} refuses `tool_calls` as an empty list."
            review.add(codes.EMPTY_CALL_LIST, text, f"{pointer}/tool_calls", removing(message, "tool_calls"))
        for call, place in located(message, "tool_calls", pointer):
            if "type" not in call:
                review.add(codes.FIELD_MISSING, f'{review.label} needs `"type": "function"` on a call.', place)
            if isinstance(call.get("function"), dict) and call["function"].get("arguments") is None:
                review.add(
                    codes.FIELD_MISSING,
                    f'{review.label} needs `arguments` on every call. Use "{{}}" if there are none.',
                    place,
                )
    for last, pointer in messages[-1:]:
        if last.get("role") == "assistant" and not last.get("prefix") and not last.get("tool_calls"):
            text = f"{review.label} accepts an assistant message as the last message only if it has `prefix: true`."
            review.add(codes.ENDS_WITH_ASSISTANT, text, pointer)


def _check_content(message: JsonObject, pointer: str, review: Review) -> None:
    content, role, place = message.get("content"), message.get("role"), f"{pointer}/content"
    has_more = any(message.get(name) for name in ("tool_calls", "function_call", "audio", "refusal"))
    if content is None and not has_more and role != "function":
        review.add(codes.EMPTY_MESSAGE, f"{review.label} refuses a message with no `content` and no call.", pointer)
    if any(map(_is_untyped, as_list(content))):
        mend = setting(message, "content", text_without_bytes(content), "The list is sent as JSON text.")
        text = f"{review.label} needs `content` to be a string, or blocks of the types that it supports."
        review.add(codes.UNTYPED_BLOCK, text, place, mend)
        return
    for block, at in located(message, "content", pointer):
        kind = as_string(block.get("type"))
        if role == "tool" and kind != "text" and codes.RESULT_NOT_TEXT.code in review.profile.refuses:
            mend = replacing(block, _TEXT | {"text": f"({kind} left out)"}, "A short text note is sent in its place.")
            review.add(
                codes.RESULT_NOT_TEXT, f"{review.label} accepts only text in a tool result, not `{kind}`.", at, mend
            )
        else:
            review.check_block(kind, block, at, _TEXT)


def _is_untyped(block: Any) -> bool:
    kind = as_object(block).get("type")
    # A block holds its content under its type's name; a record with a `type` column does not.
    return not isinstance(kind, str) or kind in _OTHER_DIALECTS_BLOCKS or not (kind in block or kind in _BARE_TYPES)


def check_settings(review: Review) -> None:
    body = review.body
    for name, needed in (("parallel_tool_calls", "tools"), ("tool_choice", "tools"), ("stream_options", "stream")):
        # A forced choice with no tools is reported in every dialect.
        if body.get(name) is not None and not body.get(needed) and (name != "tool_choice" or body[name] in _UNFORCED):
            text = f"{review.label} takes `{name}` only together with `{needed}`."
            review.add(codes.SETTING_OUT_OF_PLACE, text, f"/{name}", removing(body, name))
