"""The portability grid, in the dock. It is refreshed in parts, so that scroll and focus stay where they are."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.pages.portability.changes import side_by_side
from playground.pages.portability.grid import SCOPES, VIEWS, Choices, Grid
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.guards import owner_writes, viewer_posts, viewer_reads
from playground.pages.support.panels import fill_panel, show_panel
from playground.pages.support.responses import partial, respond
from playground.portability.differences import differences
from playground.portability.errors import places_in_text
from playground.portability.fixing import find_fix

_PANEL = "portability/_panel.html"
_ROWS_IN_VIEW = 8


@viewer_reads
def show(request: HttpRequest, access: Access) -> HttpResponse:
    return show_panel(request, access, "dock", _PANEL, _context(request, access))


def open_grid(request: HttpRequest, access: Access) -> str:
    """An update that opens the grid after an import. In a long list, it starts on the tools that have problems."""
    context = _context(request, access)
    grid = context["grid"]
    if len(grid.rows) > _ROWS_IN_VIEW and any(row.has_problem for row in grid.rows):
        grid.choices = replace(grid.choices, problems="on")
    return fill_panel("dock", render_to_string(_PANEL, context, request), grid.choices.address())


@viewer_reads
def refresh(request: HttpRequest, access: Access) -> HttpResponse:
    context = _context(request, access)
    parts = ["verdict", "cell"] if context["grid"].digest == request.GET.get("seen") else ["verdict", "cell", "table"]
    return respond(*(partial(f"grid-{part}", render_to_string(f"portability/_{part}.html", context)) for part in parts))


@owner_writes
def send_as_authored(request: HttpRequest, access: Access, lane_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        find_by_id(draft.lanes, lane_id).as_authored = request.POST.get("as_authored") == "on"
    return respond()


@viewer_posts
def locate(request: HttpRequest, access: Access) -> HttpResponse:
    """It changes nothing, so link holders may use it. It is a POST to keep the pasted text out of logs."""
    draft, text = access.session.draft, request.POST.get("error", "").strip()
    context = {
        "access": access,
        "is_asked": bool(text),
        "places": places_in_text(text, draft) if text else [],
        "tool_count": sum(entry.enabled for entry in draft.tools),
    }
    return respond(partial("grid-located", render_to_string("portability/_located.html", context), "innerHTML"))


def _context(request: HttpRequest, access: Access) -> dict[str, Any]:
    draft = access.session.draft
    grid = Grid(draft, Choices.read(request.GET, draft))
    context: dict[str, Any] = {"access": access, "grid": grid, "scopes": SCOPES, "views": VIEWS}
    if grid.open_cell:
        row, column, cell = grid.open_cell
        schemas = side_by_side(row.entry.tool, grid.tools, column.target, cell)
        context |= {"tool": row.entry.tool, "column": column, "cell": cell, "schemas": schemas}
        if cell.is_as_written and cell.is_problem and (fix := find_fix(row.entry.tool, column.target, draft)):
            context |= {"entry": row.entry, "fix": fix, "differences": differences(fix.before, fix.after)}
            context["setbacks"] = fix.setbacks(grid.tools, draft.lanes, grid.choices.scope)
    return context
