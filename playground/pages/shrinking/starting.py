"""The dialog that says where a search's requests will go and how many. Nothing is sent before the user agrees."""

from django import forms
from django.http import HttpRequest, HttpResponse

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.limits import MAX_PROBES
from playground.base.refusal import Refusal
from playground.connections.endpoints import Endpoint, list_endpoints
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.numbers import WholeNumberField
from playground.pages.support.panels import show_panel
from playground.pages.support.responses import field_errors, go_to, respond
from playground.runs.models import Exchange
from playground.shrinking.probes import Destination, Refused
from playground.shrinking.searching import start_search
from translators.shrinking import DEFAULT_MAX_REQUESTS


class BudgetForm(forms.Form):
    max_requests = WholeNumberField(min_value=1, max_value=MAX_PROBES)


@owner_reads
def offer(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange = _find_refused(access, exchange_id)
    endpoints = _choices(access, exchange)
    endpoint = endpoints.get(request.GET.get("connection", exchange.lane.connection))
    context = {
        "exchange": exchange,
        "endpoints": endpoints.values(),
        "destination": endpoint and Destination(Refused.of(exchange), endpoint),
        "max_requests": request.GET.get("max_requests", DEFAULT_MAX_REQUESTS),
    }
    return show_panel(request, access, "dialog", "shrinking/_offer.html", context)


@owner_writes
def start(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    exchange, form = _find_refused(access, exchange_id), BudgetForm(request.POST)
    if not form.is_valid():
        return respond(*field_errors(form), status=400)
    if (endpoint := _choices(access, exchange).get(request.POST.get("connection", ""))) is None:
        raise Refusal("Choose a connection to send the requests to.")
    destination = Destination(Refused.of(exchange), endpoint)
    if request.POST.get("url") != destination.url:
        raise Refusal(
            "Nothing was sent, because the connection has just changed. Open Find the cause again.", status=409
        )
    searcher = start_search(destination, form.cleaned_data["max_requests"], access.session)
    return go_to(request, searcher.session.get_absolute_url())


def _find_refused(access: Access, exchange_id: int) -> Exchange:
    if not (exchange := find_exchange(access, exchange_id)).may_be_shrunk:
        raise Refusal("Find the cause needs a request that a provider refused for what it holds.")
    return exchange


def _choices(access: Access, exchange: Exchange) -> dict[str, Endpoint]:
    """A simulator's refusal is studied there and nowhere else, and a provider's never there."""
    endpoints = list_endpoints(access.session.owner).items()
    own = exchange.lane.connection
    if exchange.lane.simulated:
        return {name: each for name, each in endpoints if name == own}
    return {name: each for name, each in endpoints if each.provider and (name == own or not each.problem)}
