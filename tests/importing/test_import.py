import json
import shlex
from pathlib import Path

import pytest

from playground.sessions.draft import MockResult, ToolEntry
from tests.importing.samples import choices_in, import_tools, mcp_listing, mcp_tool, preview
from tests.portability.pages import verdicts
from tests.support.sessions import HTMX, make_session
from translators import Tool, read_tools
from translators.conversation import ToolChoice

pytestmark = pytest.mark.django_db

RECORDED = Path(__file__).resolve().parents[3] / "shared/recordings/tools"
KEY = "sk-live-0123456789abcdefghijklmnop"


def names(session):
    return [entry.tool.name for entry in session.draft.tools]


def test_only_the_chosen_tools_are_imported_and_the_grid_opens(client):
    session = make_session()
    response = import_tools(client, session, mcp_listing(), chosen=["0", "17"])
    assert names(session) == ["get_weather", "search_docs", "get_ticket", "create_label"]
    assert "2 tools added." in response.text
    assert 'hx-target="#tool-rows"' in response.text
    assert list(verdicts(response.text)) == names(session)


@pytest.mark.parametrize(
    ("on_clash", "expected"),
    [
        ("replace", [("a", "new"), ("a_2", "mine"), ("b", "new")]),
        ("skip", [("a", "old"), ("a_2", "mine"), ("b", "new")]),
        ("both", [("a", "old"), ("a_2", "mine"), ("a_3", "new"), ("b", "new")]),
    ],
)
def test_a_taken_name_is_replaced_skipped_or_kept_beside(client, on_clash, expected):
    old = ToolEntry(tool=Tool(name="a", description="old"), enabled=False, mock=MockResult(text="18"))
    session = make_session(tools=[old, ToolEntry(tool=Tool(name="a_2", description="mine"))])
    text = json.dumps([{"name": name, "description": "new", "parameters": {}} for name in "ab"])
    assert "1 name is taken" in preview(client, session, text)
    import_tools(client, session, text, on_clash=on_clash)
    assert [(entry.tool.name, entry.tool.description) for entry in session.draft.tools] == expected
    assert session.draft.tools[0].model_copy(update={"tool": old.tool}) == old


def test_namesakes_in_one_import_are_all_kept(client):
    session = make_session(tools=[])
    import_tools(client, session, json.dumps([mcp_tool("a"), mcp_tool("a"), mcp_tool("a_2")]), on_clash="replace")
    assert names(session) == ["a", "a_3", "a_2"]


def test_clearing_is_suggested_only_for_the_untouched_example(client):
    session = make_session()
    assert 'name="clear" checked' in preview(client, session, mcp_listing())
    assert "40 tools added, 2 tools removed." in import_tools(client, session, mcp_listing(), clear="on").text
    assert names(session)[17] == "create_label"
    assert 'name="clear" checked' not in preview(client, session, mcp_listing())


def test_choices_made_for_another_input_import_nothing(client):
    session = make_session(tools=[])
    stale = choices_in(preview(client, session, json.dumps(mcp_tool("a"))))
    response = client.post(f"/s/{session.id}/tools-import/add/", stale | {"text": mcp_listing()}, headers=HTMX)
    session.refresh_from_db()
    assert names(session) == []
    assert "Found 40 tools" in response.text


def test_what_cannot_be_read_is_placed_and_the_rest_is_offered(client):
    session = make_session()
    assert "Line 2, column 11" in preview(client, session, '[{"name": "a",\r\n "input": ?}]')
    mixed = preview(client, session, f'[{json.dumps(mcp_tool("a"))},\n {{"type": "web_search"}}]')
    assert "Found 1 tool<" in mixed
    assert "Line 2, column 2" in mixed


def test_a_key_is_neither_echoed_nor_stored(client):
    session = make_session()
    body = shlex.quote(json.dumps({"tools": [mcp_tool("a")]}))
    command = f"curl 'https://example.test/v1?key={KEY}' -H 'Authorization: Bearer {KEY}' -d {body}"
    shown = preview(client, session, command) + preview(client, session, command[:-9])
    shown += import_tools(client, session, command).text
    assert "a" in names(session)
    assert KEY not in shown + session.draft.model_dump_json()


def test_markup_in_a_tool_stays_text(client):
    session, text = make_session(), json.dumps(mcp_tool("<img src=x>"))
    assert "<img" not in preview(client, session, text) + import_tools(client, session, text).text
    assert "<img src=x>" in names(session)


def test_an_import_past_the_tool_limit_changes_nothing(client):
    session = make_session()
    response = import_tools(client, session, json.dumps([{"name": f"t{n}", "parameters": {}} for n in range(999)]))
    assert response.status_code == 400
    assert "1,001 tools, and the limit is 1,000" in response.text
    assert len(session.draft.tools) == 2


@pytest.mark.skipif(not RECORDED.exists(), reason="../shared/recordings is not beside the checkout")
def test_recorded_tools_arrive_with_their_schemas_and_key_order(client):
    for path in sorted(set(RECORDED.glob("*.json")) - {RECORDED / "SOURCES.json"}):
        session, content = make_session(tools=[]), path.read_bytes()
        import_tools(client, session, content)
        imported = [entry.tool.model_dump_json() for entry in session.draft.tools]
        assert imported == [tool.model_dump_json() for tool in read_tools(content)], path.name
        if path.stem == "gemini-uppercase-types-nullable":
            assert "JSON Schema" in preview(client, session, content)


def test_removing_the_chosen_tool_by_import_releases_the_tool_choice(client):
    session = make_session(tool_choice=ToolChoice(mode="named", name="get_weather"))
    response = import_tools(client, session, mcp_listing(), chosen=["0"], clear="on")
    assert session.draft.tool_choice == ToolChoice()
    assert "The tool choice named get_weather, so it is back to auto." in response.text
