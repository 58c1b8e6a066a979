"""Reads a Converse request."""

from translators.dialects.anthropic import parse as claude
from translators.parts import Reasoning
from translators.profile_fields import Profile
from translators.request_codec.reader import RequestReader, Role, is_text
from translators.request_codec.wire import discard, take
from translators.untyped import as_list, as_object, as_string, fields_beside
from translators.values import JsonObject

HISTORY_FIELD = "messages"
CONVERSATION_FIELDS: tuple[str, ...] = ("messages", "system", "toolConfig", "additionalModelRequestFields.tool_choice")


def read_body(body: JsonObject, reader: RequestReader) -> None:
    reader.add_content("system", body.get("system"), "/system")
    for message, pointer in reader.messages_in(body.get("messages"), "/messages"):
        role = claude.start_message(message, pointer, reader)
        reader.leave_out_rest(message, pointer, "role", "content")
        if isinstance(message.get("content"), str):
            reader.wrong('Converse takes content as blocks, such as [{"text": …}].', f"{pointer}/content")
        for block, place in reader.blocks(message.get("content"), f"{pointer}/content"):
            _read_block(role, block, place, reader)
    if native := as_object(body.get("additionalModelRequestFields")).get("tool_choice"):
        claude.read_choice(native, "/additionalModelRequestFields/tool_choice", reader)
    choice = as_object(as_object(body.get("toolConfig")).get("toolChoice"))
    if "tool" in choice:
        reader.choose("required", "/toolConfig/toolChoice", [as_object(choice["tool"]).get("name")])
    elif choice:
        reader.choose(next(iter(choice)), "/toolConfig/toolChoice")


def _read_block(role: Role, block: JsonObject, pointer: str, reader: RequestReader) -> None:
    call, result = as_object(block.get("toolUse")), as_object(block.get("toolResult"))
    if call and call.get("type") != "server_tool_use":
        opaque = fields_beside(call, "toolUseId", "name", "input")
        reader.add_call(call.get("toolUseId"), call.get("name"), call.get("input"), pointer, opaque)
    elif result and role != "assistant":
        content = as_list(result.get("content"))
        structured = len(content) == 1 and "json" in as_object(content[0])
        fields = (
            {"content": content[0]["json"]} if structured else reader.result_content(result.get("content"), "content")
        )
        fields["opaque"] = fields.get("opaque", {}) | fields_beside(result, "toolUseId", "content", "status")
        reader.add_result(result.get("toolUseId"), None, pointer, is_error=result.get("status") == "error", **fields)
    elif "reasoningContent" in block:
        text = as_object(as_object(block["reasoningContent"]).get("reasoningText")).get("text")
        reader.add("assistant", Reasoning(text=as_string(text), opaque=block), pointer)
    elif is_text(block):
        reader.add_block(role, {"text": block["text"]}, pointer)
        reader.leave_out_rest(block, pointer, "type", "text")
    else:
        reader.add_block(role, block, pointer)


def take_settings(rest: JsonObject, profile: Profile) -> JsonObject:
    return {
        "max_tokens": take(rest, "inferenceConfig.maxTokens", int),
        "temperature": take(rest, "inferenceConfig.temperature", int, float),
        "reasoning_effort": _take_effort(rest, profile),
    }


def _take_effort(rest: JsonObject, profile: Profile) -> str | None:
    """Take only what encoding writes back the same: for Claude, an effort goes with adaptive thinking."""
    native = as_object(rest.get("additionalModelRequestFields"))
    if profile.takes_claude_fields and native.get("thinking") != {"type": "adaptive"}:
        return claude.take_effort(native)
    if effort := take(rest, "outputConfig.effort", str):
        discard(native, "thinking", {"type": "adaptive"})
        return str(effort)
    return claude.take_effort(native)
