"""What a turn sent that the lane does not show already: results, messages, or a history from elsewhere."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.engine.result_content import looks_like_json
from playground.engine.turns import history_after
from playground.pages.conversations.folding import OUT_OF_DATE, Fold, Folding, text_of
from playground.pages.support.guards import viewer_reads
from playground.pages.support.responses import partial, respond
from playground.runs.models import Exchange
from translators.conversation import Message
from translators.parts import Native, Part, Text, ToolCall, ToolResult
from translators.requests.signatures import is_signed

# The inspector has the whole of it.
MAX_LINE_CHARACTERS = 600
_NAME = re.compile("[a-z]{1,16}")


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    # The tool, for a call or a result.
    name: str = ""
    is_error: bool = False

    @property
    def is_json(self) -> bool:
        return bool(self.name) and looks_like_json(self.text)


Transcript = list[list[Line] | Fold]


@dataclass(frozen=True)
class Sent:
    lines: Transcript
    # What came before `lines` and is in no turn above.
    history: Transcript
    # Whether it is the run's prompt, which the sidebar shows.
    is_prompt: bool = False
    # Who wrote the last reply in `history`.
    last_author: str = ""


def sent_in(exchange: Exchange, parent: Exchange | None) -> Sent:
    """`parent` is the turn above it in its lane."""
    messages = exchange.conversation.messages
    if parent:
        return Sent(transcript_of(exchange, "sent", messages, len(parent.conversation.messages) + 1), [])
    start = next((end for end in range(len(messages), 0, -1) if messages[end - 1].role == "assistant"), 0)
    lines = transcript_of(exchange, "sent", messages, start)
    if list(messages) == exchange.run.inputs.messages:
        return Sent(lines, [], is_prompt=True)
    issuer = messages[start - 1].issuer if start else None
    author = f"{issuer.model} ({issuer.dialect})" if issuer else ""
    return Sent(lines, transcript_of(exchange, "history", messages[:start]), last_author=author)


def whole_history(exchange: Exchange) -> Sequence[Message]:
    """What it was sent, and as much of a reply as came."""
    return history_after(exchange) if exchange.reply.parts else exchange.conversation.messages


def transcript_of(exchange: Exchange, name: str, messages: Sequence[Message], start: int = 0) -> Transcript:
    """`messages` begins as the exchange's whole history does. `name` tells its transcripts apart in one page."""
    folding = _folding(exchange, name, messages)
    return _draw(folding, folding.first_view(start), range(start, len(messages)))


def leads_to(exchange: Exchange, messages: Sequence[Message]) -> bool:
    """Whether a history goes on from this exchange's reply, with nothing changed up to there."""
    history = history_after(exchange)
    return tuple(messages[: len(history)]) == history


@viewer_reads
def show(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    """A page of a fold, or with no query the transcript of a branch."""
    exchange, name = find_exchange(access, exchange_id), request.GET.get("name", "branch")
    messages = whole_history(exchange)
    if not _NAME.fullmatch(name):
        raise Refusal(OUT_OF_DATE)
    if not request.GET:
        html = render_to_string("conversations/_lines.html", {"rows": transcript_of(exchange, name, messages)})
        return respond(partial(f"x{exchange.id}-branch-lines", html, "innerHTML"))
    folding = _folding(exchange, name, messages)
    span, page = folding.read_opening(request.GET)
    html = render_to_string("conversations/_lines.html", {"rows": _draw(folding, page, span), "has_focus": True})
    return respond(partial(folding.fold_id(span), html, "outerHTML"))


def _folding(exchange: Exchange, name: str, messages: Sequence[Message]) -> Folding:
    # A relative address, so that the markup serves every viewer.
    return Folding(messages, f"x{exchange.id}-{name}", f"turns/{exchange.id}/transcript/?name={name}&")


def _draw(folding: Folding, shown: Collection[int], span: range) -> Transcript:
    messages = folding.messages
    names = {part.id: part.name for message in messages for part in message.parts if isinstance(part, ToolCall)}
    return [
        run
        if isinstance(run, Fold)
        else [_line(messages[index].role, part, names) for index in run for part in messages[index].parts]
        for run in folding.lay_out(shown, span)
    ]


def _line(role: str, part: Part, names: dict[str, str]) -> Line:
    if isinstance(part, ToolResult):
        name = names.get(part.call_id) or part.name or part.call_id
        return Line("error" if part.is_error else "result", _clip(text_of(part)), name, part.is_error)
    if isinstance(part, ToolCall):
        return Line("call", _clip(text_of(part)), part.name)
    if isinstance(part, Native):
        return Line(role, "", part.kind)
    if isinstance(part, Text):
        return Line(role, _clip(part.text))
    return Line("signed reasoning" if is_signed(part) else "reasoning", _clip(part.text))


def _clip(text: str) -> str:
    return text if len(text) <= MAX_LINE_CHARACTERS else f"{text[:MAX_LINE_CHARACTERS]}…"
