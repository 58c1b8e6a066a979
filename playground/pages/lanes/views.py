"""Lanes are changed here, and repainted by the session's websocket."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from playground.access.sessions import Access
from playground.base.bus import StopRequested, bus
from playground.base.ids import new_short_id
from playground.base.limits import MAX_LANES
from playground.base.refusal import Refusal
from playground.connections.endpoints import endpoint_of, list_endpoints
from playground.connections.probing import list_models
from playground.engine.engine import engine
from playground.engine.planning import draft_exchange
from playground.pages.lanes.forms import LaneForm, known_models, point_at
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, fill_panel, show_panel
from playground.pages.support.responses import field_errors, partial, respond
from playground.sessions.draft import SIMULATOR, Draft, Lane
from translators.json_text import load_json
from translators.registry import DIALECTS

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def add_lane(draft: Draft, lane: Lane, position: int = MAX_LANES) -> None:
    if len(draft.lanes) >= MAX_LANES:
        raise Refusal(f"A session can have up to {MAX_LANES} lanes. Remove one first.")
    draft.lanes.insert(position, lane)


@owner_writes
def add(request: HttpRequest, access: Access) -> HttpResponse:
    """A new lane starts on the user's first working connection that no lane has yet, else on the simulator."""
    endpoints = list_endpoints(access.session.owner)
    with editing(request, access) as draft:
        taken = {lane.connection for lane in draft.lanes}
        fresh = (e for e in endpoints.values() if e.is_set_up and e.reference not in taken)
        endpoint = next(fresh, endpoints[SIMULATOR])
        lane = point_at(Lane(dialect=endpoint.dialects[0]), endpoint)
        add_lane(draft, lane)
    return respond(_open_settings(request, access, lane))


@owner_writes
def clone(request: HttpRequest, access: Access, lane_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        original = find_by_id(draft.lanes, lane_id)
        lane = original.model_copy(update={"id": new_short_id()})
        add_lane(draft, lane, draft.lanes.index(original) + 1)
    return respond(_open_settings(request, access, lane))


@owner_writes
def remove(request: HttpRequest, access: Access, lane_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        draft.lanes.remove(find_by_id(draft.lanes, lane_id))
    bus.publish(StopRequested(access.session.id, lane_id=lane_id))
    return respond(close_panel("dock"))


@owner_reads
def settings(request: HttpRequest, access: Access, lane_id: str) -> HttpResponse:
    lane = find_by_id(access.session.draft.lanes, lane_id)
    return show_panel(request, access, "dock", "lanes/_settings.html", _settings_context(access, lane))


@owner_reads
def preview(request: HttpRequest, access: Access, lane_id: str) -> HttpResponse:
    context = _settings_context(access, find_by_id(access.session.draft.lanes, lane_id))
    return respond(partial("lane-preview", render_to_string("lanes/_preview.html", context)))


@owner_writes
def save(request: HttpRequest, access: Access, lane_id: str) -> HttpResponse:
    with editing(request, access) as draft:
        before = find_by_id(draft.lanes, lane_id)
        form = LaneForm(request.POST, before, list_endpoints(access.session.owner))
        lane = draft.lanes[draft.lanes.index(before)] = form.changed_lane()
    updates = field_errors(form)
    if lane.connection != before.connection:
        fields = render_to_string("lanes/_target_fields.html", _settings_context(access, lane))
        updates.append(partial("lane-target", fields, "outerHTML"))
    return respond(*updates, saved=form.is_valid())


@owner_writes
def fetch_models(request: HttpRequest, access: Access, lane_id: str) -> HttpResponse:
    lane = find_by_id(access.session.draft.lanes, lane_id)
    endpoint = endpoint_of(lane, list_endpoints(access.session.owner))
    probe = engine.wait_for(list_models(engine.client, endpoint, lane.dialect))
    models = dict.fromkeys(probe.models, "") or known_models(endpoint)
    return respond(
        partial("lane-models", render_to_string("lanes/_models.html", {"models": models})),
        partial("lane-probe", render_to_string("connections/_probe.html", {"probe": probe}), "innerHTML"),
    )


def _open_settings(request: HttpRequest, access: Access, lane: Lane) -> str:
    address = reverse("lane", args=[access.key, lane.id]).removeprefix(access.url)
    return fill_panel(
        "dock", render_to_string("lanes/_settings.html", _settings_context(access, lane), request), address
    )


def _settings_context(access: Access, lane: Lane) -> dict[str, Any]:
    draft, endpoints = access.session.draft, list_endpoints(access.session.owner)
    endpoint = endpoint_of(lane, endpoints)
    exchange = draft_exchange(lane, draft.conversation(), endpoint)
    return {
        "access": access,
        "lane": lane,
        "letter": chr(ord("A") + draft.lanes.index(lane)),
        "form": LaneForm(None, lane, endpoints),
        "endpoint": endpoint,
        "ready": [each for each in endpoints.values() if each.is_set_up or each.provider is None],
        "others": [each for each in endpoints.values() if not each.is_set_up and each.provider],
        "is_missing": lane.connection not in endpoints,
        "usual_dialects": [DIALECTS[each] for each in endpoint.dialects],
        "other_dialects": [each for each in DIALECTS.values() if each.id not in endpoint.dialects],
        "models": known_models(endpoint),
        "efforts": EFFORTS,
        "exchange": exchange,
        "body": load_json(exchange.request_body, non_finite=float),
    }
