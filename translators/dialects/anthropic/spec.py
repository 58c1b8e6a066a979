"""What shared code knows about Messages."""

from typing import Any

from translators.dialects.anthropic import check, decode, encode, parse
from translators.dialects.anthropic.media import MEDIA
from translators.request_codec import tool_shapes
from translators.routes import Route
from translators.specification import Dialect, Likeness, Listing, RequestMarks, Signing, ToolForm
from translators.untyped import as_object
from translators.values import JsonObject

CONTENT_BLOCK_TRAITS: JsonObject = {
    "needs_unique_call_ids": True,
    "takes_blank_text": False,
    "takes_system_messages": False,
    "refused_efforts": ("minimal",),
}
CACHE_MARK = ("cache_control", "ephemeral")
_EVENT_TYPES = ("message_start", "message_delta", "message_stop", "content_block_")


def _reply_likeness(payload: JsonObject, kind: str) -> Likeness:
    if kind.startswith(_EVENT_TYPES) or ("content" in payload and (kind == "message" or "stop_reason" in payload)):
        return Likeness.SHAPE
    return Likeness.HINT if kind == "error" and {"error", "request_id"} <= payload.keys() else Likeness.NONE


def _takes_choice(choice: Any) -> bool:
    fields = as_object(choice)
    return fields.get("type") in ("auto", "none", "any") or (fields.get("type") == "tool" and "name" in fields)


DIALECT = Dialect(
    "anthropic",
    "Anthropic Messages",
    "anthropic",
    route=Route(
        "/messages",
        # Counting tokens, and Claude at Vertex AI and at Bedrock.
        relatives=r"/messages/count_tokens|/anthropic/models/[^/]+|/model/.*anthropic.*/invoke[\w-]*",
        adds_version=True,
    ),
    key_header=("x-api-key", ""),
    beta_header="anthropic-beta",
    version_header="anthropic-version",
    choose_version=encode.choose_version,
    listing=Listing(query="limit=1000", cursor_parameter="after_id"),
    encode_body=encode.encode_body,
    parser=parse,
    media=MEDIA,
    reply_reader=decode.AnthropicReader,
    request_marks=RequestMarks(
        fields=("system", "anthropic_version", "output_config"),
        types=("tool_use", "tool_result", "redacted_thinking"),
        in_tool=lambda tool: "input_schema" in tool,
        models=r"claude-[^/]*",
    ),
    reply_likeness=_reply_likeness,
    traits={
        **CONTENT_BLOCK_TRAITS,
        "lenient_schema_rules": "anthropic",
        "strict_schema_rules": "anthropic-strict",
        "tool_name_length": 128,
        "call_id_pattern": "[A-Za-z0-9_-]+",
        "has_parallel_switch": True,
        "has_error_flag": True,
        "joins_messages": True,
        "tool_hints": ("cache_control", "defer_loading", "eager_input_streaming", "input_examples", "allowed_callers"),
    },
    tool_form=ToolForm(
        tool_shapes.INPUT_SCHEMA,
        choice_example='{"type": "auto"}, {"type": "none"}, {"type": "any"} or {"type": "tool", "name"}',
        takes_choice=_takes_choice,
    ),
    checks=(check.check_messages, check.check_cache_marks, check.check_deferred_tools, check.check_settings),
    signing=Signing(fields=("signature",), sealed_types=("redacted_thinking",)),
    cache_mark=CACHE_MARK,
)
