"""The price of the model that a lane has, or that an exchange had."""

import re
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.connections.endpoints import endpoint_of, list_endpoints
from playground.connections.prices import find_price, set_price
from playground.costs.cost import MAX_RATE, UserPrice
from playground.pages.support.editing import find_by_id
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.numbers import FractionField
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import field_errors, notice, respond
from playground.runs.costing import price_unpriced, unpriced_in
from translators.target import Target


class RateField(FractionField):
    def __init__(self, label: str, *, required: bool = True) -> None:
        super().__init__(label=label, required=required, min_value=0, max_value=MAX_RATE)

    def to_python(self, value: Any) -> Any:
        text = str(value or "").strip().strip("$").strip()
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise forms.ValidationError(f"Write {text.replace(',', '.')} or {text.replace(',', '')}.")
        return super().to_python(text)


class PriceForm(forms.Form):
    input = RateField("Input")
    output = RateField("Output")
    cache_read = RateField("Cache read", required=False)
    cache_write = RateField("Cache write", required=False)


@owner_reads
def show(request: HttpRequest, access: Access, lane_id: str = "", exchange_id: int = 0) -> HttpResponse:
    target = _target(access, lane_id, exchange_id)
    price = find_price(access.session.owner_id, target)
    context = {
        "target": target,
        "price": price,
        "form": PriceForm(initial=price.model_dump() if price else None),
        "unpriced": len(unpriced_in(access.session, target)),
        "set_url": f"{request.path}set/",
    }
    return show_panel(request, access, "dialog", "costs/_price.html", context)


@owner_writes
def save(request: HttpRequest, access: Access, lane_id: str = "", exchange_id: int = 0) -> HttpResponse:
    session, target, form = access.session, _target(access, lane_id, exchange_id), PriceForm(request.POST)
    if "remove" in request.POST:
        set_price(session.owner_id, target, None)
        return respond(close_panel("dialog"), notice("Your price is removed. Earlier replies keep their costs."))
    if not form.is_valid():
        return respond(*field_errors(form))
    set_price(session.owner_id, target, UserPrice(**form.cleaned_data))
    if "fill" in request.POST:
        price_unpriced(session, target)
    return respond(close_panel("dialog"), notice("Your price is saved."))


def _target(access: Access, lane_id: str, exchange_id: int) -> Target:
    if not lane_id:
        target: Target = find_exchange(access, exchange_id).target
        return target
    lane = find_by_id(access.session.draft.lanes, lane_id)
    return endpoint_of(lane, list_endpoints(access.session.owner)).target_for(lane)
