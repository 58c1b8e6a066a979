"""Spells a Responses request. Nothing is stored at the provider, so every item is replayed."""

from translators.dialects.openai_chat.encode import function_of
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.plan import Plan, Spelled, Turn
from translators.request_codec.wire import as_text, present
from translators.untyped import fields_beside
from translators.values import JsonObject


def encode_body(plan: Plan) -> Spelled:
    target, profile = plan.target, plan.profile
    body: JsonObject = {"model": target.model}
    items: list[JsonObject] = []
    if plan.system and profile.system_as_message:
        items.append({"role": "developer", "content": plan.system})
    elif plan.system:
        body["instructions"] = plan.system
    for turn in plan.turns:
        if turn.role in ("assistant", "tool"):
            items += _output_items(turn)
        else:
            items += _input_items(turn)
    named = {"type": "function", "name": plan.choice.name}
    body["input"] = items
    body |= present(
        # Left out, `strict` means "make it strict if possible", so it is always sent.
        tools=[{"type": "function", **function_of(tool), "strict": tool.strict, **tool.hints} for tool in plan.tools],
        tool_choice={"auto": None, "named": named}.get(plan.choice.mode, plan.choice.mode),
        parallel_tool_calls=plan.parallel_calls,
        max_output_tokens=target.max_tokens,
        temperature=target.temperature,
        reasoning=present(effort=target.reasoning_effort),
        include=["reasoning.encrypted_content"] if profile.asks_for_encrypted_reasoning else None,
    )
    return Spelled(body | {"store": False, "stream": target.stream}, "/tools/{}/parameters")


def _input_items(turn: Turn) -> list[JsonObject]:
    blocks = [
        {"type": "input_text", "text": part.text, **part.opaque} if isinstance(part, Text) else part.opaque
        for part in turn.parts
    ]
    plain = blocks == [{"type": "input_text", "text": turn.text}]
    return [{"role": turn.role, "content": turn.text if plain else blocks}]


def _output_items(turn: Turn) -> list[JsonObject]:
    items: list[JsonObject] = []
    for item in map(_item, turn.parts):
        # The texts of one message item are separate parts, and its id may appear only once.
        if items and item.get("type") == "message" == items[-1].get("type") and item.get("id") == items[-1].get("id"):
            items[-1] = items[-1] | {"content": items[-1]["content"] + item["content"]}
        else:
            items.append(item)
    return items


def _item(part: Part) -> JsonObject:
    if isinstance(part, Text):
        return _message(part)
    if isinstance(part, ToolCall):
        call = {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": part.arguments_text}
        return call | fields_beside(part.opaque, *call)
    if isinstance(part, ToolResult):
        return {"type": "function_call_output", "call_id": part.call_id, "output": as_text(part.content), **part.opaque}
    return fields_beside(part.opaque)


def _message(part: Text) -> JsonObject:
    phase = present(phase=part.opaque.get("phase"))
    if not part.opaque.get("id"):
        return {"role": "assistant", "content": part.text, **phase}
    block = {"type": "output_text", "text": part.text, "annotations": part.opaque.get("annotations") or []}
    head = {"type": "message", "id": part.opaque["id"], "role": "assistant"}
    return head | {"status": part.opaque.get("status") or "completed", "content": [block], **phase}
