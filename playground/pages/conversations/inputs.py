"""The read-only sidebar: the inputs of an earlier run, or those of a session that was shared."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256

from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string

from playground.access.lookup import find_run
from playground.access.sessions import Access
from playground.base.json_values import looks_like_json
from playground.base.refusal import Refusal
from playground.pages.conversations.folding import SYSTEM, Fold, FoldedText, Folding, read_number
from playground.pages.conversations.history import History, digest_of, field_name
from playground.pages.conversations.pictures import picture_among
from playground.pages.support.editing import find_by_id
from playground.pages.support.guards import viewer_reads
from playground.pages.support.responses import partial, respond
from playground.runs.files import MAX_SHOWN_FILES, ShownFile, media_of
from playground.runs.lines import text_of
from playground.sessions.draft import Draft, ToolEntry
from translators.parts import Part

# Highlighted JSON takes about ten times the room. Past this, schemas load when they are opened.
DRAWN_TOOL_CHARACTERS = 10_000
HIGHLIGHTED_CHARACTERS = 3_000
# A longer text scrolls in a box of its own, as it does in the editor.
TALL_CHARACTERS = 1_000
_VERSION_LENGTH = 12


@dataclass(frozen=True)
class ShownTool:
    entry: ToolEntry
    # Changes with the tool, so that a repaint keeps a schema that has loaded unless it is out of date.
    id: str
    # Where its schema loads from, if it is not drawn at once.
    url: str


@dataclass(frozen=True)
class ShownPart:
    part: Part
    text: str
    folded: FoldedText | None
    # An image's digest completes it.
    picture_url: str

    @property
    def files(self) -> list[ShownFile]:
        files = map(ShownFile.of, media_of(self.part)[:MAX_SHOWN_FILES])
        return [replace(file, address=self.picture_url + file.digest) for file in files]

    @property
    def more_files(self) -> int:
        return len(media_of(self.part)[MAX_SHOWN_FILES:])

    @property
    def is_highlighted(self) -> bool:
        return len(self.text) <= HIGHLIGHTED_CHARACTERS

    @property
    def is_json(self) -> bool:
        return looks_like_json(self.text)


@dataclass(frozen=True)
class ShownEntry:
    index: int
    role: str
    parts: list[ShownPart]

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def is_tall(self) -> bool:
        return sum(len(shown.text) for shown in self.parts if not shown.folded) > TALL_CHARACTERS


@dataclass(frozen=True)
class ShownInputs:
    draft: Draft
    # None for the session's current inputs.
    run_number: int | None
    # Changes with the prompt. A repaint leaves alone what a viewer has unfolded until it does.
    version: str

    @classmethod
    def of(cls, draft: Draft, run_number: int | None, history_digest: str = "") -> "ShownInputs":
        if run_number is not None:
            return cls(draft, run_number, "run")
        return cls(draft, None, _version((history_digest or digest_of(draft.messages)) + draft.system))

    @property
    def folding(self) -> Folding:
        return Folding(self.draft.messages, "inputs", f"inputs/unfold/?{self._query}version={self.version}&")

    @property
    def tools(self) -> list[ShownTool]:
        texts = [entry.tool.model_dump_json() for entry in self.draft.tools]
        is_drawn = sum(map(len, texts)) <= DRAWN_TOOL_CHARACTERS
        return [
            ShownTool(entry, f"{entry.id}-{_version(text)}", "" if is_drawn else self._tool_url(entry))
            for entry, text in zip(self.draft.tools, texts, strict=True)
        ]

    @property
    def folded_system(self) -> FoldedText | None:
        return self.folding.fold_text(SYSTEM, self.draft.system)

    @property
    def has_tall_system(self) -> bool:
        return len(self.draft.system) > TALL_CHARACTERS

    @property
    def rows(self) -> list[ShownEntry | Fold]:
        return self.rows_of(self.folding.first_view())

    def rows_of(self, shown: Collection[int], span: range | None = None) -> list[ShownEntry | Fold]:
        rows: list[ShownEntry | Fold] = []
        for run in self.folding.lay_out(shown, span):
            rows += [run] if isinstance(run, Fold) else map(self._entry, run)
        return rows

    @property
    def _query(self) -> str:
        return "" if self.run_number is None else f"run={self.run_number}&"

    def _tool_url(self, entry: ToolEntry) -> str:
        return f"inputs/tools/{entry.id}/?{self._query}"

    def _entry(self, index: int) -> ShownEntry:
        message, picture_url = self.draft.messages[index], f"inputs/picture/?{self._query}digest="
        parts = [
            ShownPart(part, text, self.folding.fold_text(field_name(index, position), text), picture_url)
            for position, (part, text) in enumerate(zip(message.parts, map(text_of, message.parts), strict=True))
        ]
        return ShownEntry(index, message.role, parts)


@viewer_reads
def unfold(request: HttpRequest, access: Access) -> HttpResponse:
    inputs = ShownInputs.of(*_chosen_inputs(access, request.GET))
    folding = inputs.folding
    if request.GET.get("version") != inputs.version:
        raise Refusal("The prompt has changed. Reload the page to see it.", status=409)
    if name := request.GET.get("text"):
        html = render_to_string("sessions/_whole_text.html", {"text": _text_named(name, inputs.draft)})
        return respond(partial(folding.text_id(name), html, "outerHTML"))
    span, page = folding.read_opening(request.GET)
    html = render_to_string("sessions/_entries.html", {"rows": inputs.rows_of(page, span), "revealed": page[0]})
    return respond(partial(folding.fold_id(span), html, "outerHTML"))


@viewer_reads
def show_tool(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    entry = find_by_id(_chosen_inputs(access, request.GET)[0].tools, entry_id)
    return HttpResponse(render_to_string("sessions/_tool.html", {"tool": entry.tool}))


@viewer_reads
def picture(request: HttpRequest, access: Access) -> HttpResponse:
    return picture_among(_chosen_inputs(access, request.GET)[0].messages, request)


def _chosen_inputs(access: Access, query: QueryDict) -> tuple[Draft, int | None]:
    if "run" not in query:
        return access.session.draft, None
    run = find_run(access, read_number(query, "run"))
    return run.inputs, run.number


def _text_named(name: str, draft: Draft) -> str:
    if name == SYSTEM:
        return draft.system
    index, position = History.of(draft.messages).place_of(name)
    return text_of(draft.messages[index].parts[position])


def _version(text: str) -> str:
    return sha256(ascii(text).encode()).hexdigest()[:_VERSION_LENGTH]
