"""The marks beside the tools, and the rows of the tools that only one provider knows."""

import pytest

from playground.sessions.draft import Lane
from tests.portability.pages import entry
from tests.sharing.links import share
from tests.support.sessions import HTMX, make_session
from tests.tools.test_revising import fields_in, post
from translators import ServerTool, ToolChoice
from translators.target import Issuer

pytestmark = pytest.mark.django_db

TOOLS = [
    entry("plain"),
    entry("tags", False, x={"type": "array"}),
    entry("fives", n={"type": "number", "multipleOf": 5}),
    entry("typo", x={"type": "string", "maxLenght": 2}),
]
SEARCH = ServerTool(
    name="web_search",
    definition={"type": "web_search_20250305", "name": "web_search"},
    issuer=Issuer(dialect="anthropic", provider="anthropic"),
)


def marks(client, session):
    found = client.get(f"/s/{session.id}/tools/marks/").json()
    return {each.tool.name: (found[each.id]["tone"], found[each.id]["label"]) for each in session.draft.tools}


def test_a_mark_says_what_the_lanes_make_of_the_tool_as_written(client):
    lanes = [Lane(connection="anthropic", dialect="anthropic"), Lane(connection="openai", dialect="openai-chat")]
    found = marks(client, make_session(lanes, tools=TOOLS))
    assert found["plain"] == found["fives"] == ("ok", "Accepted as written by every lane")
    assert found["tags"] == ("error", "Refused as written by lane B")
    assert found["typo"][0] == "warning"
    assert "Did you mean `maxLength`" in found["typo"][1]


@pytest.mark.parametrize("lanes", [[], [Lane(dialect="anthropic")]])
def test_with_no_real_lane_a_refusal_by_a_main_provider_is_a_warning(client, lanes):
    found = marks(client, make_session(lanes, tools=TOOLS))
    assert found["plain"][0] == "ok"
    assert found["tags"] == ("warning", "Refused as written by OpenAI (Chat Completions)")
    # Only Gemini's older field refuses this one.
    assert found["fives"][0] == "ok"


def test_a_limit_on_the_whole_request_marks_no_tool(client):
    session = make_session([Lane(dialect="openai-chat")], tools=[entry(f"t{n}") for n in range(130)])
    assert {tone for tone, _ in marks(client, session).values()} == {"ok"}


def test_a_tool_that_was_not_checked_gets_no_tick(client, monkeypatch):
    monkeypatch.setattr("playground.portability.judging.MAX_JUDGED_CHARACTERS", 1)
    found = marks(client, make_session(tools=[entry("off", False), entry("first"), entry("second")]))
    assert {name: tone for name, (tone, _) in found.items()} == {"off": "info", "first": "ok", "second": "info"}


def test_a_server_tool_is_shown_to_all_and_removed_by_the_owner(client):
    choice = ToolChoice(mode="named", name="web_search")
    session = make_session(server_tools=[SEARCH], tool_choice=choice)
    own, shared = (client.get(f"/s/{key}/").text for key in (session.id, share(client, session)))
    row = "<code>web_search</code>, only for Anthropic"
    assert [(row in page, "Remove web_search" in page) for page in (own, shared)] == [(True, True), (True, False)]
    client.post(f"/s/{session.id}/tools/switch/", {"ids": session.draft.tools[0].id}, headers=HTMX)
    assert post(client, session, "server/remove/", index=0, name="other").status_code == 409
    assert session.draft.tool_choice == choice
    offer = post(client, session, "server/remove/", index=0, name="web_search").text
    assert (session.draft.server_tools, session.draft.tool_choice) == ([], ToolChoice())
    for _ in range(2):
        post(client, session, "server/restore/", **fields_in(offer))
    assert session.draft.server_tools == [SEARCH]
