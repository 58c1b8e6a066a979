"""Reads a history from its editor, and rearranges it.

What was typed is laid over the messages. So whatever has no control (opaque state, attachments, the issuer) survives,
and so does an entry that is folded or was not posted. A field that was not touched keeps its exact value.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from playground.base.refusal import Refusal
from playground.engine.result_content import as_typed, json_problem, read_content
from playground.pages.conversations.folding import OUT_OF_DATE, text_of
from playground.pages.conversations.outline import Outline, find_entries, read_marks
from translators.conversation import Message, unused_id
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.wire import parse_arguments
from translators.requests.pairing import Place, pair_results

_FIELD = re.compile(r"m([0-9]{1,9})-([0-9]{1,9})")
# A pair stands for the source's entries from one index up to another.
_Piece = tuple[int, int] | Message
_PIECES = TypeAdapter(list[_Piece])


@dataclass(frozen=True)
class PostedHistory:
    messages: list[Message]
    # From an entry's index in the form to its index in `messages`.
    places: dict[int, int]
    # The form's entries that are not folded.
    shown: set[int]
    # Whether another tab has changed the history since the form was drawn.
    is_behind: bool = False

    def place_of(self, index: int) -> int:
        return _place_of(index, self.places)

    def rearrange(self, action: str, tool_name: str) -> Place:
        """Apply a button's `verb index position`, and return the part to type in next. New calls use the tool."""
        verb, *texts = action.split(" ")
        try:
            numbers = [abs(int(text)) for text in texts]
            if numbers and self.is_behind:
                numbers[0] = self.place_of(numbers[0])
            return _rearrange(self.messages, verb, numbers, tool_name)
        except (IndexError, KeyError, ValueError) as error:
            raise Refusal(OUT_OF_DATE) from error


def field_name(place: Place) -> str:
    return f"m{place[0]}-{place[1]}"


def read_field_name(name: str, messages: Sequence[Message]) -> Place:
    if match := _FIELD.fullmatch(name):
        index, position = int(match[1]), int(match[2])
        if index < len(messages) and position < len(messages[index].parts):
            return index, position
    raise Refusal(OUT_OF_DATE)


def read_prompt_history(data: QueryDict, saved: Sequence[Message]) -> PostedHistory:
    """The saved history with the form's edits. A form may carry a whole history as `base`, which replaces it."""
    if "base" in data or "outline" not in data:
        return read_branch_history(data, ())
    seen, marks, edited = read_marks(data.get("outline", "")), Outline.of(saved).marks, _posted_entries(data)
    places = find_entries(seen, marks, edited)
    is_behind = len(seen) != len(marks) or any(
        places.get(index) != index or (mark != marks[index] and index not in edited) for index, mark in enumerate(seen)
    )
    return _lay_over(list(saved), places, data, is_behind=is_behind)


def write_pieces(messages: Sequence[Message], source: Sequence[Message]) -> str:
    """A branch is not stored until it is sent, so its form says how it differs from the history that it came from."""
    indexes = {id(message): index for index, message in enumerate(source)}
    pieces: list[_Piece] = []
    for message in messages:
        last = pieces[-1] if pieces else None
        if isinstance(last, tuple) and [message] == list(source[last[1] : last[1] + 1]):
            pieces[-1] = last[0], last[1] + 1
        elif (index := indexes.get(id(message))) is not None:
            pieces.append((index, index + 1))
        else:
            pieces.append(message)
    return _PIECES.dump_json(pieces).decode()


def read_branch_history(data: QueryDict, source: Sequence[Message]) -> PostedHistory:
    try:
        pieces = _PIECES.validate_json(data.get("base", data.get("pieces", "")))
    except ValidationError as error:
        raise Refusal(OUT_OF_DATE) from error
    spans = [piece for piece in pieces if isinstance(piece, tuple)]
    if any(not 0 <= start < stop <= len(source) for start, stop in spans) or sum(b - a for a, b in spans) > len(source):
        raise Refusal(OUT_OF_DATE)
    messages = [each for piece in pieces for each in (source[slice(*piece)] if isinstance(piece, tuple) else [piece])]
    return _lay_over(messages, {index: index for index in range(len(messages))}, data, is_behind=False)


def _posted_entries(data: QueryDict) -> set[int]:
    return {int(match[1]) for match in map(_FIELD.match, data) if match}


def _place_of(index: int, places: dict[int, int]) -> int:
    if index not in places:
        message = f"Entry {index + 1} was changed or removed in another tab. Copy what you typed, then reload the page."
        raise Refusal(message, status=409)
    return places[index]


def _lay_over(messages: list[Message], places: dict[int, int], data: QueryDict, *, is_behind: bool) -> PostedHistory:
    posted = _posted_entries(data)
    for index in sorted(posted if is_behind else posted & places.keys()):
        message = messages[_place_of(index, places)]
        parts = [_edited(part, field_name((index, at)), data) for at, part in enumerate(message.parts)]
        if parts != list(message.parts):
            messages[places[index]] = _with_parts(message, parts)
    listed = {int(text) for text in data.getlist("shown") if text.isdecimal() and len(text) < 10}
    return PostedHistory(messages, places, (listed | posted) & places.keys(), is_behind)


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
        if (text := typed("text", text_of(part))) is not None:
            is_readable = not (text.strip() and json_problem(text))
            changes |= {"arguments_text": text, "arguments": parse_arguments(text) if is_readable else None}
    if isinstance(part, ToolResult) and (f"{name}-text" in data or f"{name}-id" in data):
        changes["is_error"] = f"{name}-error" in data
        if (text := typed("id", part.call_id)) is not None:
            changes["call_id"] = text.strip()
        if (text := typed("text", text_of(part))) is not None:
            part = part.with_content(read_content(text))
    return part.model_copy(update=changes)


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
