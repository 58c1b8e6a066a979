"""Spells an Interactions request. Nothing is stored at the provider, so every step is replayed."""

from typing import Any

from translators.dialects.gemini.encode import calling_mode
from translators.dialects.openai_chat.encode import function_of
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.media import result_content
from translators.request_codec.plan import Plan, Turn
from translators.request_codec.wire import present
from translators.values import JsonObject


def encode_body(plan: Plan) -> JsonObject:
    target = plan.target
    config = present(
        tool_choice=_tool_choice(plan),
        max_output_tokens=target.max_tokens,
        temperature=target.temperature,
        thinking_level=target.reasoning_effort,
        thinking_summaries="auto" if target.reasoning_effort else None,
        stream_function_call_arguments=True if target.stream and plan.tools else None,
    )
    body: JsonObject = {"model": target.model, **present(system_instruction=plan.system)}
    body["input"] = [step for turn in plan.turns for step in _steps(turn)]
    tools = [{"type": "function", **function_of(tool), **tool.hints} for tool in plan.tools]
    body |= present(tools=plan.beside_server_tools(tools), generation_config=config)
    if not target.extra_body.get("background"):
        body["store"] = False
    return body | {"stream": target.stream}


def _tool_choice(plan: Plan) -> Any:
    if plan.choice.mode == "named":
        return {"allowed_tools": {"mode": "any", "tools": [plan.choice.name]}}
    return calling_mode(plan)


def _steps(turn: Turn) -> list[JsonObject]:
    if turn.role == "user":
        return [{"type": "user_input", "content": list(map(_content, turn.parts))}]
    return list(map(_step, turn.parts))


def _content(part: Part) -> JsonObject:
    return {"type": "text", "text": part.text, **part.opaque} if isinstance(part, Text) else part.opaque


def _step(part: Part) -> JsonObject:
    if isinstance(part, Text):
        return {"type": "model_output", "content": [_content(part)]}
    if isinstance(part, ToolCall):
        return {"type": "function_call", "id": part.id, "name": part.name, "arguments": part.arguments, **part.opaque}
    if isinstance(part, ToolResult):
        head = {"type": "function_result", "call_id": part.call_id, **present(name=part.name)}
        is_object = isinstance(part.content, dict) and not part.media
        result = part.content if is_object else result_content(part, {"type": "text"})
        return head | {"result": result} | present(is_error=part.is_error or None) | part.opaque
    if part.opaque.get("type") in ("image", "audio", "video", "document"):
        return {"type": "model_output", "content": [part.opaque]}
    return part.opaque
