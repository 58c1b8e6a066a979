"""Spells a request to Ollama's own chat endpoint."""

from collections.abc import Iterable

from translators.dialects.openai_chat.encode import function_of, reasoning_fields, system_messages
from translators.parts import Media, Native, Part, Text
from translators.request_codec.plan import Plan, Turn
from translators.request_codec.wire import as_text, present
from translators.untyped import as_list
from translators.values import JsonObject


def encode_body(plan: Plan) -> JsonObject:
    target = plan.target
    messages = system_messages(plan) + [message for turn in plan.turns for message in _messages(turn)]
    settings = present(
        tools=plan.beside_server_tools([{"type": "function", "function": function_of(tool)} for tool in plan.tools]),
        think=False if target.reasoning_effort == "none" else target.reasoning_effort,
        options=present(num_predict=target.max_tokens, temperature=target.temperature),
    )
    return {"model": target.model, "messages": messages, **settings, "stream": target.stream}


def _images(parts: Iterable[Part]) -> list[object]:
    held = (part.opaque.get("images") for part in parts if isinstance(part, Native | Media))
    return [image for images in held for image in as_list(images)]


def _messages(turn: Turn) -> list[JsonObject]:
    if turn.role == "tool":
        return [
            {"role": "tool", "content": as_text(result.content)}
            | present(tool_name=result.name, tool_call_id=result.call_id, images=_images(result.media))
            for result in turn.results
        ]
    calls = [present(id=call.id, function={"name": call.name, "arguments": call.arguments}) for call in turn.calls]
    images = _images(turn.parts)
    # A message has one string here. A model's pieces run on; a person's are paragraphs.
    text = turn.text if turn.role == "assistant" else "\n\n".join(p.text for p in turn.parts if isinstance(p, Text))
    return [{"role": turn.role, "content": text} | reasoning_fields(turn) | present(images=images, tool_calls=calls)]
