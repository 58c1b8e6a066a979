"""What the editor of a history shows. The sidebar has one, and a branch has another."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.base.refusal import Refusal
from playground.engine.result_content import content_note, json_problem
from playground.pages.conversations.folding import Fold, FoldedText, Folding, text_of
from playground.pages.conversations.history_form import PostedHistory, field_name, read_field_name
from playground.pages.support.responses import partial
from translators.conversation import Message
from translators.parts import Part, ToolCall, ToolResult
from translators.requests.pairing import Pairing, Place, pair_results
from translators.requests.signatures import is_signed

_CHANGED = "Another tab has changed this history. Reload the page to open more of it."


@dataclass(frozen=True)
class PartFields:
    part: Part
    id: str
    name: str
    # As the buttons' actions spell it.
    place: str
    text: str
    # Stands in for the field of a long text.
    folded: FoldedText | None
    problems: list[str]
    lacks_result: bool
    has_focus: bool

    @property
    def is_signed(self) -> bool:
        return is_signed(self.part)


@dataclass(frozen=True)
class Entry:
    index: int
    message: Message
    fields: list[PartFields]
    is_last: bool

    @property
    def number(self) -> int:
        return self.index + 1


@dataclass(frozen=True)
class HistoryEditor:
    # Starts the ids of its elements.
    id: str
    # Where its buttons post.
    url: str
    unfold_url: str
    messages: Sequence[Message]
    focus: Place | None = None
    # Entries that are drawn although they are old.
    opened: Collection[int] = ()

    @property
    def carried(self) -> dict[str, str]:
        """The hidden fields by which the server knows what the typed ones are laid over."""
        raise NotImplementedError

    @property
    def is_simple(self) -> bool:
        shapes = [(message.role, [part.type for part in message.parts]) for message in self.messages[:2]]
        return shapes == [("user", ["text"])]

    @property
    def folding(self) -> Folding:
        return Folding(self.messages, self.id, f"{self.unfold_url}?")

    @cached_property
    def rows(self) -> list[Entry | Fold]:
        return self._rows(self.folding.lay_out({*self.folding.first_view(), *self.opened, *(self.focus or ())[:1]}))

    def redraw(self) -> SafeString:
        return partial(self.id, self._render("conversations/_history.html"), "outerHTML")

    def update_problems(self, posted: PostedHistory) -> list[SafeString]:
        """Fill or clear the notes beside calls and results. What was typed is never touched."""
        if posted.is_behind:
            return [partial(f"{self.id}-behind", self._render("conversations/_behind.html"), "innerHTML")]
        return [
            partial(f"{field.id}-notes", self._render("conversations/_notes.html", field=field))
            for index in sorted(posted.shown)
            for field in self._entry(index).fields
            if isinstance(field.part, ToolCall | ToolResult)
        ]

    def unfold(self, query: QueryDict, posted: PostedHistory) -> SafeString:
        """Draw a page of a fold, or a long text, in its place. The rest of the form is left as it is."""
        if "text" in query:
            place = read_field_name(query.get("text", ""), self.messages)
            _check_unmoved([place[0]], posted)
            field = replace(self._fields(place), folded=None, has_focus=True)
            html = self._render("conversations/_part_text.html", field=field, number=place[0] + 1)
            return partial(self.folding.text_id(field.name), html, "outerHTML")
        span, page = self.folding.read_opening(query)
        _check_unmoved(page, posted)
        rows = self._rows(self.folding.lay_out(page, span))
        html = self._render("conversations/_entries.html", rows=rows, revealed=page[0])
        return partial(self.folding.fold_id(span), html, "outerHTML")

    def _render(self, template: str, **context: object) -> SafeString:
        return render_to_string(template, {"editor": self, **context})

    @cached_property
    def _pairing(self) -> Pairing:
        return pair_results(self.messages)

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
        return Entry(index, message, fields, is_last=index == len(self.messages) - 1)

    def _fields(self, place: Place) -> PartFields:
        part, name, pairing = self.messages[place[0]].parts[place[1]], field_name(place), self._pairing
        text, problems = text_of(part), []
        if isinstance(part, ToolCall):
            problems = _call_problems(part)
        elif isinstance(part, ToolResult):
            problems = [_pairing_problem(place, pairing), content_note(text)]
        return PartFields(
            part=part,
            id=f"{self.id}-{name}",
            name=name,
            place=f"{place[0]} {place[1]}",
            text=text,
            folded=self.folding.fold_text(name, text),
            problems=[problem for problem in problems if problem],
            lacks_result=place in pairing.calls and place not in pairing.answers,
            has_focus=place == self.focus,
        )


def _check_unmoved(indexes: Iterable[int], posted: PostedHistory) -> None:
    """New fields are named by their places, which must mean the same as in the rest of the form."""
    if any(posted.places.get(index) != index for index in indexes):
        raise Refusal(_CHANGED, status=409)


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
