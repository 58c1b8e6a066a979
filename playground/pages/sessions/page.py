"""The session page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from playground.access.sessions import Access
from playground.pages.board.board import load_board, read_run_number
from playground.pages.board.matrix import render_lanes
from playground.pages.conversations.prompt import PromptForm
from playground.pages.live.audience import AudienceBadge
from playground.pages.shrinking.page import search_page
from playground.pages.support.guards import viewer_reads
from playground.pages.tools.listing import ToolList
from playground.pages.traffic.views import traffic_page
from playground.pages.trials.matrix import Selection


@viewer_reads
def session_page(request: HttpRequest, access: Access) -> HttpResponse:
    if not access.session.is_playground:
        return (traffic_page if access.session.is_recording else search_page)(request, access)
    board = load_board(access, read_run_number(request.GET), selection=Selection.of(request.GET))
    context = {"access": access, "board": board, "lanes": render_lanes(board), "audience": AudienceBadge.of(access)}
    if board.is_editable:
        context |= {"tools": ToolList(board.draft.tools), "prompt": PromptForm.of(access)}
    return render(request, "sessions/page.html", context)
