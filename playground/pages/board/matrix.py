"""Draws the board of a run of cases. Its parts are kept apart, so that a room sends only those that changed."""

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.pages.board.board import Board
from playground.pages.board.lane import LaneView, view_lanes

_PARTS = ("corner", "labels", "rows", "pager")


def render_lanes(board: Board) -> SafeString:
    """All that stands in the place of the lanes, as a page first shows it."""
    if not (views := view_lanes(board)):
        return render_to_string("lanes/_none.html", {"access": board.access, "board": board})
    return render_matrix(board, views)[0] if board.matrix else SafeString("".join(view.render() for view in views))


def render_matrix(board: Board, views: list[LaneView]) -> tuple[SafeString, dict[str, SafeString]]:
    """The whole, and its parts by their ids. What lies between the parts changes only if their ids do."""
    context = {"access": board.access, "board": board, "matrix": board.matrix}
    parts = {name: SafeString(render_to_string(f"matrix/_{name}.html", context).strip()) for name in _PARTS}
    lanes = {view.column.id: view.render() for view in views}
    whole = SafeString(render_to_string("matrix/_matrix.html", {"lanes": list(lanes.values()), **parts}).strip())
    return whole, lanes | {f"matrix-{name}": html for name, html in parts.items()}
