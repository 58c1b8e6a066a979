"""Reads a Cohere Chat v2 request."""

from translators.dialects.openai_chat.parse import ROLES, read_message
from translators.profile_fields import Profile
from translators.request_codec.reader import RequestReader
from translators.request_codec.wire import take
from translators.values import JsonObject

HISTORY_FIELD = "messages"
CONVERSATION_FIELDS: tuple[str, ...] = ("messages", "tools", "tool_choice")


def read_body(body: JsonObject, reader: RequestReader) -> None:
    for message, pointer in reader.messages_in(body.get("messages"), "/messages"):
        read_message(reader.start_message(message, pointer, ROLES), message, pointer, reader, ("tool_plan",))
    reader.choose(body.get("tool_choice"), "/tool_choice")


def take_settings(rest: JsonObject, profile: Profile) -> JsonObject:
    switched_off = rest.get("thinking") == {"type": "disabled"}
    if switched_off:
        del rest["thinking"]
    return {
        "strict": bool(take(rest, "strict_tools", bool)),
        "max_tokens": take(rest, "max_tokens", int),
        "temperature": take(rest, "temperature", int, float),
        "reasoning_effort": "none" if switched_off else None,
    }
