"""Draws the editors of a page again, after another tab has changed the session."""

from collections.abc import Callable, Iterator

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.pages.board.board import load_board
from playground.pages.board.matrix import render_lanes
from playground.pages.cases import editor as cases
from playground.pages.conversations import mock_editor, prompt
from playground.pages.lanes import views as lanes
from playground.pages.support.guards import owner_writes
from playground.pages.support.panels import Panel, close_panel
from playground.pages.support.responses import notice, partial, respond
from playground.pages.tools import views as tools
from playground.pages.tools.updates import list_updates, server_tools_update
from playground.pages.trials import views as trials

# By the first word of an element's `data-shows`: what draws it, where it is, and what to say when it is gone.
_FORMS: dict[str, tuple[Callable[[Access, str], list[str]], Panel, str]] = {
    "tool": (tools.redraw, "sheet", "The tool"),
    "mock": (mock_editor.redraw, "dialog", "The tool"),
    "lane": (lanes.redraw, "dock", "The lane"),
    "case": (cases.redraw, "dialog", "The case"),
    "expectation": (trials.redraw, "dialog", "The expectation"),
}


@owner_writes
def redraw(request: HttpRequest, access: Access) -> HttpResponse:
    """It saves nothing. It is a POST because the list of what is unfolded can be too long for an address."""
    wanted = dict(each.partition(" ")[::2] for each in request.POST.getlist("shows"))
    updates = list(_page(access, request.POST)) if "page" in wanted else []
    for kind in wanted.keys() & _FORMS.keys():
        draw, panel, subject = _FORMS[kind]
        try:
            updates += draw(access, wanted[kind])
        except Http404:
            updates += [close_panel(panel), notice(f"{subject} that was open here has been removed.")]
    return respond(*updates)


def _page(access: Access, data: QueryDict) -> Iterator[str]:
    yield partial("title-form", render_to_string("sessions/_title_form.html", {"access": access}))
    yield from list_updates(access)
    yield server_tools_update(access)
    yield prompt.redraw(access, data)
    if "lanes" in data:
        # The page asks for these only while its socket, which brings them otherwise, is down.
        yield partial("lanes", render_lanes(load_board(access)), "innerHTML")
