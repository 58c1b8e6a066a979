"""Reads a request to Ollama's own chat endpoint."""

from translators.dialects.openai_chat.parse import ROLES, read_message
from translators.parts import Native
from translators.profile_fields import Profile
from translators.request_codec.reader import RequestReader
from translators.request_codec.wire import take
from translators.untyped import as_list, fields_beside
from translators.values import JsonObject

HISTORY_FIELD = "messages"
CONVERSATION_FIELDS: tuple[str, ...] = ("messages", "tools")


def read_body(body: JsonObject, reader: RequestReader) -> None:
    for message, pointer in reader.messages_in(body.get("messages"), "/messages"):
        role = reader.start_message(message, pointer, ROLES)
        found = [reader.read_media({"images": [image]}) for image in as_list(message.get("images"))]
        media = list(filter(None, found)) if all(found) and role in ("user", "tool") else []
        images = message.get("images") if media or role in ("user", "assistant") else None
        read_message(role, fields_beside(message, "images") if images else message, pointer, reader, ("thinking",))
        if media and role == "tool":
            reader.attach_to_result(media)
        elif media:
            for position, each in enumerate(media):
                reader.add(role, each, f"{pointer}/images/{position}")
        elif images:
            reader.add(role, Native(kind="images", opaque={"images": images}), f"{pointer}/images")


def take_settings(rest: JsonObject, profile: Profile) -> JsonObject:
    switched_off = rest.get("think") is False
    effort = take(rest, "think", bool if switched_off else str)
    return {
        "strict": False,
        "stream": rest.get("stream") is not False,
        "max_tokens": take(rest, "options.num_predict", int),
        "temperature": take(rest, "options.temperature", int, float),
        "reasoning_effort": "none" if switched_off else effort,
    }
