"""Tells which dialect a raw request is in: by its address if that is known, else by the marks in its body."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

_ENDPOINTS = {
    "openai-chat": r"/chat/completions",
    "openai-responses": r"/responses",
    "anthropic": r"/messages(/count_tokens)?|/anthropic/models/[^/]+|/model/.*anthropic.*/invoke[\w-]*",
    "gemini": r"(:|%3A)(stream)?generateContent",
    "gemini-interactions": r"/interactions",
    "bedrock-converse": r"/converse(-stream)?",
    "ollama": r"/api/chat",
    "cohere": r"/v2/chat",
}
_FIELDS = {
    "openai-chat": "max_completion_tokens stream_options reasoning_effort parallel_tool_calls functions function_call",
    "openai-responses": "instructions max_output_tokens previous_response_id include reasoning",
    "anthropic": "system anthropic_version output_config",
    "gemini-interactions": "generation_config system_instruction previous_interaction_id",
    "bedrock-converse": "toolConfig inferenceConfig additionalModelRequestFields modelId",
    "ollama": "options keep_alive think format",
    "cohere": "strict_tools documents citation_options safety_mode",
}
_TYPES = {
    "openai-responses": "function_call_output reasoning message input_text output_text",
    "anthropic": "tool_use tool_result redacted_thinking",
    "gemini-interactions": "user_input model_output function_result thought",
}
# Asked only when the marks do not decide.
_MODELS = {"anthropic": r"claude-[^/]*", "cohere": r"command-.*", "gemini-interactions": r"(models/)?gemini-.*"}
_BY_HISTORY_FIELD = {
    "input": ("openai-responses", "gemini-interactions"),
    "messages": ("openai-chat", "anthropic", "bedrock-converse", "ollama", "cohere"),
}


def detect_request_dialect(body: Any, url: str = "") -> str | None:
    """The address wins over the body: a body in the wrong dialect is what `check_request` is there to find."""
    path = re.split("[?#]", url)[0].rstrip("/")
    for dialect, pattern in _ENDPOINTS.items():
        if re.search(f"({pattern})$", path, re.IGNORECASE):
            return dialect
    fields = as_object(body)
    if "contents" in fields:
        return "gemini"
    candidates = next((dialects for name, dialects in _BY_HISTORY_FIELD.items() if name in fields), None)
    if candidates is None:
        return None
    marks, model = Counter(_marks(fields)), as_string(fields.get("model"))
    return max(
        candidates, key=lambda dialect: (marks[dialect], bool(re.fullmatch(_MODELS.get(dialect, "(?!)"), model)))
    )


def _marks(body: JsonObject) -> Iterator[str]:
    yield from (dialect for dialect, names in _FIELDS.items() for name in names.split() if name in body)
    if body.get("tool_choice") in ("REQUIRED", "NONE"):
        yield "cohere"
    for tool in map(as_object, as_list(body.get("tools"))):
        if "input_schema" in tool:
            yield "anthropic"
        elif "function" in tool:
            yield from ("openai-chat", "ollama", "cohere")
        elif "strict" in tool:
            yield "openai-responses"
    for message in map(as_object, as_list(body.get("messages") or body.get("input"))):
        yield from _message_marks(message)


def _message_marks(message: JsonObject) -> Iterator[str]:
    if message.get("role") in ("system", "tool"):
        yield from ("openai-chat", "ollama", "cohere")
    if "tool_plan" in message:
        yield "cohere"
    calls = [as_object(as_object(call).get("function")) for call in as_list(message.get("tool_calls"))]
    if "tool_name" in message or any(isinstance(call.get("arguments"), dict) for call in calls):
        yield "ollama"
    if "tool_call_id" in message and "tool_name" not in message:
        yield from ("openai-chat", "cohere")
    blocks = list(map(as_object, as_list(message.get("content"))))
    if any(block and "type" not in block for block in blocks):
        yield "bedrock-converse"
    for item in (message, *blocks):
        yield from (dialect for dialect, kinds in _TYPES.items() if item.get("type") in kinds.split())
