"""Pointing lanes at connections, and keeping them in step when a connection changes."""

from contextlib import suppress

from django.db.models import Count, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.http import Http404

from playground.base.bus import SessionChanged, bus
from playground.connections.endpoints import SAVED, Endpoint, open_connection
from playground.connections.models import Connection
from playground.sessions.changing import changing
from playground.sessions.draft import Draft, Lane
from playground.sessions.models import Session
from playground.simulator import SCENARIOS
from translators.providers import provider_of
from translators.values import JsonObject


def point_at(lane: Lane, endpoint: Endpoint) -> Lane:
    """Move a lane to an endpoint, with a dialect and a model that make sense there."""
    provider_id = endpoint.provider.id if endpoint.provider else None
    changes: JsonObject = {"connection": endpoint.reference, "provider": provider_id, "origin": None}
    if lane.dialect not in endpoint.dialects:
        changes["dialect"] = endpoint.dialects[0]
    if lane.provider != provider_id or not lane.model:
        changes["model"] = next(iter(known_models(endpoint)), "")
    return lane.model_copy(update=changes)


def move_lane(session: Session, lane: Lane, endpoint: Endpoint) -> Lane:
    """Like `point_at`, but a lane that comes back to a connection gets the model that it had there."""
    remembered = {each.id: session.earlier_models.get(each.id, {}) for each in session.draft.lanes}
    remembered[lane.id][lane.connection] = lane.dialect, lane.model
    session.earlier_models = remembered
    dialect, model = remembered[lane.id].pop(endpoint.reference, ("", ""))
    moved = point_at(lane, endpoint)
    return moved.model_copy(update={"dialect": dialect, "model": model}) if model else moved


def known_models(endpoint: Endpoint) -> dict[str, str]:
    """Suggestions that need no request, each with a description if there is one."""
    if endpoint.provider is None:
        return {scenario.id: scenario.description for scenario in SCENARIOS.values()}
    return dict.fromkeys(endpoint.provider.models, "")


def follow_connections(draft: Draft, endpoints: dict[str, Endpoint]) -> None:
    """Give each lane on a saved connection the provider that the connection has now."""
    for place, lane in enumerate(draft.lanes):
        endpoint = endpoints.get(lane.connection) if lane.connection.startswith(SAVED) else None
        if endpoint and endpoint.provider and endpoint.provider.id != lane.provider:
            was_suggested = lane.model in provider_of(lane.target()).models
            moved = point_at(lane, endpoint)
            # The host is usually the same, so a model that the user named is still there.
            model = moved.model if was_suggested and moved.model else lane.model or moved.model
            draft.lanes[place] = moved.model_copy(update={"model": model})


def update_lanes_of(connection: Connection, *, has_new_provider: bool) -> None:
    endpoint = open_connection(connection)
    for session in _drafts().filter(_uses(connection)).only("id"):
        if has_new_provider:
            with suppress(Http404), changing(session) as draft:
                follow_connections(draft, {endpoint.reference: endpoint})
        else:
            bus.publish(SessionChanged(session.id))


def count_sessions_using(connections: list[Connection]) -> list[int]:
    counts = {f"uses_{place}": Count("id", filter=_uses(each)) for place, each in enumerate(connections)}
    return list(_drafts().aggregate(**counts).values()) if counts else []


def _drafts() -> QuerySet[Session]:
    return Session.objects.filter(snapshot_of=None, hidden_at=None).alias(text=Cast("draft", TextField()))


def _uses(connection: Connection) -> Q:
    """A draft is stored as compact JSON, in which a quote within a text is escaped."""
    return Q(text__contains=f'"connection":"{SAVED}{connection.id}"')
