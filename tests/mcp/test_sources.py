import pytest

from playground.base.refusal import Refusal
from playground.engine.deleting import delete_session
from playground.mcp.models import SavedServer
from playground.mcp.servers import find_server, servers_for
from playground.mcp.sources import Source, allow, sources_of
from playground.sessions.changing import changing
from tests.support.accounts import make_user
from tests.support.mcp import TIME, link_tools, program
from tests.support.sessions import make_session

pytestmark = pytest.mark.django_db
ECHO = {"name": "echo", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}


def test_a_link_and_its_approval_survive_a_rename_and_go_with_the_session():
    session = make_session()
    link_tools(session, program(*TIME), ECHO)
    assert not sources_of(session)["echo"].is_allowed
    allow(session, "echo", True)
    with changing(session) as draft:
        draft.tools[-1].tool = draft.tools[-1].tool.model_copy(update={"name": "mine"})
    [(name, source)] = sources_of(session).items()
    assert (name, source.remote_name, source.definition, source.is_allowed) == ("mine", "echo", ECHO, True)
    with pytest.raises(Refusal):
        allow(session, session.draft.tools[0].tool.name, True)
    delete_session(session.id)
    assert not Source.objects.exists()


def test_a_key_stops_matching_when_the_address_changes():
    SavedServer.objects.create(name="one", url="http://127.0.0.1:1/mcp")
    [server] = servers_for(None)
    assert find_server(None, server.key) == server
    SavedServer.objects.update(url="http://127.0.0.1:1/other")
    assert find_server(None, server.key) is None


def test_in_a_team_programs_are_for_admins_and_saved_servers_for_their_owners(team, name_servers):
    name_servers(time=TIME)
    admin, member = make_user("ada", admin=True), make_user("bo")
    for name, owner in (("local", None), ("bo's", member)):
        SavedServer.objects.create(name=name, url="http://127.0.0.1:1/mcp", owner=owner)
    names = [[server.name for server in servers_for(user)] for user in (admin, member, None)]
    assert names == [["time"], ["bo's"], []]
