"""Lanes are changed here, and repainted by the session's websocket."""

from typing import Any, Self

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from pydantic import BaseModel, Field, ValidationError, model_validator

from playground.access.sessions import Access
from playground.base.bus import StopRequested, bus
from playground.base.ids import new_short_id
from playground.base.limits import MAX_LANES
from playground.base.refusal import Refusal
from playground.connections.endpoints import SAVED, editable_connections, endpoint_of, list_endpoints
from playground.connections.lanes import follow_connections, known_models, point_at
from playground.connections.probing import list_models
from playground.engine.engine import engine
from playground.engine.planning import draft_exchange
from playground.pages.lanes.forms import LaneFields
from playground.pages.support.editing import editing, find_by_id
from playground.pages.support.fields import save_fields
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import close_panel, fill_panel, show_panel
from playground.pages.support.responses import partial, respond
from playground.sessions.draft import SIMULATOR, Draft, Lane
from translators.json_text import load_json
from translators.providers import PROVIDERS
from translators.registry import DIALECTS

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


class Removal(BaseModel):
    """All that Undo needs. The page holds it, as it does a deleted tool."""

    lane: Lane
    position: int = Field(ge=0, le=MAX_LANES)

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if self.lane.dialect not in DIALECTS or self.lane.provider not in (None, *PROVIDERS):
            raise ValueError("Unknown dialect or provider")
        return self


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
        lane = find_by_id(draft.lanes, lane_id)
        removal = Removal(lane=lane, position=draft.lanes.index(lane))
        draft.lanes.remove(lane)
    bus.publish(StopRequested(access.session.id, lane_id=lane_id))
    undo = render_to_string("lanes/_undo.html", {"access": access, "removal": removal})
    return respond(close_panel("dock"), partial("lanes-undo", undo, "beforeend"))


@owner_writes
def restore(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        removal = Removal.model_validate_json(request.POST.get("removal", ""))
    except ValidationError as error:
        raise Refusal("That is not a removed lane, so it cannot be restored.") from error
    with editing(request, access) as draft:
        if draft.find_lane(removal.lane.id) is None:
            add_lane(draft, removal.lane, removal.position)
            follow_connections(draft, list_endpoints(access.session.owner))
    return respond(partial(f"lane-undo-{removal.lane.id}", "", "delete"))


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
        fields = LaneFields(access.session, before, list_endpoints(access.session.owner))
        saving = save_fields(request.POST, fields)
    if fields.lane.connection == before.connection:
        return saving.respond()
    html = render_to_string("lanes/_target_fields.html", _form_context(access, fields.lane))
    return saving.respond(partial("lane-target", html, "outerHTML"))


def redraw(access: Access, lane_id: str) -> list[str]:
    context = _form_context(access, find_by_id(access.session.draft.lanes, lane_id))
    return [
        partial(f"lane-form-{lane_id}", render_to_string("lanes/_form.html", context)),
        partial("lane-settings-letter", context["letter"], "innerHTML"),
    ]


@owner_writes
def fetch_models(request: HttpRequest, access: Access, lane_id: str) -> HttpResponse:
    lane = find_by_id(access.session.draft.lanes, lane_id)
    endpoint = endpoint_of(lane, list_endpoints(access.session.owner))
    probe = engine.wait_for(list_models(engine.client, endpoint, lane.dialect))
    return respond(partial("lane-probe", render_to_string("lanes/_models.html", {"probe": probe}), "innerHTML"))


def _open_settings(request: HttpRequest, access: Access, lane: Lane) -> str:
    address = reverse("lane", args=[access.key, lane.id]).removeprefix(access.url)
    return fill_panel(
        "dock", render_to_string("lanes/_settings.html", _settings_context(access, lane), request), address
    )


def _settings_context(access: Access, lane: Lane) -> dict[str, Any]:
    context = _form_context(access, lane)
    exchange = draft_exchange(lane, access.session.draft.conversation(), context["endpoint"])
    return context | {"exchange": exchange, "body": load_json(exchange.request_body, non_finite=float)}


def _form_context(access: Access, lane: Lane) -> dict[str, Any]:
    session, draft = access.session, access.session.draft
    endpoints = list_endpoints(session.owner)
    endpoint, is_saved = endpoint_of(lane, endpoints), lane.connection.startswith(SAVED)
    editable = editable_connections(session.owner).filter(id=lane.connection.removeprefix(SAVED))
    return {
        "access": access,
        "lane": lane,
        "letter": chr(ord("A") + draft.lanes.index(lane)),
        "texts": LaneFields(session, lane, endpoints).texts(),
        "own_connection": editable.first() if is_saved else None,
        "is_at_usual_address": lane.connection in PROVIDERS,
        "endpoint": endpoint,
        "ready": [each for each in endpoints.values() if each.is_set_up or each.provider is None],
        "others": [each for each in endpoints.values() if not each.is_set_up and each.provider],
        "is_missing": lane.connection not in endpoints,
        "usual_dialects": [DIALECTS[each] for each in endpoint.dialects],
        "other_dialects": [each for each in DIALECTS.values() if each.id not in endpoint.dialects],
        "models": known_models(endpoint),
        "efforts": EFFORTS,
    }
