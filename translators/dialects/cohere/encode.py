"""Spells a Cohere Chat v2 request."""

from translators.dialects.openai_chat import encode as chat
from translators.findings import request_codes as codes
from translators.request_codec.plan import Plan, Turn, thinking_budget
from translators.request_codec.wire import present
from translators.untyped import fields_beside
from translators.values import JsonObject


def encode_body(plan: Plan) -> JsonObject:
    target = plan.target
    messages = chat.system_messages(plan) + [message for turn in plan.turns for message in _messages(turn)]
    settings = present(
        tools=plan.beside_server_tools([{"type": "function", "function": chat.function_of(t)} for t in plan.tools]),
        tool_choice=None if plan.choice.mode == "auto" else plan.choice.mode.upper(),
        strict_tools=plan.strict or None,
        max_tokens=target.max_tokens,
        temperature=target.temperature,
        thinking=_thinking(plan),
    )
    return {"model": target.model, "messages": messages, **settings, "stream": target.stream}


def _thinking(plan: Plan) -> JsonObject:
    effort = plan.target.reasoning_effort
    if not effort:
        return {}
    if effort == "none":
        return {"type": "disabled"}
    budget = thinking_budget(effort)
    plan.report(codes.SETTING_SUPPLIED, f"The effort `{effort}` is sent as a thinking budget of {budget} tokens.")
    return {"type": "enabled", "token_budget": budget}


def _messages(turn: Turn) -> list[JsonObject]:
    if turn.role == "tool":
        return chat.result_messages(turn)
    if turn.role == "assistant":
        return [fields_beside(chat.assistant_message(turn)) | present(tool_calls=list(map(chat.tool_call, turn.calls)))]
    return [{"role": turn.role, "content": chat.user_content(turn)}]
