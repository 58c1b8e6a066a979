from datetime import timedelta

import pytest
from django.db.models import F

from playground.accounts.models import ProviderRequest
from playground.sessions.draft import Lane
from tests.support.accounts import client_of, make_user
from tests.support.engine import settle
from tests.support.provider import chat_call
from tests.support.sessions import HTMX, lane_at, make_session


@pytest.fixture
def press(team, engine, provider, settings):
    settings.REQUESTS_PER_HOUR = 3
    provider.answer(*chat_call("get_weather", "{}"))

    def press_run(user, count=1, lanes=None):
        """In a session that is then deleted."""
        session = make_session(lanes or [lane_at(provider.url, owner=user) for _ in range(count)], user)
        response = client_of(user).post(f"/s/{session.id}/run/", headers=HTMX)
        settle(engine)
        session.delete()
        return response

    return press_run


def test_the_limit_outlives_sessions_and_frees_up_after_an_hour(press, provider):
    bob = make_user("bob")
    assert press(bob, 2).status_code == 200
    refused = press(bob, 2)
    assert (refused.status_code, "limit of 3 provider requests" in refused.text) == (429, True)
    assert len(provider.received) == 2
    assert [press(bob).status_code, press(bob).status_code, press(make_user("cy")).status_code] == [200, 429, 200]
    ProviderRequest.objects.update(made_at=F("made_at") - timedelta(hours=1))
    assert press(bob, 3).status_code == 200


def test_what_reaches_no_provider_is_free(press):
    lanes = [Lane(model="single-call"), Lane(connection="saved:missing", provider="custom")]
    assert press(make_user("bob"), lanes=lanes).status_code == 200
    assert not ProviderRequest.objects.exists()


def test_zero_means_no_limit(press, settings):
    settings.REQUESTS_PER_HOUR = 0
    assert press(make_user("bob"), 4).status_code == 200
