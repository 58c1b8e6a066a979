"""The capture page. The input stays in the browser until it is opened, so a question about it loses nothing."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.endings import Ending
from playground.base.refusal import Refusal
from playground.captures.storing import read_again, store_capture
from playground.pages.importing.source import Source, read_source
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_writes
from playground.pages.support.responses import go_to, partial, respond
from playground.pages.support.users import acting_user
from playground.runs.models import Exchange
from translators.captures import Capture, read_capture
from translators.errors import InputError
from translators.registry import DIALECTS


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    acting_user(request)
    return render(request, "captures/page.html")


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    acting_user(request)
    source = read_source(request)
    try:
        return _preview(source, captures=[] if source.is_blank else read_capture(source.data))
    except InputError as error:
        return _preview(source, error=error)


@require_POST
def open_capture(request: HttpRequest) -> HttpResponse:
    owner, source = acting_user(request), read_source(request)
    try:
        captures = read_capture(source.data)
    except InputError as error:
        return _preview(source, error=error)
    # Choices that were made for an earlier input do not count.
    choices = request.POST.dict() if request.POST.get("digest", source.digest) == source.digest else {}
    by_position = {str(position): capture for position, capture in enumerate(captures)}
    capture = captures[0] if len(captures) == 1 else by_position.get(str(choices.get("entry")))
    dialect = str(choices.get("dialect") or (capture and capture.dialect))
    if capture is None or dialect not in DIALECTS:
        return _preview(source, captures=captures)
    return go_to(request, _debugger_url(store_capture(owner, capture, dialect)))


@owner_writes
def change_dialect(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    earlier, dialect = find_exchange(access, exchange_id), request.POST.get("dialect", "")
    if not earlier.is_pasted:
        raise Refusal("Only a pasted capture can be read in another dialect.")
    if dialect not in DIALECTS:
        raise Refusal(f"Choose one of these dialects: {', '.join(DIALECTS)}.")
    exchange = read_again(earlier, dialect)
    if access.session.draft == earlier.run.inputs:
        with editing(request, access):
            access.session.draft = exchange.run.inputs
    return go_to(request, _debugger_url(exchange))


def _preview(source: Source, captures: list[Capture] | None = None, error: InputError | None = None) -> HttpResponse:
    detected = {capture.dialect for capture in captures or ()}
    context = {
        "source": source,
        "captures": captures,
        "error": error,
        "dialects": DIALECTS.values(),
        "detected": [dialect.label for dialect in DIALECTS.values() if dialect.id in detected],
        "notes": list(dict.fromkeys(note for capture in captures or () for note in capture.notes)),
    }
    return respond(partial("capture-preview", render_to_string("captures/_preview.html", context), "innerHTML"))


def _debugger_url(exchange: Exchange) -> str:
    dock = f"exchanges/{exchange.id}/{'request/' if exchange.ending == Ending.NO_RESPONSE else 'frames/'}"
    query = urlencode({"run": exchange.run.number, "dock": dock}, safe="/")
    return f"{exchange.run.session.get_absolute_url()}?{query}"
