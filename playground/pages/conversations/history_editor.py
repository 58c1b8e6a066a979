"""What the editor of a history shows. The sidebar has one, and a branch has another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.engine.result_content import content_note, json_problem
from playground.pages.conversations.history_form import arguments_text, field_name, write_base
from playground.pages.support.responses import partial
from translators.conversation import Message
from translators.parts import Part, Reasoning, Text, ToolCall, ToolResult
from translators.request_codec.wire import as_text
from translators.requests.pairing import Pairing, Place, pair_results
from translators.requests.signatures import is_signed


@dataclass(frozen=True)
class PartFields:
    part: Part
    id: str
    name: str
    # As the buttons' actions spell it.
    place: str
    text: str
    problems: list[str]
    lacks_result: bool
    has_focus: bool

    @property
    def is_signed(self) -> bool:
        return is_signed(self.part)


@dataclass(frozen=True)
class HistoryEditor:
    # Starts the ids of its elements.
    id: str
    # Where its buttons post.
    url: str
    messages: Sequence[Message]
    tool_names: Sequence[str]
    focus: Place | None = None

    @property
    def base(self) -> str:
        return write_base(self.messages)

    @property
    def is_simple(self) -> bool:
        return [(message.role, [part.type for part in message.parts]) for message in self.messages] == [
            ("user", ["text"])
        ]

    @cached_property
    def rows(self) -> list[tuple[Message, list[PartFields]]]:
        pairing = pair_results(self.messages)
        return [
            (message, [self._fields(part, (index, at), pairing) for at, part in enumerate(message.parts)])
            for index, message in enumerate(self.messages)
        ]

    def redraw(self) -> SafeString:
        return partial(self.id, render_to_string("conversations/_history.html", {"editor": self}), "outerHTML")

    def update_problems(self) -> list[SafeString]:
        """Fill or clear the notes beside calls and results. What was typed is never touched."""
        return [
            partial(
                f"{field.id}-notes", render_to_string("conversations/_notes.html", {"editor": self, "field": field})
            )
            for _, fields in self.rows
            for field in fields
            if isinstance(field.part, ToolCall | ToolResult)
        ]

    def _fields(self, part: Part, place: Place, pairing: Pairing) -> PartFields:
        text, problems = "", []
        if isinstance(part, Text | Reasoning):
            text = part.text
        elif isinstance(part, ToolCall):
            text, problems = arguments_text(part), _call_problems(part)
        elif isinstance(part, ToolResult):
            text = as_text(part.content)
            problems = [_pairing_problem(place, pairing), content_note(text)]
        return PartFields(
            part=part,
            id=f"{self.id}-{field_name(place)}",
            name=field_name(place),
            place=f"{place[0]} {place[1]}",
            text=text,
            problems=[problem for problem in problems if problem],
            lacks_result=place in pairing.calls and place not in pairing.answers,
            has_focus=place == self.focus,
        )


def _call_problems(call: ToolCall) -> list[str]:
    problems = [] if call.name else ["Enter the name of the tool."]
    if call.arguments is None:
        problems.append(json_problem(call.arguments_text) or 'Arguments are an object, such as {"city": "Paris"}.')
    return problems


def _pairing_problem(place: Place, pairing: Pairing) -> str:
    if place in pairing.orphans:
        return pairing.orphans[place]
    return "This result does not follow its call. It is moved up when sent." if place in pairing.misplaced else ""
