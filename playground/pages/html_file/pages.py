"""The pages of a file: a run's board with its inputs, a recording's list or one conversation, or a search."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from django.http import QueryDict
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.base.limits import MAX_RECORDED_EXCHANGES
from playground.pages.board.board import load_board, read_run_number
from playground.pages.board.budget import Budget
from playground.pages.board.matrix import render_lanes
from playground.pages.shrinking.page import view_of
from playground.pages.traffic.listing import Traffic
from playground.pages.traffic.selection import Selection
from playground.pages.trials import matrix
from playground.taps.models import Tap

T = TypeVar("T")


@dataclass(frozen=True)
class Page:
    board: str
    inputs: str = ""


class _NoWaiting(Budget):
    """No room will finish this rendering later."""

    def afford(self, key: Hashable, cost: int, work: Callable[[], T], meanwhile: T) -> T:
        return work()


class _WholeTraffic(Traffic):
    """A file records nothing more. It lists every call at once, so that the browser's own search finds them."""

    @cached_property
    def taps(self) -> list[Tap]:
        return []

    @property
    def _page_size(self) -> int:
        return MAX_RECORDED_EXCHANGES


class Pages:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._inputs: dict[bytes, str] = {}

    def draw(self, query: QueryDict) -> Page:
        """What the session's own address shows with this query."""
        access = self._access
        if access.session.is_playground:
            return self._draw_board(query)
        if access.session.is_recording:
            traffic = _WholeTraffic(access, Selection.of(query))
            return Page(render_to_string("html_file/_recording.html", {"access": access, "traffic": traffic}))
        return Page(render_to_string("html_file/_search.html", {"access": access, "view": view_of(access)}))

    def _draw_board(self, query: QueryDict) -> Page:
        board = load_board(self._access, read_run_number(query), selection=matrix.Selection.of(query))
        board = replace(board, budget=_NoWaiting())
        context = {"access": self._access, "board": board, "lanes": render_lanes(board)}
        # Runs with equal inputs share one sidebar, and so the pages of its folds.
        if (digest := board.inputs.digest) not in self._inputs:
            self._inputs[digest] = render_to_string("sessions/_inputs.html", context)
        return Page(render_to_string("html_file/_board.html", context), self._inputs[digest])
