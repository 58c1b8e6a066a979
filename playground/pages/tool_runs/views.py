"""Only the session's owner gets here, and a tool runs only on a POST."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.bus import SessionChanged, bus
from playground.base.refusal import Refusal
from playground.engine.tool_running import doubt_about, result_as_written, start_call, start_try, stop_try, tries_of
from playground.mcp.models import Source
from playground.mcp.sources import allow, sources_by_id, sources_of
from playground.pages.conversations.held_files import HeldFiles
from playground.pages.conversations.mcp_preview import McpPreview
from playground.pages.support.editing import check_is_shown, editing, find_by_id
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import show_panel
from playground.pages.support.responses import notice, partial, respond
from playground.pages.tool_runs.record import RunRecord
from playground.sessions.draft import MockResult
from playground.simulator.arguments.builder import make_arguments
from playground.simulator.arguments.mentions import Mentions
from translators.errors import InputError
from translators.reading.documents import read_json
from translators.request_codec.wire import as_text
from translators.untyped import as_object

_CLAIMS = {
    "readOnlyHint": ("only reads", "makes changes"),
    "destructiveHint": ("may delete or overwrite", "destroys nothing"),
    "idempotentHint": ("is safe to repeat", "has a new effect each time"),
    "openWorldHint": ("reaches outside systems", "reaches no outside system"),
}
_NOT_FROM_SERVER = "This tool did not come from an MCP server, so there is nothing to run."


@owner_writes
def run_call(request: HttpRequest, access: Access, exchange_id: int, position: int) -> HttpResponse:
    check_is_shown(request, access)
    exchange = find_exchange(access, exchange_id)
    calls = exchange.reply.tool_calls
    if position >= len(calls) or (source := sources_of(access.session).get(calls[position].name)) is None:
        raise Refusal(_NOT_FROM_SERVER, status=409)
    if (doubt := doubt_about(exchange, calls[position])) and "anyway" not in request.POST:
        raise Refusal(f"The tool was not run, because {doubt}.")
    start_call(access.session, exchange, position, source)
    return respond()


@owner_reads
def show(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    source, context = _find_source(access, entry_id), _result_context(access, entry_id)
    claims, record = as_object(source.definition.get("annotations")), context["record"]
    sample = make_arguments(as_object(source.definition.get("inputSchema")), Mentions(""))[0]
    context |= {
        "source": source,
        "claims": [words[not claims[name]] for name, words in _CLAIMS.items() if isinstance(claims.get(name), bool)],
        "arguments": json.dumps((record and record.arguments) or sample, indent=2, ensure_ascii=False),
    }
    return show_panel(request, access, "dialog", "tool_runs/_dialog.html", context)


@owner_writes
def start(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    """The arguments are not checked against the schema, since an author also tries wrong ones."""
    source = _find_source(access, entry_id)
    try:
        arguments = read_json(request.POST.get("arguments", "").strip() or "{}")
        problem = "" if isinstance(arguments, dict) else "The arguments must be one JSON object."
    except InputError as error:
        problem = str(error)
    if problem:
        return respond(partial("try-error", problem[:1].upper() + problem[1:], "innerHTML"), status=400)
    start_try(access.session, source, arguments)
    return respond(partial("try-error", "", "innerHTML"), _result_update(access, entry_id))


@owner_writes
def stop(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    stop_try(access.session, entry_id)
    return respond()


@owner_reads
def show_result(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    is_running = tries_of(access.session, entry_id).filter(ending="").exists()
    return respond() if is_running else respond(_result_update(access, entry_id))


@owner_writes
def set_allowed(request: HttpRequest, access: Access, entry_id: str) -> HttpResponse:
    is_allowed, name = "allowed" in request.POST, find_by_id(access.session.draft.tools, entry_id).tool.name
    # A reload in another tab may have changed the tool since this dialog was drawn.
    if is_allowed and request.POST.get("source") != str(_find_source(access, entry_id).id):
        raise Refusal("The tool has just been reloaded, so it was not allowed. Open this again.", status=409)
    allow(access.session, name, is_allowed)
    bus.publish(SessionChanged(access.session.id))
    return respond()


@owner_writes
def save_as_mock(request: HttpRequest, access: Access, tool_run_id: int) -> HttpResponse:
    row = get_object_or_404(access.session.tool_runs, id=tool_run_id)
    if (result := result_as_written(row, "")) is None:
        raise Refusal("This run of the tool gave no result to keep.")
    with editing(request, access) as draft:
        entry = find_by_id(draft.tools, row.entry_id)
        entry.mock = MockResult(kind="error" if result.is_error else "fixed", text=as_text(result.content))
    return respond(notice(f"Saved as the mock result of {entry.tool.name}."))


def _find_source(access: Access, entry_id: str) -> Source:
    if (source := sources_by_id(access.session).get(entry_id)) is None:
        raise Refusal(_NOT_FROM_SERVER, status=409)
    return source


def _result_context(access: Access, entry_id: str) -> dict[str, Any]:
    row = tries_of(access.session, entry_id).last()
    entry = find_by_id(access.session.draft.tools, entry_id)
    # The record lists the faults, with those against the tool's schema.
    result = row and row.result and row.result.model_copy(update={"findings": ()})
    preview = result and McpPreview.of(result, HeldFiles(access.session).address_of)
    return {"access": access, "entry": entry, "record": row and RunRecord(row), "preview": preview}


def _result_update(access: Access, entry_id: str) -> SafeString:
    html = render_to_string("tool_runs/_try_result.html", _result_context(access, entry_id))
    return partial(f"try-{entry_id}", html, "outerHTML")
