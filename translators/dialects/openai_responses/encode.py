"""Spells a Responses request. Every item is replayed, so the provider need store nothing."""

from translators.dialects.openai_chat.encode import custom_input, function_of
from translators.dialects.openai_responses.parse import needs_store
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.media import result_content
from translators.request_codec.plan import Plan, PlannedTool, Turn
from translators.request_codec.wire import present
from translators.untyped import as_list, as_object, as_string, fields_beside
from translators.values import JsonObject


def encode_body(plan: Plan) -> JsonObject:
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
    body["input"] = _with_custom_outputs(items)
    body |= present(
        tools=_joined(plan.beside_server_tools(list(map(_tool, plan.tools)))),
        tool_choice={"auto": None, "named": _named_choice(plan)}.get(plan.choice.mode, plan.choice.mode),
        parallel_tool_calls=plan.parallel_calls,
        max_output_tokens=target.max_tokens,
        temperature=target.temperature,
        reasoning=present(effort=target.reasoning_effort),
        include=["reasoning.encrypted_content"] if profile.asks_for_encrypted_reasoning else None,
    )
    if not (plan.names_stored_items or needs_store(target.extra_body)):
        body["store"] = False
    return body | {"stream": target.stream}


def _tool(tool: PlannedTool) -> JsonObject:
    # Left out, `strict` means "make it strict if possible", so it is always sent.
    entry = {"type": "function", **function_of(tool), "strict": tool.strict, **fields_beside(tool.hints, "namespace")}
    namespace = as_object(tool.hints.get("namespace"))
    return {"type": "namespace", "description": "", **namespace, "tools": [entry]} if namespace else entry


def _joined(entries: list[JsonObject]) -> list[JsonObject]:
    """Each tool of a namespace comes in a copy of it."""
    joined: list[JsonObject] = []
    members: dict[str, list[JsonObject]] = {}
    for entry in entries:
        if entry.get("type") != "namespace":
            joined.append(entry)
            continue
        name = as_string(entry.get("name"))
        if name not in members:
            joined.append(entry | {"tools": members.setdefault(name, [])})
        members[name] += as_list(entry.get("tools"))
    return joined


def _named_choice(plan: Plan) -> JsonObject:
    if (tool := plan.chosen_server_tool) is None:
        return {"type": "function", "name": plan.choice.name}
    kind = tool.definition.get("type")
    return {"type": "custom", "name": tool.name} if kind in ("custom", "namespace") else {"type": kind}


def _with_custom_outputs(items: list[JsonObject]) -> list[JsonObject]:
    """The result of a free-form call has a type of its own."""
    custom = {as_string(item.get("call_id")) for item in items if item.get("type") == "custom_tool_call"}
    return [
        item | {"type": "custom_tool_call_output"}
        if item.get("type") == "function_call_output" and as_string(item.get("call_id")) in custom
        else item
        for item in items
    ]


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
    if isinstance(part, ToolCall) and part.is_free_form:
        return fields_beside(part.opaque) | {"call_id": part.id, "name": part.name, "input": custom_input(part)}
    if isinstance(part, ToolCall):
        call = {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": part.arguments_text}
        return call | fields_beside(part.opaque, *call)
    if isinstance(part, ToolResult):
        output = result_content(part, {"type": "input_text"})
        return {"type": "function_call_output", "call_id": part.call_id, "output": output, **part.opaque}
    return fields_beside(part.opaque)


def _message(part: Text) -> JsonObject:
    phase = present(phase=part.opaque.get("phase"))
    if not part.opaque.get("id"):
        return {"role": "assistant", "content": part.text, **phase}
    block = {"type": "output_text", "text": part.text, "annotations": part.opaque.get("annotations") or []}
    head = {"type": "message", "id": part.opaque["id"], "role": "assistant"}
    return head | {"status": part.opaque.get("status") or "completed", "content": [block], **phase}
