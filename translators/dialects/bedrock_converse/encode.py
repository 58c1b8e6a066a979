"""Spells a Converse request."""

from translators.dialects.anthropic import encode as claude
from translators.findings import request_codes as codes
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.plan import Plan, PlannedTool
from translators.request_codec.wire import as_text, present
from translators.values import JsonObject

_SEE_FILE = "See the attached file."


def encode_body(plan: Plan) -> JsonObject:
    target = plan.target
    native = _native_fields(plan)
    body = present(system=[{"text": plan.system}] if plan.system else None)
    body["messages"] = [
        {"role": role, "content": _with_text(blocks, plan)} for role, blocks in plan.alternating(_block)
    ]
    choice = {"required": {"any": {}}, "named": {"tool": {"name": plan.choice.name}}}.get(plan.choice.mode)
    tools = plan.beside_server_tools(list(map(_tool, plan.tools)))
    body |= present(
        toolConfig=present(tools=tools, toolChoice=None if "tool_choice" in native else choice),
        inferenceConfig=present(maxTokens=target.max_tokens, temperature=target.temperature),
        outputConfig=native.pop("output_config", None),
        additionalModelRequestFields=native,
    )
    return body


def _with_text(blocks: list[JsonObject], plan: Plan) -> list[JsonObject]:
    fields = {name for block in blocks for name in block}
    if "document" not in fields or "text" in fields or plan.target.as_authored:
        return blocks
    plan.report(codes.TEXT_ADDED, f"{plan.label} refuses a document with no text beside it, so {_SEE_FILE!r} is added.")
    return [*blocks, {"text": _SEE_FILE}]


def _native_fields(plan: Plan) -> JsonObject:
    """What Converse has no field for, in the model's own words, and the effort as `output_config`."""
    if plan.profile.takes_claude_fields:
        needed = plan.choice.mode == "none" or plan.parallel_calls is not None
        return present(tool_choice=claude.tool_choice(plan) if needed else None) | claude.thinking_fields(plan)
    effort = plan.target.reasoning_effort
    if effort == "none":
        hint = "Put the model's own field under `additionalModelRequestFields` in the extra JSON."
        plan.report(codes.SETTING_NOT_SENT, "Converse has no setting that turns this model's reasoning off.", hint=hint)
        return {}
    return present(output_config=present(effort=effort))


def _tool(tool: PlannedTool) -> JsonObject:
    spec = {"name": tool.name, **present(description=tool.description), "inputSchema": {"json": tool.schema}}
    return {"toolSpec": spec | present(strict=tool.strict or None) | tool.hints}


def _block(part: Part) -> JsonObject:
    if isinstance(part, Text):
        return {"text": part.text}
    if isinstance(part, ToolCall):
        return {"toolUse": {"toolUseId": part.id, "name": part.name, "input": part.arguments, **part.opaque}}
    if isinstance(part, ToolResult):
        content = {"json": part.content} if isinstance(part.content, dict) else {"text": as_text(part.content)}
        is_blank = part.media and not as_text(part.content).strip()
        blocks = [*([] if is_blank else [content]), *(media.opaque for media in part.media)]
        status = present(status="error" if part.is_error else None)
        return {"toolResult": {"toolUseId": part.call_id, "content": blocks, **status, **part.opaque}}
    return part.opaque
