"""What shared code knows about Chat Completions."""

from typing import Any

from translators.dialects.anthropic.spec import CACHE_MARK
from translators.dialects.gemini.spec import SKIP_SIGNATURE
from translators.dialects.openai_chat import check, decode, encode, parse
from translators.dialects.openai_chat.media import MEDIA
from translators.routes import Route
from translators.specification import Dialect, Likeness, RequestMarks, Signing, ToolForm
from translators.untyped import as_object, as_string
from translators.values import JsonObject

OPENAI_TRAITS: JsonObject = {
    "strict_schema_rules": "openai-strict",
    "has_parallel_switch": True,
    "takes_arguments_as_text": True,
}


def is_nested_tool(tool: JsonObject) -> bool:
    return "function" in tool and "input_schema" not in tool


def has_chat_role(message: JsonObject) -> bool:
    return message.get("role") in ("system", "tool")


def count_chat_marks(message: JsonObject) -> int:
    return has_chat_role(message) + ("tool_call_id" in message and "tool_name" not in message)


def takes_openai_choice(choice: Any, *, is_nested: bool) -> bool:
    fields = as_object(choice)
    if not fields:
        return choice in ("auto", "none", "required")
    if fields.get("type") == "function":
        return "name" in (as_object(fields.get("function")) if is_nested else fields)
    if fields.get("type") == "allowed_tools":
        return ("allowed_tools" if is_nested else "tools") in fields
    return fields.get("type") not in (None, "auto", "none", "required", "any", "tool")


def _reply_likeness(payload: JsonObject, kind: str) -> Likeness:
    if "choices" in payload or as_string(payload.get("object")).startswith("chat.completion"):
        return Likeness.PROOF
    return Likeness.NONE


DIALECT = Dialect(
    "openai-chat",
    "OpenAI Chat Completions",
    "openai",
    route=Route("/chat/completions"),
    encode_body=encode.encode_body,
    parser=parse,
    media=MEDIA,
    reply_reader=decode.ChatReader,
    request_marks=RequestMarks(
        fields=(
            "max_completion_tokens",
            "stream_options",
            "reasoning_effort",
            "parallel_tool_calls",
            "functions",
            "function_call",
        ),
        in_tool=is_nested_tool,
        in_message=count_chat_marks,
    ),
    reply_likeness=_reply_likeness,
    traits=OPENAI_TRAITS | {"lenient_schema_rules": "openai-chat", "system_as_message": True},
    legacy_traits={
        "tool_choices": ("auto", "none", "named"),
        "strict_schema_rules": None,
        "has_parallel_switch": False,
        "tool_hints": (),
    },
    tool_form=ToolForm(
        choice_example='"auto", "none", "required" or {"type": "function", "function": {"name"}}',
        takes_choice=lambda choice: takes_openai_choice(choice, is_nested=True),
    ),
    checks=(check.check_messages, check.check_settings),
    # Google and OpenRouter carry signed reasoning in this dialect.
    signing=Signing(
        fields=("signature", "thought_signature"),
        sealed_types=("reasoning.encrypted",),
        placeholder={"extra_content": {"google": {"thought_signature": SKIP_SIGNATURE}}},
    ),
    # Gateways pass Claude's marks on.
    cache_mark=CACHE_MARK,
    unsendable_calls=("custom",),
)
