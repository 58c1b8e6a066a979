"""What the editor of a history shows. The sidebar has one, and a branch has another."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.engine.result_content import content_note, json_problem, read_mcp_text
from playground.pages.conversations.attaching import MAX_FILE_MEGABYTES
from playground.pages.conversations.folding import Fold, FoldedText, Folding
from playground.pages.conversations.history import History, field_name
from playground.pages.conversations.history_form import wire_ids
from playground.pages.support.responses import partial
from playground.runs.files import MAX_SHOWN_FILES, ShownFile, digest_of_picture, is_picture, media_of
from playground.runs.lines import text_of
from translators.conversation import Message
from translators.parts import Media, Part, ToolCall, ToolResult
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
    call_id: str | None
    # Stands in for the field of a long text.
    folded: FoldedText | None
    problems: list[str]
    lacks_result: bool
    has_focus: bool
    # Whether a result's text is the JSON of an MCP result.
    is_packed: bool
    address_of: Callable[[Media], str]

    @property
    def files(self) -> list[tuple[ShownFile, str]]:
        """Each with the action that removes it."""
        return [
            (
                ShownFile.of(media, self.address_of(media) if is_picture(media) else ""),
                f"remove {self.place}" if media is self.part else f"detach {self.place} {index}",
            )
            for index, media in enumerate(media_of(self.part)[:MAX_SHOWN_FILES])
        ]

    @property
    def more_files(self) -> int:
        return len(media_of(self.part)[MAX_SHOWN_FILES:])

    @property
    def attach_action(self) -> str:
        return f"attach {self.place}"

    @property
    def is_signed(self) -> bool:
        return is_signed(self.part)


@dataclass(frozen=True)
class Entry:
    index: int
    key: int
    message: Message
    fields: list[PartFields]
    is_last: bool

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def attach_action(self) -> str:
        return f"attach {self.key}"


@dataclass(frozen=True)
class HistoryEditor:
    # Starts the ids of its elements.
    id: str
    # Where its buttons post.
    url: str
    unfold_url: str
    history: History
    focus: Place | None = None
    # The keys of entries that are drawn although they are old.
    shown: Collection[str] = ()
    # The names of fields that are drawn although their texts are long, or their entries old.
    opened: Collection[str] = ()
    file_limit: ClassVar[int] = MAX_FILE_MEGABYTES

    @property
    def messages(self) -> Sequence[Message]:
        return self.history.messages

    @property
    def carried(self) -> dict[str, str]:
        """Hidden fields that say what the typed ones are laid over, where that is not the saved history."""
        return {}

    @property
    def is_simple(self) -> bool:
        """Whether it is one message from the user: a text, and any files after it."""
        if [message.role for message in self.messages[:2]] != ["user"]:
            return False
        kinds = [part.type for part in self.messages[0].parts]
        return kinds == ["text", *["media"] * (len(kinds) - 1)]

    def address_of(self, media: Media) -> str:
        """Where the page loads an image from."""
        return f"inputs/picture/?digest={digest_of_picture(media)}"

    @property
    def folding(self) -> Folding:
        return Folding(self.messages, self.id, f"{self.unfold_url}?")

    @cached_property
    def rows(self) -> list[Entry | Fold]:
        places = (*self.history.places_of(self.opened).values(), *filter(None, [self.focus]))
        drawn = {*self.folding.first_view(), *self.history.indexes_of(self.shown), *(index for index, _ in places)}
        return self._rows(self.folding.lay_out(drawn))

    def redraw(self) -> SafeString:
        return partial(self.id, self._render("conversations/_history.html"), "outerHTML")

    def update_problems(self) -> list[SafeString]:
        """Fill or clear the notes beside calls and results. What was typed is never touched."""
        return [
            partial(f"{field.id}-notes", self._render("conversations/_notes.html", field=field))
            for index in sorted(self.history.indexes_of(self.shown))
            for field in self._entry(index).fields
            if isinstance(field.part, ToolCall | ToolResult)
        ]

    def unfold(self, query: QueryDict) -> SafeString:
        """Draw a page of a fold, or a long text, in its place. The rest of the form is left as it is."""
        if "text" in query:
            place = self.history.place_of(query.get("text", ""))
            field = replace(self._fields(place), folded=None, has_focus=True)
            html = self._render("conversations/_part_text.html", field=field, number=place[0] + 1)
            return partial(self.folding.text_id(field.name), html, "outerHTML")
        span, page = self.folding.read_opening(query)
        rows = self._rows(self.folding.lay_out(page, span))
        html = self._render("conversations/_entries.html", rows=rows, revealed=page[0])
        return partial(self.folding.fold_id(span), html, "outerHTML")

    def _render(self, template: str, **context: object) -> SafeString:
        return render_to_string(template, {"editor": self, **context})

    @cached_property
    def _pairing(self) -> Pairing:
        return pair_results(self.messages)

    @cached_property
    def _wire_ids(self) -> dict[Place, str]:
        return wire_ids(self._pairing)

    def _rows(self, layout: Iterable[list[int] | Fold]) -> list[Entry | Fold]:
        rows: list[Entry | Fold] = []
        for run in layout:
            rows += [replace(run, problem=self._problem_in(run))] if isinstance(run, Fold) else map(self._entry, run)
        return rows

    def _problem_in(self, fold: Fold) -> int | None:
        pairing = self._pairing
        calls = [at for at, call in pairing.calls.items() if at not in pairing.answers or _is_broken(call)]
        numbers = (index + 1 for index, _ in (*calls, *pairing.orphans, *pairing.misplaced))
        return min((number for number in numbers if fold.first <= number <= fold.last), default=None)

    def _entry(self, index: int) -> Entry:
        message = self.messages[index]
        fields = [self._fields((index, position)) for position in range(len(message.parts))]
        return Entry(index, self.history.keys[index], message, fields, is_last=index == len(self.messages) - 1)

    def _fields(self, place: Place) -> PartFields:
        part, key, pairing = self.messages[place[0]].parts[place[1]], self.history.keys[place[0]], self._pairing
        name = field_name(key, place[1])
        text, problems = text_of(part), []
        if isinstance(part, ToolCall):
            problems = _call_problems(part)
        elif isinstance(part, ToolResult):
            problems = [_pairing_problem(place, pairing), content_note(text)]
        return PartFields(
            part=part,
            id=f"{self.id}-{name}",
            name=name,
            place=f"{key} {place[1]}",
            text=text,
            call_id=self._wire_ids.get(place),
            folded=None if f"{name}-text" in self.opened else self.folding.fold_text(name, text),
            problems=[problem for problem in problems if problem],
            lacks_result=place in pairing.calls and place not in pairing.answers,
            has_focus=place == self.focus,
            is_packed=isinstance(part, ToolResult) and read_mcp_text(text) is not None,
            address_of=self.address_of,
        )


def _is_broken(call: ToolCall) -> bool:
    return not call.name or call.arguments is None


def _call_problems(call: ToolCall) -> list[str]:
    problems = [] if call.name else ["Enter the name of the tool."]
    if call.arguments is None:
        problems.append(json_problem(call.arguments_text) or 'Arguments are an object, such as {"city": "Paris"}.')
    return problems


def _pairing_problem(place: Place, pairing: Pairing) -> str:
    if place in pairing.orphans:
        return pairing.orphans[place]
    return "This result does not follow its call. It is moved up when sent." if place in pairing.misplaced else ""
