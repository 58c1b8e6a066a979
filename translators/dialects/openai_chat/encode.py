"""Spells a Chat Completions request. Ollama and Cohere borrow its tools and message pieces."""

from collections.abc import Iterator
from typing import Any

from translators.dialects.openai_chat.parse import BESIDE_TEXT
from translators.parts import Native, Reasoning, Text, ToolCall
from translators.request_codec.media import result_content
from translators.request_codec.plan import Plan, PlannedTool, Turn
from translators.request_codec.wire import as_text, nested, present
from translators.untyped import as_list, as_object, fields_beside
from translators.values import JsonObject


def encode_body(plan: Plan) -> JsonObject:
    target, profile = plan.target, plan.profile
    messages = _legacy_messages(plan) if target.legacy_functions else _messages(plan)
    body: JsonObject = {"model": target.model, "messages": [*system_messages(plan), *messages]}
    body |= _legacy_tools(plan) if target.legacy_functions else _tools(plan)
    for field, value in (
        (profile.max_tokens_field, target.max_tokens),
        ("temperature", target.temperature),
        (profile.effort_field, target.reasoning_effort or None),
    ):
        if value is not None:
            body |= nested(field, value)
    body["stream"] = target.stream
    if target.stream and profile.asks_for_usage:
        body["stream_options"] = {"include_usage": True}
    return body


def system_messages(plan: Plan) -> list[JsonObject]:
    return [{"role": "system", "content": plan.system}] if plan.system else []


def function_of(tool: PlannedTool) -> JsonObject:
    schema = {} if tool.schema is None else {"parameters": tool.schema}
    return {"name": tool.name, **present(description=tool.description), **schema}


def user_content(turn: Turn) -> Any:
    blocks = [
        {"type": "text", "text": part.text, **part.opaque} if isinstance(part, Text) else part.opaque
        for part in turn.parts
    ]
    return turn.text if blocks == [{"type": "text", "text": turn.text}] else blocks


def reasoning_fields(turn: Turn) -> JsonObject:
    """The message fields that a turn's reasoning arrived in, joined where it came in several parts."""
    fields: JsonObject = {}
    for part in turn.parts:
        if isinstance(part, Reasoning):
            for name, value in part.opaque.items():
                joins = isinstance(value, str | list) and type(fields.get(name)) is type(value)
                fields[name] = fields[name] + value if joins else value
    return fields


def assistant_message(turn: Turn) -> JsonObject:
    """Everything but the calls."""
    fields = reasoning_fields(turn)
    blocks = list(as_list(fields.pop("content", None)))
    for native in (part for part in turn.parts if isinstance(part, Native)):
        # A reply's sound and pictures come in fields of the message, and go back in them.
        if native.kind == "audio" and "type" not in native.opaque:
            fields |= native.opaque
        elif native.kind == "image" and native.opaque.get("type") != "image":
            fields.setdefault("images", []).append(native.opaque)
        else:
            blocks.append(native.opaque)
    texts = [part for part in turn.parts if isinstance(part, Text)]
    if any("cache_control" in part.opaque for part in texts):
        blocks += [
            {"type": "text", "text": p.text, **present(cache_control=p.opaque.get("cache_control"))} for p in texts
        ]
    elif blocks and turn.text:
        blocks.append({"type": "text", "text": turn.text})
    for part in texts:
        fields |= {name: value for name, value in part.opaque.items() if name in BESIDE_TEXT}
    return {"role": "assistant", "content": blocks or turn.text or (None if turn.calls else ""), **fields}


def tool_call(call: ToolCall) -> JsonObject:
    # Some hosts write out the empty `custom` half of the call's union, which is no part of a function call.
    extras = fields_beside(call.opaque, "index", "custom")
    if call.is_free_form:
        return {"id": call.id, **extras, "custom": {"name": call.name, "input": custom_input(call)}}
    return {"id": call.id, "type": "function", "function": _function_call(call), **extras}


def custom_input(call: ToolCall) -> str:
    return as_text(as_object(call.arguments).get("input", call.arguments_text))


def result_messages(turn: Turn) -> list[JsonObject]:
    return [
        {"role": "tool", "tool_call_id": result.call_id, "content": result_content(result, {"type": "text"})}
        | result.opaque
        for result in turn.results
    ]


def _function_call(call: ToolCall) -> JsonObject:
    return {"name": call.name, "arguments": call.arguments_text}


def _messages(plan: Plan) -> Iterator[JsonObject]:
    for turn in plan.turns:
        if turn.role == "assistant":
            yield assistant_message(turn) | present(tool_calls=[tool_call(call) for call in turn.calls])
        elif turn.role == "tool":
            yield from result_messages(turn)
        else:
            yield {"role": turn.role, "content": user_content(turn)}


def _legacy_messages(plan: Plan) -> Iterator[JsonObject]:
    """The legacy form has one call per message, so parallel calls become call, result, call, result."""
    calls: list[ToolCall] = []
    field = plan.profile.required_reasoning_field
    later_call = {"role": "assistant", "content": None, **({field: ""} if field and plan.tools else {})}
    for turn in plan.turns:
        if turn.role == "assistant":
            calls = turn.calls
            yield assistant_message(turn) | ({"function_call": _function_call(calls[0])} if calls else {})
        elif turn.role == "tool":
            for position, result in enumerate(turn.results):
                if 0 < position < len(calls):
                    yield later_call | {"function_call": _function_call(calls[position])}
                yield {"role": "function", "name": result.name, "content": as_text(result.content)}
        else:
            calls = []
            yield {"role": turn.role, "content": user_content(turn)}


def _tools(plan: Plan) -> JsonObject:
    tools = [
        {"type": "function", "function": function_of(tool) | present(strict=tool.strict or None), **tool.hints}
        for tool in plan.tools
    ]
    kind = tool.definition.get("type", "function") if (tool := plan.chosen_server_tool) else "function"
    named = {"type": kind, **({kind: {"name": plan.choice.name}} if kind in ("function", "custom") else {})}
    choice = {"auto": None, "named": named}.get(plan.choice.mode, plan.choice.mode)
    return present(tools=plan.beside_server_tools(tools), tool_choice=choice, parallel_tool_calls=plan.parallel_calls)


def _legacy_tools(plan: Plan) -> JsonObject:
    choice = {"none": "none", "named": {"name": plan.choice.name}}.get(plan.choice.mode)
    functions = [function_of(tool) for tool in plan.tools]
    return present(functions=functions, function_call=choice, tools=plan.beside_server_tools([]))
