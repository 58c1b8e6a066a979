import json
import re

import pytest

from playground.connections.endpoints import list_endpoints, open_connection
from playground.connections.models import Connection
from playground.sessions.draft import Lane
from tests.support.provider import Script
from tests.support.sessions import HTMX, lane_at, make_session

pytestmark = pytest.mark.django_db(transaction=True)

KEY = "sk-marker-0123456789"


def save(client, address="/connections/new/", **fields):
    return client.post(address, {"provider": "openai", **fields}, headers=HTMX)


def test_a_typed_key_is_encrypted_and_never_shown(client):
    save(client, key=f"  {KEY}\n", headers="X-Gateway: hunter2hunter2")
    connection = Connection.objects.get()
    assert (connection.name, connection.base_url) == ("OpenAI", "https://api.openai.com/v1")
    assert open_connection(connection).secrets == [KEY, "hunter2hunter2"]
    texts = [
        connection.encrypted_credentials,
        client.get("/connections/").text,
        client.get(f"/connections/{connection.id}/").text,
    ]
    assert not [text for text in texts if KEY in text or "hunter2" in text]


def test_a_key_does_not_follow_a_changed_host(client):
    save(client, key=KEY)
    address = f"/connections/{Connection.objects.get().id}/"
    assert "bound to the old host" in save(client, address, base_url="https://other.example/v1").text
    save(client, address, base_url="https://api.openai.com/v2", name="Renamed")
    assert Connection.objects.get().read_credentials().key == KEY
    save(client, address, base_url="https://other.example/v1", forget_credentials="on")
    assert Connection.objects.get().read_credentials().key == ""


@pytest.mark.parametrize(
    ("provider_id", "base_url", "gets_key"),
    [
        ("openai", "https://api.openai.com/v1", True),
        ("openai", "http://api.openai.com/v1", False),
        ("openai", "https://api.openai.com.other.example/v1", False),
        ("azure", "https://acme.openai.azure.com/openai/v1", True),
        ("azure", "https://other.example/.openai.azure.com", False),
    ],
)
def test_an_environment_key_goes_to_its_providers_host_only(monkeypatch, provider_id, base_url, gets_key):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    lane = lane_at(base_url, provider=provider_id)
    assert (list_endpoints(None)[lane.connection].credentials.key == KEY) is gets_key


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"base_url": "localhost:8080"}, "http:// or https://"),
        ({"base_url": "http://localhost:99999"}, "http:// or https://"),
        ({"base_url": "https://me:secret@host.example"}, "key field"),
        ({"base_url": "https://host.example/v1?key=abc"}, "key field"),
        ({"provider": "azure"}, "in place of {resource}"),
        ({"key": "sk-abc…def"}, "Character 7"),
        ({"headers": "A: b\nno colon"}, "Line 2"),
        ({"headers": "Host: other.example"}, "cannot be changed"),
    ],
)
def test_a_bad_field_is_explained(client, fields, message):
    assert message in save(client, **fields).text
    assert not Connection.objects.exists()


def test_a_key_under_a_lost_secret_asks_to_be_entered_again(client, settings):
    save(client, key=KEY)
    settings.SECRET_KEY = "another"
    assert "Enter it again" in open_connection(Connection.objects.get()).problem


def test_a_connection_added_from_a_lane_is_given_to_it(client):
    session = make_session([Lane(id="a", dialect="gemini", model="single-call")])
    save(client, f"/connections/new/?session={session.id}&lane=a", provider="anthropic", key=KEY)
    session.refresh_from_db()
    [lane] = session.draft.lanes
    assert (lane.connection, lane.dialect) == (f"saved:{Connection.objects.get().id}", "anthropic")
    assert lane.model.startswith("claude")


def test_the_model_list_follows_pages(client, engine, provider):
    def page(request):
        first = "after_id" not in request.path
        name = "claude-a" if first else "claude-b"
        return Script([json.dumps({"data": [{"id": name}], "has_more": first, "last_id": name}).encode()])

    provider.scripts.append(page)
    lane = lane_at(provider.url, KEY, provider="anthropic", dialect="anthropic")
    text = client.post(f"/s/{make_session([lane]).id}/lanes/{lane.id}/models/", headers=HTMX).text
    assert re.findall(r'<button type="button" value="([^"]+)"', text) == ["claude-a", "claude-b"]
    assert {(r.headers["x-api-key"], "anthropic-version" in r.headers) for r in provider.received} == {(KEY, True)}


def test_a_failed_test_gives_the_providers_words_without_the_key(client, engine, provider):
    provider.answer(json.dumps({"error": {"message": f"Unknown key {KEY}"}}).encode(), status=401)
    lane = lane_at(provider.url, KEY)
    client.get("/connections/")
    assert provider.received == []
    text = client.post("/connections/test/", {"connection": lane.connection}, headers=HTMX).text
    assert f"Unknown key {'*' * len(KEY)}" in text
