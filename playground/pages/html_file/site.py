"""Draws a session's first page, then whatever its links lead to, until the file holds an answer for each link."""

import inspect
import re
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.urls import Resolver404, resolve
from django.utils.safestring import SafeString

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.pages.html_file import markup
from playground.pages.html_file.archive import Archive
from playground.pages.html_file.exchanges import ExchangeTabs
from playground.pages.html_file.pages import Page, Pages
from playground.pages.support.responses import partial as update
from playground.sessions.models import Session

# The routes whose answers a file holds as their views give them. A link to any other is left out.
VIEWED_ROUTES = {"compare", "compare-runs", "run-history", "transcript", "inputs-unfold", "inputs-tool"}
_TAB = re.compile(r"exchanges/(\d+)/(?:(?:request|frames|reply|findings|timeline|tool-runs)/(?:\?.*)?)?")


class Site:
    def __init__(self, session: Session, numbers: Mapping[int, int]) -> None:
        """`numbers` gives each exchange's id in the session file."""
        self.access, self.archive = Access(session, markup.KEY, can_edit=False), Archive()
        self._numbers, self._pages = numbers, Pages(self.access)
        self._tabs = ExchangeTabs(self.access, self.archive, self.fit)
        self._planned: set[str] = {""}
        self._work: deque[Callable[[], object]] = deque()

    def draw(self) -> Page:
        """Fill the archive, and return the first page."""
        first = self._add_page("")
        while self._work:
            self._work.popleft()()
        return first

    def fit(self, html: str) -> SafeString:
        return SafeString(markup.fit(html, self._hold, self._hold_picture))

    def _hold(self, address: str) -> bool:
        if address in self._planned:
            return True
        if tab := _TAB.fullmatch(address):
            if (exchange_id := int(tab[1])) not in self._numbers:
                return False
            self._plan(f"exchanges/{exchange_id}/", partial(self._add_exchange, exchange_id))
            # The file's script finds a frame or a finding by itself, but no other place in a request.
            if "?pointer=" in address:
                self._plan(address, partial(self._add_view, address))
        elif address.startswith("?"):
            self._plan(address, partial(self._add_page, address))
        elif self._is_viewed(address):
            self._plan(address, partial(self._add_view, address))
        else:
            return False
        return True

    def _hold_picture(self, address: str, digest: str) -> None:
        def add() -> None:
            # A damaged image stays blank, as it does on the live page.
            with suppress(Http404):
                response = self._view(address)
                url = f"data:{response['Content-Type']};base64,{b64encode(response.content).decode()}"
                self.archive.answer(f"pictures/{digest}", self.archive.keep(url))

        self._plan(f"pictures/{digest}", add)

    def _plan(self, address: str, work: Callable[[], object]) -> None:
        if address not in self._planned:
            self._planned.add(address)
            self._work.append(work)

    def _add_page(self, address: str) -> Page:
        drawn = self._pages.draw(QueryDict(address.removeprefix("?")))
        board, inputs = self.fit(drawn.board), self.fit(drawn.inputs)
        updates = update("file-board", board, "innerHTML"), update("file-inputs", inputs, "innerHTML")
        self.archive.answer(address, *map(self.archive.keep, updates))
        return Page(board, inputs)

    def _add_exchange(self, exchange_id: int) -> None:
        self._tabs.add(find_exchange(self.access, exchange_id), self._numbers[exchange_id])

    def _add_view(self, address: str) -> None:
        self.archive.answer(address, self.archive.keep(self.fit(self._view(address).text)))

    def _is_viewed(self, address: str) -> bool:
        try:
            route = resolve(self.access.url + address.partition("?")[0])
        except Resolver404:
            return False
        return route.url_name in VIEWED_ROUTES

    def _view(self, address: str) -> HttpResponse:
        """What a viewer's page gets from this address. The export's own request has passed the view's guard."""
        path, _, query = address.partition("?")
        request, route = HttpRequest(), resolve(self.access.url + path)
        request.method, request.path, request.user = "GET", self.access.url + path, AnonymousUser()
        request.META = {"HTTP_HX_REQUEST": "true", "QUERY_STRING": query}
        request.GET = QueryDict(query)
        arguments = {name: value for name, value in route.kwargs.items() if name != "key"}
        response: HttpResponse = inspect.unwrap(route.func)(request, self.access, **arguments)
        return response
