"""Reads a history from its editor, and rearranges it.

The form carries the messages as they were rendered, and what was typed is laid over them. So whatever has no
control (opaque state, attachments, the issuer) survives, and a field that was not touched keeps its exact value.
"""

import json
from collections.abc import Sequence
from typing import Any

from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from playground.base.refusal import Refusal
from playground.engine.result_content import as_typed, json_problem, read_content
from translators.conversation import Message, unused_id
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.wire import as_text, parse_arguments
from translators.requests.pairing import Place, pair_results

_MESSAGES = TypeAdapter(list[Message])
_STALE = "This form is out of date. Reload the page and try again."


def write_base(messages: Sequence[Message]) -> str:
    return json.dumps(_MESSAGES.dump_python(list(messages), mode="json"))


def field_name(place: Place) -> str:
    return f"m{place[0]}-{place[1]}"


def read_history(data: QueryDict) -> list[Message]:
    try:
        messages = _MESSAGES.validate_json(data.get("base", ""))
    except ValidationError as error:
        raise Refusal(_STALE) from error
    return [
        _with_parts(message, [_edited(part, field_name((index, at)), data) for at, part in enumerate(message.parts)])
        for index, message in enumerate(messages)
    ]


def _edited(part: Part, name: str, data: QueryDict) -> Part:
    def typed(field: str, shown: str) -> str | None:
        """None unless the field was changed."""
        text = as_typed(data.get(f"{name}-{field}", shown))
        return None if text == as_typed(shown) else text

    changes: dict[str, Any] = {}
    if isinstance(part, Text) and (text := typed("text", part.text)) is not None:
        changes["text"] = text
    if isinstance(part, ToolCall):
        if (text := typed("name", part.name)) is not None:
            changes["name"] = text.strip()
        if (text := typed("id", part.id)) is not None:
            changes |= {"id": text.strip(), "provider_id": None}
        if (text := typed("text", arguments_text(part))) is not None:
            is_readable = not (text.strip() and json_problem(text))
            changes |= {"arguments_text": text, "arguments": parse_arguments(text) if is_readable else None}
    if isinstance(part, ToolResult) and f"{name}-text" in data:
        changes["is_error"] = f"{name}-error" in data
        if (text := typed("id", part.call_id)) is not None:
            changes["call_id"] = text.strip()
        if (text := typed("text", as_text(part.content))) is not None:
            part = part.with_content(read_content(text))
    return part.model_copy(update=changes)


def arguments_text(call: ToolCall) -> str:
    return call.arguments_text or ("" if call.arguments is None else as_text(call.arguments))


def rearrange(messages: list[Message], action: str, tool_name: str) -> Place:
    """Apply a button's `verb index position` in place, and return the part to type in next. New calls use the tool."""
    verb, *numbers = action.split(" ")
    try:
        return _rearrange(messages, verb, [abs(int(number)) for number in numbers], tool_name)
    except (IndexError, KeyError, ValueError) as error:
        raise Refusal(_STALE) from error


def _rearrange(messages: list[Message], verb: str, numbers: list[int], tool_name: str) -> Place:
    match verb, numbers:
        case "user" | "assistant" | "system", []:
            messages.append(Message.model_validate({"role": verb, "parts": (Text(text=""),)}))
            return len(messages) - 1, 0
        case "call", []:
            return _add_at_end(messages, Message(role="assistant", parts=(_new_call(messages, tool_name),)))
        case "call", [index]:
            return _add_part(messages, index, _new_call(messages, tool_name))
        case "result", []:
            pairing = pair_results(messages)
            if unanswered := next((place for place in pairing.calls if place not in pairing.answers), None):
                return _answer(messages, unanswered)
            return _add_at_end(messages, Message(role="tool", parts=(ToolResult(call_id=""),)))
        case "result", [index, position]:
            return _answer(messages, (index, position))
        case "up", [index] if index:
            messages.insert(index - 1, messages.pop(index))
            return index - 1, 0
        case "down", [index] if index + 1 < len(messages):
            messages.insert(index + 1, messages.pop(index))
            return index + 1, 0
        case "remove", [index]:
            del messages[index]
            return max(index - 1, 0), 0
        case "remove", [index, position]:
            parts = list(messages[index].parts)
            del parts[position]
            messages[index : index + 1] = [_with_parts(messages[index], parts)] if parts else []
            return index, max(position - 1, 0)
    raise ValueError(verb)


def _new_call(messages: list[Message], tool_name: str) -> ToolCall:
    taken = {call.id for call in pair_results(messages).calls.values()}
    return ToolCall(id=unused_id(f"call_{len(taken) + 1}", taken), name=tool_name, arguments_text="{}", arguments={})


def _answer(messages: list[Message], call_place: Place) -> Place:
    result, index = ToolResult(call_id=pair_results(messages).calls[call_place].id), call_place[0] + 1
    if index == len(messages) or messages[index].role != "tool":
        messages.insert(index, Message(role="tool", parts=()))
    return _add_part(messages, index, result)


def _add_at_end(messages: list[Message], message: Message) -> Place:
    if messages and messages[-1].role == message.role:
        return _add_part(messages, len(messages) - 1, message.parts[0])
    messages.append(message)
    return len(messages) - 1, 0


def _add_part(messages: list[Message], index: int, part: Part) -> Place:
    messages[index] = _with_parts(messages[index], [*messages[index].parts, part])
    return index, len(messages[index].parts) - 1


def _with_parts(message: Message, parts: list[Part]) -> Message:
    return message.model_copy(update={"parts": tuple(parts)})
