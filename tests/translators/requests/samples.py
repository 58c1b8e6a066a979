"""Synthetic conversations, and the recorded traffic beside the checkout when it is there."""

import json
from pathlib import Path

import pytest

from translators.conversation import Conversation, Message, ToolChoice
from translators.parts import Reasoning, Text, ToolCall, ToolResult
from translators.profiles import issuer_of
from translators.providers import PROVIDERS
from translators.target import Target
from translators.tool import Tool

RECORDINGS = Path(__file__).resolve().parents[4] / "shared" / "recordings"
needs_recordings = pytest.mark.skipif(not RECORDINGS.is_dir(), reason="../shared/recordings is not beside the checkout")

TIDE = Tool(
    name="get_tide",
    description="The next high tide at a port.",
    parameters={"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]},
)
BERTHS = Tool(
    name="harbour.list-berths",
    description="Free berths.",
    parameters={
        "type": "object",
        "properties": {
            "depth": {"type": "number", "minimum": 0},
            "crew": {"type": "array", "items": {"type": "object", "properties": {"name": {"type": "string"}}}},
        },
    },
)
SIGNATURE = "c2VhbGVkLXN0YXRl"

# Signed state as each dialect's decoder stores it: the reasoning part's opaque fields, then the first call's.
STATE = {
    "openai-chat": ({"reasoning_details": [{"type": "reasoning.encrypted", "data": SIGNATURE}]}, {}),
    "openai-responses": (
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE},
        {"id": "fc_1", "status": "completed"},
    ),
    "anthropic": ({"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE}, {}),
    "gemini": ({"text": "Hm.", "thought": True}, {"thoughtSignature": SIGNATURE}),
    "gemini-interactions": ({"type": "thought", "signature": SIGNATURE}, {}),
    "bedrock-converse": ({"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": SIGNATURE}}}, {}),
    "ollama": ({"thinking": SIGNATURE}, {}),
    "cohere": ({"tool_plan": SIGNATURE}, {}),
}


def said(role, *parts, issuer=None):
    return Message(role=role, parts=tuple(Text(text=p) if isinstance(p, str) else p for p in parts), issuer=issuer)


def call(call_id, name="get_tide", **fields):
    defaults = {"provider_id": call_id, "arguments": {"port": "Cádiz"}, "arguments_text": '{"port": "Cádiz"}'}
    return ToolCall(id=call_id, name=name, **(defaults | fields))


def result(call_id, content="at noon", **fields):
    return ToolResult(call_id=call_id, content=content, **fields)


def chat(*messages, tools=(TIDE,), choice="auto", name=None, **fields):
    messages = messages or (said("user", "When is high tide?"),)
    return Conversation(messages=messages, tools=tools, tool_choice=ToolChoice(mode=choice, name=name), **fields)


def one_call(the_call, the_result=None, issuer=None, **fields):
    turns = said("assistant", the_call, issuer=issuer), said("tool", the_result or result(the_call.id))
    return chat(said("user", "When?"), *turns, **fields)


def signed_history(target):
    """Reasoning, text and two parallel calls from `target`, with a structured result and a failed one."""
    reasoning, on_call = STATE[target.dialect]
    parts = Reasoning(text="Hm.", opaque=reasoning), "Looking.", call("a1", opaque=on_call), call("b2", BERTHS.name)
    return chat(
        said("user", "When is high tide?"),
        said("assistant", *parts, issuer=issuer_of(target)),
        said("tool", result("a1", {"hour": 12}), result("b2", "no harbour", is_error=True)),
        said("assistant", "At noon.", issuer=issuer_of(target)),
        said("user", "Thanks."),
        tools=(TIDE, BERTHS),
        system="Be brief.",
    )


def codes(findings):
    return [finding.code for finding in findings]


def recorded(file_name):
    """Each recorded request of this name, with its folder and the target that accepted it."""
    for path in sorted(RECORDINGS.glob(f"*/*/{file_name}")):
        case = json.loads(path.with_name("case.json").read_bytes())
        provider = case["provider"] if case["provider"] in PROVIDERS else "custom"
        yield path.parent, json.loads(path.read_bytes()), Target(case["dialect"], provider, case["model"] or "model")
