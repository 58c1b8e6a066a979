"""A history in its editor, and what the editor's buttons do to it.

Fields and buttons name an entry by its key, which stays the same when this tab or another moves entries around it.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from pydantic_core import to_json

from playground.base.refusal import Refusal
from playground.engine.result_content import read_content, unpack_mcp
from playground.pages.conversations.folding import OUT_OF_DATE
from playground.runs.lines import text_of
from translators.conversation import Message, unused_id
from translators.parts import Media, Part, Text, ToolCall, ToolResult
from translators.requests.pairing import Place, pair_results

_FIELD = re.compile(r"m([0-9]{1,9})-([0-9]{1,9})")
# Above any index, so that the key of a removed entry never comes back.
FIRST_NEW_KEY = 100_000_000


def field_name(key: int, position: int) -> str:
    return f"m{key}-{position}"


def digest_of(messages: Iterable[Message]) -> str:
    """One message at a time, since a single long call would hold up every stream."""
    digest = sha256()
    for message in messages:
        digest.update(to_json(message))
    return digest.hexdigest()


@dataclass
class History:
    messages: list[Message]
    keys: list[int]
    # For an entry that a button makes. One press makes at most one.
    new_key: int = FIRST_NEW_KEY

    @classmethod
    def of(cls, messages: Iterable[Message]) -> Self:
        """Each entry's key is its index."""
        listed = list(messages)
        return cls(listed, list(range(len(listed))))

    def indexes_of(self, keys: Iterable[str]) -> set[int]:
        wanted = set(keys)
        return {index for index, key in enumerate(self.keys) if str(key) in wanted}

    def renumber(self, keys: Iterable[str]) -> list[str]:
        """What these keys become when each entry's key is its index again."""
        return list(map(str, self.indexes_of(keys)))

    def places_of(self, names: Iterable[str]) -> dict[str, Place]:
        """The parts that these fields belong to, by `field_name`. Those that are gone are left out."""
        indexes = {key: index for index, key in enumerate(self.keys)}
        places = {}
        for match in filter(None, map(_FIELD.match, names)):
            index, position = indexes.get(int(match[1])), int(match[2])
            if index is not None and position < len(self.messages[index].parts):
                places[field_name(int(match[1]), position)] = index, position
        return places

    def place_of(self, name: str) -> Place:
        if (place := self.places_of([name]).get(name)) is None:
            raise Refusal(OUT_OF_DATE)
        return place

    def put(self, place: Place, part: Part) -> None:
        parts = list(self.messages[place[0]].parts)
        parts[place[1]] = part
        self._set_parts(place[0], parts)

    def rearrange(self, action: str, tool_name: str, files: Sequence[Media] = ()) -> Place:
        """Apply a button's `verb key position`, and return the part to type in next. New calls use the tool."""
        verb, *texts = action.split(" ")
        try:
            numbers = [abs(int(text)) for text in texts]
            numbers[:1] = map(self.keys.index, numbers[:1])
            if verb in ("attach", "detach", "unpack"):
                return self._change_files(verb, numbers, files)
            return self._rearrange(verb, numbers, tool_name)
        except (IndexError, KeyError, ValueError) as error:
            raise Refusal(OUT_OF_DATE) from error

    def _rearrange(self, verb: str, numbers: list[int], tool_name: str) -> Place:
        messages = self.messages
        match verb, numbers:
            case "user" | "assistant" | "system", []:
                return self._insert(len(messages), Message.model_validate({"role": verb, "parts": (Text(text=""),)}))
            case "call", []:
                return self._add_at_end(Message(role="assistant", parts=(_new_call(messages, tool_name),)))
            case "call", [index]:
                return self._add_part(index, _new_call(messages, tool_name))
            case "result", []:
                pairing = pair_results(messages)
                if unanswered := next((place for place in pairing.calls if place not in pairing.answers), None):
                    return self._answer(unanswered)
                return self._add_at_end(Message(role="tool", parts=(ToolResult(call_id=""),)))
            case "result", [index, position]:
                return self._answer((index, position))
            case "up", [index] if index:
                return self._move(index, index - 1)
            case "down", [index] if index + 1 < len(messages):
                return self._move(index, index + 1)
            case "remove", [index]:
                del messages[index], self.keys[index]
                return max(index - 1, 0), 0
            case "remove", [index, position]:
                return self._remove_part(index, position)
        raise ValueError(verb)

    def _change_files(self, verb: str, numbers: list[int], files: Sequence[Media]) -> Place:
        index, *rest = numbers
        message = self.messages[index]
        if (verb, rest, message.role) == ("attach", [], "user"):
            self._set_parts(index, [*message.parts, *files])
            return index, 0
        place = index, rest[0]
        match verb, message.parts[rest[0]], rest[1:]:
            case "attach", ToolResult() as result, []:
                self.put(place, result.with_media([*result.media, *files]))
                return place
            case "detach", ToolResult() as result, [at] if at < len(result.media):
                self.put(place, result.with_media([*result.media[:at], *result.media[at + 1 :]]))
            case "unpack", ToolResult() as result, []:
                self.put(place, unpack_mcp(result.with_content(read_content(text_of(result)))))
            case _:
                raise ValueError(verb)
        # A second press must not take the next file, nor an edit of the old text bring it back.
        self.keys[index] = self.new_key
        return place

    def _insert(self, index: int, message: Message) -> Place:
        self.messages.insert(index, message)
        self.keys.insert(index, self.new_key)
        return index, 0

    def _move(self, index: int, to: int) -> Place:
        self.messages.insert(to, self.messages.pop(index))
        self.keys.insert(to, self.keys.pop(index))
        return to, 0

    def _remove_part(self, index: int, position: int) -> Place:
        parts = list(self.messages[index].parts)
        del parts[position]
        self._set_parts(index, parts)
        # The later parts move up, so the old fields' names would lead to the wrong ones.
        self.keys[index] = self.new_key
        if not parts:
            del self.messages[index], self.keys[index]
        return index, max(position - 1, 0)

    def _answer(self, call: Place) -> Place:
        result, index = ToolResult(call_id=pair_results(self.messages).calls[call].id), call[0] + 1
        if index < len(self.messages) and self.messages[index].role == "tool":
            return self._add_part(index, result)
        return self._insert(index, Message(role="tool", parts=(result,)))

    def _add_at_end(self, message: Message) -> Place:
        if self.messages and self.messages[-1].role == message.role:
            return self._add_part(len(self.messages) - 1, message.parts[0])
        return self._insert(len(self.messages), message)

    def _add_part(self, index: int, part: Part) -> Place:
        self._set_parts(index, [*self.messages[index].parts, part])
        return index, len(self.messages[index].parts) - 1

    def _set_parts(self, index: int, parts: list[Part]) -> None:
        self.messages[index] = self.messages[index].model_copy(update={"parts": tuple(parts)})


def _new_call(messages: Sequence[Message], tool_name: str) -> ToolCall:
    calls = pair_results(messages).calls.values()
    taken = {each for call in calls for each in (call.id, call.provider_id) if each}
    return ToolCall(id=unused_id(f"call_{len(calls) + 1}", taken), name=tool_name, arguments_text="{}", arguments={})
