"""Spells a Messages request. Bedrock borrows Claude's tool choice and thinking fields."""

from typing import Any

from translators.findings import request_codes as codes
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.media import result_content
from translators.request_codec.plan import Plan, PlannedTool, thinking_budget
from translators.request_codec.wire import present
from translators.values import JsonObject

DEFAULT_MAX_TOKENS = 4096
# The last version that takes sampling parameters.
SAMPLING_VERSION = "2023-06-01"
SAMPLING_FIELDS = ("temperature", "top_p", "top_k")


def encode_body(plan: Plan) -> JsonObject:
    target = plan.target
    thinking = thinking_fields(plan)
    body: JsonObject = {"model": target.model, "max_tokens": _max_tokens(plan, thinking), **present(system=plan.system)}
    body["messages"] = [{"role": role, "content": _content(blocks)} for role, blocks in plan.alternating(_block)]
    tools = plan.beside_server_tools(list(map(_tool, plan.tools)))
    body |= present(tools=tools, tool_choice=tool_choice(plan), temperature=target.temperature)
    return body | thinking | {"stream": target.stream}


def tool_choice(plan: Plan) -> JsonObject:
    mode = plan.choice.mode
    switch = (
        {} if plan.parallel_calls is None or mode == "none" else {"disable_parallel_tool_use": not plan.parallel_calls}
    )
    if mode == "auto" and not switch:
        return {}
    return {"type": {"required": "any", "named": "tool"}.get(mode, mode), **present(name=plan.choice.name), **switch}


def thinking_fields(plan: Plan) -> JsonObject:
    effort = plan.target.reasoning_effort
    if not effort:
        return {}
    if effort == "none":
        return {"thinking": {"type": "disabled"}}
    if not plan.profile.thinks_by_budget:
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
    budget, limit = thinking_budget(effort), plan.target.max_tokens
    plan.report(codes.SETTING_SUPPLIED, f"The effort `{effort}` is sent as a thinking budget of {budget} tokens.")
    if limit is not None and limit <= budget:
        plan.report(codes.SETTING_REFUSED, f"The token limit, {limit}, must be above the thinking budget, {budget}.")
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


def _max_tokens(plan: Plan, thinking: JsonObject) -> int:
    if plan.target.max_tokens is not None:
        return plan.target.max_tokens
    limit: int = DEFAULT_MAX_TOKENS + thinking.get("thinking", {}).get("budget_tokens", 0)
    if "max_tokens" not in plan.target.extra_body:
        plan.report(codes.SETTING_SUPPLIED, f"This dialect needs a token limit; `max_tokens` is sent as {limit}.")
    return limit


def choose_version(plan: Plan, body: JsonObject) -> str:
    version = plan.profile.api_version
    if version == SAMPLING_VERSION or all(body.get(name) is None for name in SAMPLING_FIELDS):
        return version
    message = f"API version {version} refuses sampling parameters, so the request asks for version {SAMPLING_VERSION}."
    plan.report(codes.SETTING_SUPPLIED, message)
    return SAMPLING_VERSION


def _tool(tool: PlannedTool) -> JsonObject:
    head = {"name": tool.name, **present(description=tool.description), "input_schema": tool.schema}
    return head | present(strict=tool.strict or None) | tool.hints


def _content(blocks: list[JsonObject]) -> Any:
    return blocks[0]["text"] if len(blocks) == 1 and blocks[0].keys() == {"type", "text"} else blocks


def _block(part: Part) -> JsonObject:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text, **part.opaque}
    if isinstance(part, ToolCall):
        return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.arguments, **part.opaque}
    if isinstance(part, ToolResult):
        head = {"type": "tool_result", "tool_use_id": part.call_id, "content": result_content(part, {"type": "text"})}
        return head | present(is_error=part.is_error or None) | part.opaque
    return part.opaque
