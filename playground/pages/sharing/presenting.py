"""Passes the presenter's position on to the viewers who follow it."""

from urllib.parse import urlencode, urlsplit

from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import Resolver404, resolve

from playground.access.sessions import Access
from playground.base.bus import Presenting, bus
from playground.pages.board.board import read_run_number
from playground.pages.support.guards import is_open_to_viewers, owner_writes
from playground.pages.support.responses import respond

MAX_ADDRESS_LENGTH = 1000


@owner_writes
def present(request: HttpRequest, access: Access) -> HttpResponse:
    """`position` is the query string of the presenter's page. Without it, the presentation ends."""
    query = request.POST.get("position")
    bus.publish(Presenting(access.session.id, None if query is None else _for_viewers(QueryDict(query), access)))
    return respond()


def _for_viewers(query: QueryDict, access: Access) -> str:
    """The run, the round, and those panels that a link holder may open too. The one that changed last stays last."""
    numbers = {name: number for name in ("run", "round") if (number := read_run_number(query, name)) is not None}
    names = [name for name in query if name in ("sheet", "dock")]
    panels = {name: address for name in names if _may_open(address := query.get(name, ""), access)}
    enlarged = {"enlarged": 1} if "dock" in panels and "enlarged" in query else {}
    return urlencode({**numbers, **panels, **enlarged})


def _may_open(address: str, access: Access) -> bool:
    if not 0 < len(address) <= MAX_ADDRESS_LENGTH or access.session.id in address:
        return False
    try:
        return is_open_to_viewers(resolve(urlsplit(access.url + address).path).func)
    except Resolver404:
        return False
