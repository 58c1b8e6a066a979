"""The session page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from playground.access.sessions import Access
from playground.pages.board.board import load_board, read_run_number
from playground.pages.support.guards import viewer_reads


@viewer_reads
def session_page(request: HttpRequest, access: Access) -> HttpResponse:
    board = load_board(access, read_run_number(request.GET))
    return render(request, "sessions/page.html", {"access": access, "board": board})
