"""Sessions for tests that use Django's test client."""

import pytest

from tests.support.engine import settle

HTMX = {"HX-Request": "true"}


def make_session(lanes=None, owner=None, **changes):
    """The weather example with four sound lanes, with `lanes` and any other field of the draft replaced."""
    from playground.sessions import examples
    from playground.sessions.models import Session

    draft = examples.weather_demo().model_copy(update=changes)
    draft.lanes[2].model, draft.lanes[3].model = "text-then-call", "single-call"
    if lanes is not None:
        draft.lanes = lanes
    return Session.objects.create(title="Test", draft=draft, owner=owner)


def case_of(message, tool=None, **arguments):
    """With no `tool`, any call passes. An empty one expects no call."""
    from playground.trials.case_records import parse_case

    return parse_case({"message": message} | ({} if tool is None else {"tool": tool, "arguments": arguments}))


def lane_at(base_url, key="", owner=None, provider="custom", headers=None, **settings):
    """A lane on a new saved connection."""
    from playground.connections.models import Connection, Credentials
    from playground.sessions.draft import Lane

    connection = Connection(name="Loopback", provider=provider, base_url=base_url, owner=owner)
    connection.store_credentials(Credentials(key=key, headers=headers or {}))
    connection.save()
    return Lane(connection=f"saved:{connection.id}", provider=provider, **{"model": "m", **settings})


@pytest.fixture
def run(client, engine):
    """Press Run, wait for the lanes to end, and return the run's exchanges in order."""

    def press(session):
        response = client.post(f"/s/{session.id}/run/", headers=HTMX)
        assert response.status_code == 200, response.content
        settle(engine)
        return list(session.runs.latest("number").exchanges.order_by("id"))

    return press


def make_run(session, trials=1):
    """A run with no exchanges yet."""
    from django.db import transaction

    from playground.engine.planning import place_run, prepare_run

    return transaction.atomic(place_run)(prepare_run(session, session.draft, trials))
