"""Reads an Interactions request, in steps or in the earlier form of turns with a role."""

from translators.parts import Reasoning
from translators.profile_fields import Profile
from translators.request_codec.reader import RequestReader, Role
from translators.request_codec.wire import discard, take
from translators.untyped import as_list, as_object, as_string, fields_beside
from translators.values import JsonObject

HISTORY_FIELD = "input"
CONVERSATION_FIELDS: tuple[str, ...] = ("input", "system_instruction", "tools", "generation_config.tool_choice")

_ROLES: dict[str, Role] = {"user": "user", "model": "assistant"}
_CONTENT_TYPES = ("text", "image", "audio", "video", "document")


def read_body(body: JsonObject, reader: RequestReader) -> None:
    reader.add_content("system", body.get("system_instruction"), "/system_instruction")
    steps = body.get("input")
    for step, pointer in [(steps, "/input")] if isinstance(steps, dict) else reader.blocks(steps, "/input"):
        _read_step("user" if step.get("type") in _CONTENT_TYPES else "assistant", step, pointer, reader)
    choice, pointer = as_object(body.get("generation_config")).get("tool_choice"), "/generation_config/tool_choice"
    allowed = as_object(as_object(choice).get("allowed_tools"))
    reader.choose(allowed.get("mode", choice), pointer, as_list(allowed.get("tools")))
    if body.get("store") is None and not body.get("background"):
        reader.changed_default(
            "This request leaves `store` unset, so the provider stores its reply. Toolwire sends `store: false`.",
            "/store",
        )


def _read_step(role: Role, step: JsonObject, pointer: str, reader: RequestReader) -> None:
    kind = step.get("type")
    if kind in ("user_input", "model_output") or "role" in step:
        if "role" in step:
            role = reader.start_message(step, pointer, _ROLES)
        elif kind == "user_input":
            role = "user"
            reader.end_message()
        for content, place in reader.blocks(step.get("content"), f"{pointer}/content"):
            _read_step(role, content, place, reader)
        reader.leave_out_rest(step, pointer, "type", "role", "content")
    elif kind == "function_call":
        opaque = fields_beside(step, "type", "id", "name", "arguments")
        reader.add_call(step.get("id"), step.get("name"), step.get("arguments"), pointer, opaque)
    elif kind == "function_result":
        fields = reader.result_content(step.get("result"), "result")
        rest = fields_beside(step, "type", "call_id", "name", "result", "is_error")
        fields["opaque"] = fields.get("opaque", {}) | rest
        reader.add_result(step.get("call_id"), step.get("name"), pointer, is_error=bool(step.get("is_error")), **fields)
    elif kind == "thought":
        text = "".join(as_string(as_object(piece).get("text")) for piece in as_list(step.get("summary")))
        reader.add("assistant", Reasoning(text=text, opaque=step), pointer)
    else:
        reader.add_block(role, step, pointer)


def take_settings(rest: JsonObject, profile: Profile) -> JsonObject:
    discard(rest, "store", False)
    discard(rest, "generation_config.stream_function_call_arguments", True)
    effort = take(rest, "generation_config.thinking_level", str)
    if effort:
        discard(rest, "generation_config.thinking_summaries", "auto")
    return {
        "strict": take(rest, "generation_config.tool_choice") == "validated",
        "max_tokens": take(rest, "generation_config.max_output_tokens", int),
        "temperature": take(rest, "generation_config.temperature", int, float),
        "reasoning_effort": effort,
    }
