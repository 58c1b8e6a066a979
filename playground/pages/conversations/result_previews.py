"""What a result box asks the server for: the preview of its text, and a text that was too long to draw."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.engine.result_content import as_typed, read_mcp_text
from playground.pages.conversations.folding import OUT_OF_DATE
from playground.pages.conversations.held_files import HeldFiles
from playground.pages.conversations.mcp_preview import McpPreview
from playground.pages.conversations.results import box_for
from playground.pages.support.guards import owner_reads, owner_writes

# The preview takes the place of a longer text, until that is asked for.
_READABLE_CHARACTERS = 300


@owner_writes
def preview(request: HttpRequest, access: Access) -> HttpResponse:
    """Empty unless the text is an MCP result."""
    text = as_typed(request.POST.get("text", ""))
    if (result := read_mcp_text(text)) is None:
        return HttpResponse()
    context = {
        "preview": McpPreview.of(result, HeldFiles(access.session).address_of),
        "hides_json": bool(result.media) or len(text) > _READABLE_CHARACTERS,
    }
    return HttpResponse(render_to_string("conversations/_result_preview.html", context))


@owner_reads
def prefilled_text(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = find_exchange(access, exchange_id)
    call = next((call for call in exchange.reply.tool_calls if call.id == request.GET.get("call")), None)
    if call is None:
        raise Refusal(OUT_OF_DATE)
    text = box_for(exchange, call, access.session.draft, list(exchange.tool_runs.all())).text
    return HttpResponse(text.encode(errors="backslashreplace"), content_type="text/plain; charset=utf-8")
