import html
import json
import re

import pytest

from playground.mcp.models import SavedServer
from playground.mcp.servers import servers_for
from playground.mcp.sources import allow, sources_of
from playground.pages.tools.changes import replace_tool
from playground.sessions.changing import changing
from playground.sessions.models import Session
from tests.support.accounts import client_of, make_user
from tests.support.mcp import AWKWARD
from tests.support.sessions import HTMX, make_session

TOKEN = "tok-4f9a1c77e2b05d36"


def tool(name, description="", **properties):
    return {"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}}


def field(response, name):
    return html.unescape(re.search(rf'name="{name}"\s+value="([^"]*)"', response.text)[1])


class Owner:
    def __init__(self, client, name_servers, folder):
        self.client, self.session, self.file = client, make_session(tools=[]), folder / "tools.json"
        [self.server] = name_servers(notes=(*AWKWARD, "--tools", str(self.file)))

    def offer(self, *tools):
        self.file.write_text(json.dumps(tools))

    def post(self, path, **data):
        response = self.client.post(f"/s/{self.session.id}/{path}/", data, headers=HTMX)
        assert response.status_code == 200, response.text
        self.session.refresh_from_db()
        return response

    def import_tools(self, *chosen, **choices):
        shown = self.post("tools-import/server", server=self.server.key)
        return self.post(
            "tools-import/add", server=self.server.key, digest=field(shown, "digest"), chosen=chosen, **choices
        )

    def apply(self, shown, **choices):
        return self.post("tools-reload/apply", server=self.server.key, digest=field(shown, "digest"), **choices)

    @property
    def tools(self):
        return {entry.tool.name: entry for entry in self.session.draft.tools}

    @property
    def allowed(self):
        return {name: source.is_allowed for name, source in sources_of(self.session).items()}


@pytest.fixture
def owner(client, engine, name_servers, tmp_path):
    return Owner(client, name_servers, tmp_path)


def test_an_import_links_each_tool_and_undo_takes_that_back(owner):
    owner.offer(*(tool(f"t{number}") for number in range(7)))
    owner.import_tools(0, 6)
    allow(owner.session, "t0", True)
    again = owner.import_tools(0, on_clash="both")
    assert {name: source.remote_name for name, source in sources_of(owner.session).items()} == {
        "t0": "t0", "t6": "t6", "t0_2": "t0",
    }  # fmt: skip
    owner.post("tools-import/undo", **{"import": field(again, "import")})
    assert owner.allowed == {"t0": True, "t6": False}


def test_a_pasted_tool_that_replaces_a_servers_cannot_run_there(owner):
    owner.offer(tool("search"))
    owner.import_tools(0)
    allow(owner.session, "search", True)
    text = json.dumps([tool("search", "Pasted")])
    digest = field(owner.post("tools-import/preview", text=text), "digest")
    pasted = owner.post("tools-import/add", text=text, digest=digest, chosen=0, on_clash="replace")
    assert owner.allowed == {}
    owner.post("tools-import/undo", **{"import": field(pasted, "import")})
    assert owner.allowed == {"search": False}


def test_reload_shows_the_servers_changes_apart_from_the_users_and_joins_them(owner):
    owner.offer(tool("search", "Old", q={"type": "string"}), tool("same"), tool("gone"), tool("left_out"))
    owner.import_tools(0, 1, 2)
    with changing(owner.session) as draft:
        replace_tool(
            draft, draft.tools[0], draft.tools[0].tool.model_copy(update={"name": "find", "description": "Mine"})
        )
    for name in ("find", "same"):
        allow(owner.session, name, True)
    assert "Nothing has changed" in owner.post("tools-reload").text
    before = owner.session.draft.editable_copy()

    owner.offer(tool("search", "Theirs", q={"type": "integer"}), tool("same"), tool("left_out"), tool("<b>new"))
    shown = owner.post("tools-reload")
    assert "1 changed, 1 new, 1 gone, 1 the same" in shown.text
    on_server, by_user = shown.text.split("Your edits")
    assert ("integer" in on_server, "Mine" in on_server, "Mine" in by_user) == (True, False, True)
    assert ("yours win" in by_user, "<b>new" in shown.text, owner.session.draft) == (True, False, before)

    applied = owner.apply(shown, add=field(shown, "add"), remove=field(shown, "remove"))
    found = owner.tools["find"]
    assert (found.tool.description, found.tool.parameters["properties"]) == ("Mine", {"q": {"type": "integer"}})
    assert (found.imported.name, found.imported.description) == ("search", "Theirs")
    assert owner.allowed == {"find": False, "same": True, "<b>new": False}
    assert "Nothing has changed" in owner.post("tools-reload").text

    owner.post("tools-import/undo", **{"import": field(applied, "import")})
    assert owner.session.draft == before
    assert "1 changed, 1 new, 1 gone, 1 the same" in owner.post("tools-reload").text


def test_what_was_not_shown_is_not_applied(owner):
    owner.offer(tool("search"))
    owner.import_tools(0)
    owner.offer(tool("search", "One"))
    shown = owner.post("tools-reload")
    owner.offer(tool("search", "Two"))
    owner.post("tools-reload")
    assert "Nothing was applied" in owner.apply(shown).text
    assert owner.tools["search"].tool.description == ""


def test_a_server_that_fails_or_is_gone_changes_nothing(owner, name_servers):
    owner.offer(tool("search"))
    owner.import_tools(0)
    owner.file.unlink()
    for path in ("tools-reload", "tools-import/server"):
        said = owner.post(path, server=owner.server.key).text
        assert ("exited with code 1" in said, "FileNotFoundError" in said, "Apply" in said) == (True, True, False)
    name_servers()
    assert "notes is no longer among your servers" in owner.post("tools-reload").text
    assert list(owner.tools) == ["search"]


def test_no_copy_of_a_session_has_its_sources(owner):
    owner.offer(tool("search"))
    owner.import_tools(0)
    allow(owner.session, "search", True)
    owner.client.post(f"/s/{owner.session.id}/duplicate/", headers=HTMX)
    copy = Session.objects.exclude(id=owner.session.id).get()
    assert (len(copy.draft.tools), sources_of(copy)) == (1, {})
    assert owner.server.key.encode() not in owner.client.get(f"/s/{owner.session.id}/export/").getvalue()


def test_only_an_admins_post_with_a_token_starts_a_program(team, engine, name_servers, tmp_path):
    mark = tmp_path / "started"
    [server] = name_servers(marker=("touch", str(mark)))
    admin, member = make_user("ada", admin=True), make_user("bo")
    for user, is_checked in ((member, False), (None, False), (admin, True)):
        client, key = client_of(user, enforce_csrf_checks=is_checked), make_session(owner=user or admin).id
        posts = [f"/s/{key}/tools-{end}/" for end in ("import/server", "import/add", "reload", "reload/apply")]
        for path in ("/mcp-servers/test/", *posts):
            assert client.post(path, {"server": server.key}, headers=HTMX).status_code != 200
            assert client.get(path, {"server": server.key}, headers=HTMX).status_code != 200
        for path in ("/connections/", f"/s/{key}/tools-import/"):
            assert ("marker" in client.get(path, headers=HTMX).text) is (user is admin)
    assert not mark.exists()
    client_of(admin).post("/mcp-servers/test/", {"server": server.key})
    assert mark.exists()


def test_a_pasted_config_is_explained_and_starts_nothing(client, engine, tmp_path):
    text = json.dumps({"mcpServers": {"a": {"command": "touch", "args": [str(tmp_path / "started")]}}})
    paths = (
        f"/s/{make_session().id}/tools-import/preview/",
        "/inspect/preview/",
        "/inspect/open/",
        "/mcp-servers/new/",
    )
    for path in paths:
        assert "--mcp-config FILE" in client.post(path, {"text": text, "url": text}, headers=HTMX).text, path
    assert (list(tmp_path.iterdir()), servers_for(None)) == ([], [])


def test_saved_headers_are_encrypted_never_shown_and_bound_to_their_host(client, engine, provider):
    provider.answer(status=403)
    client.post("/mcp-servers/new/", {"url": provider.url, "headers": f"X-Key: {TOKEN}"})
    saved, [server] = SavedServer.objects.get(), servers_for(None)
    address = f"/mcp-servers/{saved.id}/"
    tested = client.post("/mcp-servers/test/", {"server": server.key})
    assert ("HTTP 403. Check the headers" in tested.text, provider.received[0].headers["x-key"]) == (True, TOKEN)
    assert TOKEN not in f"{vars(saved)} {client.get(address).text} {client.get('/connections/').text}"

    assert "bound to the old host" in client.post(address, {"url": "http://other.test/mcp"}).text
    client.post(address, {"url": provider.url, "name": "Renamed"})
    assert [(each.key, each.headers) for each in servers_for(None)] == [(server.key, {"x-key": TOKEN})]
    client.post(address, {"url": "http://other.test/mcp", "forget_headers": "on"})
    assert servers_for(None)[0].headers == {}
    client.post(f"{address}delete/")
    assert servers_for(None) == []
