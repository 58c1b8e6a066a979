"""Collects what a dialect's parser finds in a raw request, and remembers where in the body each part stood."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from translators.conversation import Message, ToolChoice, unused_id
from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.findings.refusal_codes import RESULTS_SPLIT
from translators.parts import Media, Native, Part, ResultField, Text, ToolCall, ToolResult
from translators.pointers import is_within, join_pointer
from translators.profile_fields import Profile
from translators.request_codec.media import NO_MEDIA, file_gap
from translators.request_codec.wire import as_text, parse_arguments, present
from translators.target import Issuer, Target
from translators.untyped import as_object, as_string, fields_beside
from translators.values import JsonObject

Role = Literal["system", "user", "assistant", "tool"]
Mode = Literal["auto", "none", "required", "named"]

_TEXT_TYPES = (None, "text", "input_text", "output_text")


@dataclass
class ReadTurn:
    role: Role
    parts: list[Part] = field(default_factory=list)
    pointers: list[str] = field(default_factory=list)


class RequestReader:
    def __init__(
        self,
        target: Target,
        profile: Profile,
        issuer: Issuer,
        read_media: Callable[[JsonObject], Media | None] = NO_MEDIA.read,
    ) -> None:
        self.read_media = read_media
        self.target = target
        self.profile = profile
        self._issuer = issuer
        self.system: list[str] = []
        self.turns: list[ReadTurn] = []
        self.choice = ToolChoice()
        self.choice_pointer = ""
        self.parallel_calls: bool | None = None
        self.findings: list[Finding] = []
        self._open = False
        self._ids: set[str] = set()
        # The lists of tools that items of the history load, with their pointers.
        self.loaded_tools: list[tuple[Any, str]] = []
        # Calls with no result yet, each with its message's index.
        self._waiting: list[tuple[int, ToolCall]] = []

    def messages(self) -> tuple[Message, ...]:
        return tuple(
            Message(role=turn.role, parts=tuple(turn.parts), issuer=self._issuer, issuer_assumed=True)
            if turn.role == "assistant" or any(map(_has_wire_form, turn.parts))
            else Message(role=turn.role, parts=tuple(turn.parts))
            for turn in self.turns
        )

    def changed_default(self, message: str, pointer: str) -> None:
        self.findings.append(codes.DEFAULT_CHANGED.found(message, pointer=pointer))

    def wrong(self, message: str, pointer: str) -> None:
        self.findings.append(codes.WRONG_SHAPE.found(message, pointer=pointer))

    def leave_out(self, what: str, pointer: str) -> None:
        self.findings.append(codes.LEFT_OUT.found(f"Left out: {what}.", pointer=pointer))

    def leave_out_rest(self, fields: JsonObject, pointer: str, *known: str) -> None:
        for name, value in fields_beside(fields, *known).items():
            if value not in ("", [], {}, False):
                self.leave_out(f"the field `{name}`", join_pointer(pointer, name))

    def objects(self, value: Any, pointer: str) -> Iterator[tuple[JsonObject, str]]:
        """The objects of an array, with their pointers. Anything else is reported."""
        if value is not None and not isinstance(value, list):
            self.wrong("This must be an array.", pointer)
            if isinstance(value, dict):
                yield value, pointer
            return
        for position, item in enumerate(value or ()):
            if isinstance(item, dict):
                yield item, join_pointer(pointer, position)
            else:
                self.wrong("This must be an object; it is left out.", join_pointer(pointer, position))

    def blocks(self, content: Any, pointer: str) -> Iterator[tuple[JsonObject, str]]:
        """Like `objects`, where a string is short for one text block."""
        if isinstance(content, str):
            return iter([({"type": "text", "text": content}, pointer)])
        return self.objects(content, pointer)

    def start_message(self, message: JsonObject, pointer: str, roles: dict[str, Role]) -> Role:
        self._open = False
        return self.role_of(message, pointer, roles)

    def role_of(self, message: JsonObject, pointer: str, roles: dict[str, Role]) -> Role:
        name = as_string(message.get("role"))
        if name not in roles:
            known = ", ".join(filter(None, roles))
            self.wrong(f"The role is {message.get('role')!r}; this endpoint takes {known}.", pointer)
        return roles.get(name, "assistant" if name in ("assistant", "model") else "user")

    def end_message(self) -> None:
        self._open = False

    def add(self, role: Role, part: Part, pointer: str) -> None:
        # Dialects that send one message per result still mean one group of results.
        if not (self.turns and self.turns[-1].role == role and (self._open or role == "tool")):
            self.turns.append(ReadTurn(role))
        elif not self._open and RESULTS_SPLIT.code in self.profile.refuses:
            message = "This result is joined to those of the message before it."
            self.findings.append(RESULTS_SPLIT.found(message, pointer=pointer, severity="info", hint=""))
        self._open = True
        self.turns[-1].parts.append(part)
        self.turns[-1].pointers.append(pointer)

    def add_block(self, role: Role, block: JsonObject, pointer: str) -> None:
        """Add a text block or a person's file, or keep any other block whole."""
        if role == "user" and not is_text(block) and (media := self.read_media(block)):
            self.add(role, media, pointer)
        elif not is_text(block):
            kind = as_string(block.get("type")) or next(
                iter(fields_beside(block, "thoughtSignature", "thought")), "empty"
            )
            if role == "system":
                self.leave_out(f"the `{kind}` block of a system message", pointer)
            else:
                self.add(role, Native(kind=kind, opaque=block), pointer)
        elif role == "system" and not self.turns:
            self.system.append(block["text"])
            self.leave_out_rest(block, pointer, "type", "text")
        elif (opaque := fields_beside(block, "type", "text")) or block["text"]:
            self.add(role, Text(text=block["text"], opaque=opaque), pointer)
        # A message whose content is an empty string has no block to lose.
        elif pointer.rpartition("/")[2].isdigit():
            self.leave_out("a text block with no text", pointer)

    def messages_in(self, value: Any, pointer: str) -> Iterator[tuple[JsonObject, str]]:
        """Like `objects`, and notes each one of which nothing was kept."""
        for message, place in self.objects(value, pointer):
            yield message, place
            is_kept = bool(self.turns) and is_within(self.turns[-1].pointers[-1], place)
            if not is_kept and message.get("role") not in ("system", "developer"):
                self.leave_out("a message with nothing in it", place)

    def add_content(self, role: Role, content: Any, pointer: str) -> None:
        for block, place in self.blocks(content, pointer):
            self.add_block(role, block, place)

    def add_call(self, wire_id: Any, name: Any, arguments: Any, pointer: str, opaque: JsonObject) -> None:
        if arguments is not None and isinstance(arguments, str) != self.profile.takes_arguments_as_text:
            wanted = "a string of JSON" if self.profile.takes_arguments_as_text else "an object, not a string"
            self.wrong(f"This endpoint takes a call's arguments as {wanted}.", pointer)
        if not as_string(name):
            self.wrong("This call has no name.", pointer)
        text = "" if arguments is None else as_text(arguments)
        provider_id = as_string(wire_id) or None
        # A derived id has a form that no provider issues, so that no stray result can match it.
        wanted = provider_id if provider_id and provider_id not in self._ids else f"call_p{len(self._ids) + 1}"
        call = ToolCall(
            id=unused_id(wanted, self._ids),
            provider_id=provider_id,
            name=as_string(name),
            arguments_text=text,
            arguments=parse_arguments(text),
            opaque=opaque,
        )
        self._ids.add(call.id)
        self.add("assistant", call, pointer)
        self._waiting.append((len(self.turns), call))

    def add_custom_call(self, wire_id: Any, name: Any, text: Any, pointer: str, opaque: JsonObject) -> None:
        """A call to a free-form tool, whose text becomes the one argument. `opaque` holds the wire's `type`."""
        self.add_call(wire_id, name, as_text({"input": text}), pointer, opaque)

    def add_result(self, wire_id: Any, name: Any, pointer: str, **fields: Any) -> None:
        """Add a result, tied to its call by id or, where either lacks one, by name and order."""
        wire_id, name = as_string(wire_id), as_string(name)
        matches = [entry for entry in self._waiting if wire_id and entry[1].provider_id == wire_id] or [
            (index, call)
            for index, call in self._waiting
            if name in ("", call.name) and not (call.provider_id and (wire_id or self.profile.needs_call_ids))
        ]
        if matches:
            match = max(matches, key=lambda entry: entry[0])
            self._waiting.remove(match)
            wire_id, name = match[1].id, ""
        self.add("tool", ToolResult(call_id=wire_id, name=name, **fields), pointer)

    def attach_to_result(self, media: list[Media]) -> None:
        """For a dialect that lists a result's files beside its content. Call it after `add_result`."""
        parts = self.turns[-1].parts
        if isinstance(result := parts[-1], ToolResult):
            parts[-1] = result.with_media([*result.media, *media])

    def result_content(self, content: Any, wire_field: ResultField) -> JsonObject:
        """A result's neutral fields. Content that is more than text and files also stays in its wire form."""
        if not isinstance(content, list):
            return {"content": "" if content is None else content}
        media: list[Media] = []
        blocks = []
        for block in content:
            found = None if is_text(as_object(block)) else self.read_media(as_object(block))
            blocks.append(file_gap(len(media)) if found else block)
            media += filter(None, [found])
        texts = [block["text"] for block in map(as_object, content) if is_text(block)]
        others = blocks[: len(blocks) - len(media)]
        is_plain = all(is_text(b) and not present(**fields_beside(b, "type", "text")) for b in map(as_object, others))
        # Encoding writes one text that is not blank, and then the files.
        if media and (len(texts) > 1 or not all(map(str.strip, texts))):
            is_plain = False
        opaque = {} if is_plain else {wire_field: blocks}
        data = [value for block in map(as_object, content) if (value := _data_of(block)) is not None]
        return {"content": [*texts, *data] if data else "\n".join(texts), "opaque": opaque, "media": tuple(media)}

    def choose(self, mode: Any, pointer: str, names: list[Any] | None = None) -> None:
        """Set the tool choice from any dialect's word for the mode, and the tools that it is limited to."""
        modes: dict[str, Mode] = {
            "auto": "auto", "validated": "auto", "none": "none", "required": "required", "any": "required",
        }  # fmt: skip
        neutral = modes.get(as_string(mode).lower())
        self.choice_pointer = pointer
        if neutral is None:
            if mode is not None:
                self.leave_out(f"the tool choice {as_text(mode)}", pointer)
        elif neutral == "required" and names and len(names) == 1:
            self.choice = ToolChoice(mode="named", name=as_string(names[0]))
        else:
            self.choice = ToolChoice(mode=neutral)
            if names:
                self.leave_out("the list of allowed tools", pointer)


def _has_wire_form(part: Part) -> bool:
    return bool(part.opaque or (isinstance(part, ToolResult) and part.media))


def _data_of(block: JsonObject) -> Any:
    """The JSON in one of Bedrock's `json` blocks or Cohere's `document` blocks."""
    document = as_object(block.get("document"))
    return document.get("data") if block.get("type") == "document" else block.get("json")


def is_text(block: JsonObject) -> bool:
    return isinstance(block.get("text"), str) and block.get("type") in _TEXT_TYPES
