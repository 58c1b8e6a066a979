"""What a turn sent that the lane does not show already: results, messages, or a history from elsewhere."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.engine.turns import history_after
from playground.pages.conversations.folding import OUT_OF_DATE, Fold, Folding
from playground.pages.conversations.pictures import with_pictures
from playground.pages.support.guards import viewer_reads
from playground.pages.support.responses import partial, respond
from playground.runs.lines import Line, lines_of, names_of_calls
from playground.runs.models import Exchange
from translators.conversation import Message

_NAME = re.compile("[a-z]{1,16}")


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
    if exchange.is_pasted:
        # Nobody wrote this history here, so it is read in the lane, where the reply follows it.
        return Sent(transcript_of(exchange, "sent", messages), [], is_prompt=True)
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
    return _draw(exchange, folding, folding.first_view(start), range(start, len(messages)))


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
    html = render_to_string(
        "conversations/_lines.html", {"rows": _draw(exchange, folding, page, span), "has_focus": True}
    )
    return respond(partial(folding.fold_id(span), html, "outerHTML"))


def _folding(exchange: Exchange, name: str, messages: Sequence[Message]) -> Folding:
    # A relative address, so that the markup serves every viewer.
    return Folding(messages, f"x{exchange.id}-{name}", f"turns/{exchange.id}/transcript/?name={name}&")


def _draw(exchange: Exchange, folding: Folding, shown: Collection[int], span: range) -> Transcript:
    messages = folding.messages
    names = names_of_calls(messages)
    return [
        run
        if isinstance(run, Fold)
        else with_pictures(lines_of((messages[index] for index in run), names), exchange.id)
        for run in folding.lay_out(shown, span)
    ]
