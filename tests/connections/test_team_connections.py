import httpx
import pytest

from playground.connections.endpoints import list_endpoints
from playground.connections.models import Connection
from playground.engine.planning import draft_exchange
from playground.sessions.draft import Lane
from tests.support.accounts import client_of, make_user
from tests.support.sessions import HTMX, lane_at
from translators.conversation import Conversation
from translators.providers import PROVIDERS

pytestmark = pytest.mark.usefixtures("db", "team")
KEY = "sk-team-0123456789abcdef"
FIELDS = {"provider": "custom", "name": "Gateway", "base_url": "https://gateway.example/v1", "key": KEY}


def test_a_member_uses_a_team_connection_but_cannot_read_or_change_it():
    bob = make_user("bob")
    client_of(make_user("ada", admin=True)).post("/connections/new/", FIELDS | {"is_team": "on"})
    connection, member = Connection.objects.get(), client_of(bob)
    assert list_endpoints(bob)[f"saved:{connection.id}"].credentials.key == KEY
    page = member.get("/connections/").text
    assert ("Gateway" in page, KEY in page, f"/connections/{connection.id}/" in page) == (True, False, False)
    assert member.post(f"/connections/{connection.id}/", FIELDS | {"name": "Mine", "key": ""}).status_code == 404

    client_of(make_user("cy", admin=True)).post(f"/connections/{connection.id}/", FIELDS | {"key": ""})
    assert f"saved:{connection.id}" not in list_endpoints(bob)


def test_a_members_connection_is_private_even_from_admins():
    member = client_of(make_user("bob"))
    assert "Only an admin" in member.post("/connections/new/", FIELDS | {"is_team": "on"}, headers=HTMX).text
    member.post("/connections/new/", FIELDS)
    assert f"saved:{Connection.objects.get().id}" not in list_endpoints(make_user("ada", admin=True))


@pytest.mark.parametrize(
    "provider", [row for row in PROVIDERS.values() if row.key_variables and row.base_url], ids=lambda row: row.id
)
def test_an_environment_key_never_goes_to_an_address_that_a_member_chose(monkeypatch, provider):
    monkeypatch.setenv(provider.key_variables[0], KEY)
    address = provider.base_url.format_map({"resource": "chosen", "region": "us-east-1"})
    for user, expected in ((make_user("bob"), ""), (make_user("ada", admin=True), KEY)):
        lane = lane_at(address, owner=user, provider=provider.id)
        assert list_endpoints(user)[lane.connection].credentials.key == expected


@pytest.mark.parametrize("dialect", ["gemini", "bedrock-converse"])
@pytest.mark.parametrize("model", ["../../files", "x?alt=1#", "@other.example/", "models/../../files"])
def test_a_model_name_cannot_repoint_a_team_key(monkeypatch, dialect, model):
    monkeypatch.setenv(PROVIDERS["google"].key_variables[0], KEY)
    endpoint = list_endpoints(make_user("bob"))["google"]

    def url_for(name):
        lane = Lane(connection="google", provider="google", dialect=dialect, model=name)
        return httpx.URL(draft_exchange(lane, Conversation(), endpoint).url)

    before, _, after = str(url_for("MODEL")).partition("MODEL")
    assert str(url_for(model)).startswith(before)
    assert (str(url_for(model)).endswith(after), url_for(model).fragment) == (True, "")
