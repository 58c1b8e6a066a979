"""What shared code knows about Ollama's chat."""

from translators.dialects.ollama import decode, encode, parse
from translators.dialects.ollama.media import MEDIA
from translators.dialects.openai_chat.spec import has_chat_role, is_nested_tool
from translators.routes import Route
from translators.specification import Dialect, Likeness, Listing, RequestMarks
from translators.untyped import as_list, as_object
from translators.values import JsonObject


def _count_marks(message: JsonObject) -> int:
    calls = (as_object(as_object(call).get("function")) for call in as_list(message.get("tool_calls")))
    is_native = "tool_name" in message or any(isinstance(call.get("arguments"), dict) for call in calls)
    return has_chat_role(message) + is_native


def _reply_likeness(payload: JsonObject, kind: str) -> Likeness:
    if as_object(payload.get("message")) and payload.keys() & {"done", "created_at"}:
        return Likeness.HINT
    return Likeness.NONE


DIALECT = Dialect(
    "ollama",
    "Ollama Chat",
    "ollama",
    prefix="",
    route=Route("/api/chat", starts_at_root=True),
    listing=Listing("/api/tags"),
    encode_body=encode.encode_body,
    parser=parse,
    media=MEDIA,
    reply_reader=decode.OllamaReader,
    request_marks=RequestMarks(
        fields=("options", "keep_alive", "think", "format"), in_tool=is_nested_tool, in_message=_count_marks
    ),
    reply_likeness=_reply_likeness,
    traits={
        "lenient_schema_rules": "ollama",
        "tool_choices": ("auto",),
        "needs_call_ids": False,
        "needs_tool_type": False,
        "system_as_message": True,
        "refused_efforts": ("minimal", "xhigh"),
    },
)
