"""Spells a generateContent request."""

from translators.findings import request_codes as codes
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.plan import Plan, PlannedTool, thinking_budget
from translators.request_codec.wire import as_text, objects_in, present
from translators.untyped import as_list
from translators.values import JsonObject


def encode_body(plan: Plan) -> JsonObject:
    target, field = plan.target, plan.profile.gemini_schema_field
    body = present(systemInstruction={"parts": [{"text": plan.system}]} if plan.system else None)
    body["contents"] = [
        {"role": "model" if turn.role == "assistant" else "user", "parts": [_part(part, plan) for part in turn.parts]}
        for turn in plan.turns
    ]
    declared = [{"functionDeclarations": [_declaration(tool, field) for tool in plan.tools]}] if plan.tools else []
    body |= present(tools=plan.beside_server_tools(declared))
    if mode := calling_mode(plan):
        names = [plan.choice.name] if plan.choice.mode == "named" else None
        body["toolConfig"] = {"functionCallingConfig": present(mode=mode.upper(), allowedFunctionNames=names)}
    config = present(maxOutputTokens=target.max_tokens, temperature=target.temperature, thinkingConfig=_thinking(plan))
    return body | present(generationConfig=config)


def calling_mode(plan: Plan) -> str | None:
    """Strict mode is a mode of its own here, and a forced call is always strict."""
    if plan.choice.mode == "auto":
        return "validated" if plan.strict else None
    return "none" if plan.choice.mode == "none" else "any"


def _thinking(plan: Plan) -> JsonObject:
    effort = plan.target.reasoning_effort
    if not effort:
        return {}
    if effort == "none":
        return {"thinkingBudget": 0}
    if not plan.profile.thinks_by_budget:
        return {"thinkingLevel": effort.upper(), "includeThoughts": True}
    budget = thinking_budget(effort)
    plan.report(codes.SETTING_SUPPLIED, f"The effort `{effort}` is sent as a thinking budget of {budget} tokens.")
    return {"thinkingBudget": budget, "includeThoughts": True}


def _declaration(tool: PlannedTool, schema_field: str) -> JsonObject:
    schema = {} if tool.schema is None else {schema_field: tool.schema}
    return {"name": tool.name, **present(description=tool.description), **schema, **tool.hints}


def _part(part: Part, plan: Plan) -> JsonObject:
    if isinstance(part, Text):
        return {"text": part.text, **part.opaque}
    if isinstance(part, ToolCall):
        return {"functionCall": {**present(id=part.id), "name": part.name, "args": part.arguments}, **part.opaque}
    if isinstance(part, ToolResult):
        head = {**present(id=part.call_id), "name": part.name or "unknown"}
        files = present(parts=[*as_list(part.opaque.get("parts")), *(media.opaque for media in part.media)])
        return {"functionResponse": head | {"response": _response(part, plan)} | part.opaque | files}
    return part.opaque


def _response(result: ToolResult, plan: Plan) -> JsonObject:
    content = result.content
    if any("$ref" in fields for fields in objects_in(content)):
        content = as_text(content)
        message = (
            f"The result of {result.name!r} holds `$ref`, "
            "which Gemini reads as a link to media, so the result is sent as text."
        )
        plan.report(codes.RESULT_REWRITTEN, message)
    if result.is_error:
        return {"error": content}
    # An object with neither of the two reserved keys is taken whole as the output.
    return content if isinstance(content, dict) and not content.keys() & {"output", "error"} else {"output": content}
