import pytest

from playground.sessions.draft import Lane
from tests.support.sessions import HTMX, make_session

pytestmark = pytest.mark.django_db

SETTINGS = {"connection": "simulator", "dialect": "openai-chat", "model": "single-call", "stream": "on"}


def post(client, session, address, data=None):
    response = client.post(f"/s/{session.id}/lanes/{address}/", data, headers=HTMX)
    session.refresh_from_db()
    return response


def test_lanes_are_added_cloned_and_removed_up_to_the_limit(client):
    session = make_session([Lane(id="a", model="reasoning", strict=True), Lane(id="b")])
    post(client, session, "a/clone")
    assert session.draft.lanes[1].model_copy(update={"id": "a"}) == session.draft.lanes[0]
    responses = [post(client, session, "add") for _ in range(6)]
    assert [response.status_code for response in responses] == [200] * 5 + [400]
    assert "up to 8 lanes" in responses[-1].text
    post(client, session, "a/remove")
    assert len({lane.id for lane in session.draft.lanes} - {"a"}) == len(session.draft.lanes) == 7


def test_a_new_lane_starts_on_a_provider_whose_key_is_set(client, monkeypatch):
    monkeypatch.setenv("XAI_API_KEY", "xai-0123456789")
    session = make_session([])
    post(client, session, "add")
    post(client, session, "add")
    assert [lane.connection for lane in session.draft.lanes] == ["xai", "simulator"]


def test_a_bad_field_is_explained_and_the_good_ones_are_saved(client):
    session = make_session([Lane(id="a", extra_body={"seed": 1})])
    typed = {"max_tokens": "50", "temperature": "warm", "extra_body": '{\n "seed": }', "profile_overrides": '{"x": 1}'}
    response = post(client, session, "a/save", SETTINGS | typed)
    [lane] = session.draft.lanes
    assert (lane.max_tokens, lane.temperature, lane.extra_body, lane.profile_overrides) == (50, None, {"seed": 1}, {})
    assert response.headers["X-Unsaved"]
    assert [text for text in ("Enter a number", "line 2, column", "no override") if text not in response.text] == []


def test_another_connection_brings_its_dialect_and_a_model(client):
    session = make_session([Lane(id="a", model="single-call")])
    post(client, session, "a/save", SETTINGS | {"connection": "cohere"})
    [lane] = session.draft.lanes
    assert (lane.provider, lane.dialect, lane.model.startswith("command")) == ("cohere", "cohere", True)


def test_a_model_rule_warns_before_sending(client):
    lane = Lane(
        id="a",
        connection="anthropic",
        provider="anthropic",
        dialect="anthropic",
        model="claude-sonnet-5-6",
        temperature=0.2,
    )
    session = make_session([lane])
    assert "1 warning" in client.get(session.get_absolute_url()).text
    assert "temperature" in client.get(f"/s/{session.id}/lanes/a/preview/", headers=HTMX).text
