"""Apply fix, Undo, and the changes since import."""

import json
import re
from html import unescape

import pytest

from playground.runs.credentials import credentials_in
from playground.sessions.draft import Lane, ToolEntry
from tests.importing.samples import import_tools
from tests.portability.pages import entry, grid, verdicts
from tests.portability.test_grid import OPENAPI
from tests.session_files.files import export, import_file
from tests.sharing.links import share
from tests.support.fields import edit
from tests.support.sessions import HTMX, make_session
from tests.tools.samples import exactly
from translators import Tool, ToolChoice

pytestmark = pytest.mark.django_db

CHAT = Lane(id="chat", dialect="openai-chat")
ARRAY = {"type": "array"}


def post(client, session, path, **fields):
    response = client.post(f"/s/{session.id}/tools/{path}", fields, headers=HTMX)
    session.refresh_from_db()
    return response


def fields_in(html):
    return {name: unescape(value) for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html)}


def open_cell(client, session, lane="chat"):
    html = grid(client, session, scope="lanes", cell=f"{session.draft.tools[0].id}.{lane}")
    return html.partition('id="grid-cell"')[2]


def apply_fix(client, session, lane="chat", **fields):
    shown = fields_in(open_cell(client, session, lane))
    return post(client, session, f"{session.draft.tools[0].id}/fix/", **shown | fields)


def save(client, session, position=0, **changes):
    edited = session.draft.tools[position]
    fields = {f"tool-{name}": json.dumps(value) for name, value in (edited.tool.model_dump() | changes).items()}
    return post(client, session, f"{edited.id}/save/", **fields)


def changes(client, session):
    html = client.get(f"/s/{session.id}/tools/{session.draft.tools[0].id}/changes/", headers=HTMX).text
    return re.findall(r"<dt>(.*?)</dt>", html)


def test_a_fix_makes_the_lane_accept_the_tool_and_undo_takes_it_back(client):
    tool = entry("tag", x=ARRAY)
    session = make_session([CHAT], tools=[tool])
    offer = apply_fix(client, session).text
    assert session.draft.tools[0].tool.parameters["properties"] == {"x": {"type": "array", "items": {}}}
    assert verdicts(grid(client, session, scope="lanes")) == {"tag": ["accepted"]}
    assert changes(client, session) == ["/properties/x/items"]
    post(client, session, f"{tool.id}/undo/", **fields_in(offer))
    assert session.draft.tools == [tool]


def test_a_refused_name_gets_a_free_one_and_the_choice_follows(client):
    choice = ToolChoice(mode="named", name="files/read")
    session = make_session([CHAT], tools=[entry("files/read"), entry("files_read", False)], tool_choice=choice)
    assert "your code must answer to the new name" in open_cell(client, session)
    apply_fix(client, session)
    name = session.draft.tools[0].tool.name
    assert re.fullmatch(r"files_read_\w+", name)
    assert session.draft.tool_choice.name == name


def test_a_fix_says_which_lane_it_makes_worse(client):
    html = open_cell(client, make_session([CHAT, Lane(dialect="anthropic")], tools=[entry("tag", x=ARRAY)]))
    assert ("Apply fix" in html, "gets worse" in html) == (True, False)
    # Inlined twice, the definition passes the 200 properties that Cohere's strict mode takes in one request.
    wide = {"type": "object", "properties": {f"p{n}": {"type": "string"} for n in range(120)}, "required": ["p0"]}
    tool = entry("wide", a={"$ref": "#/$defs/Wide"}, b={"$ref": "#/$defs/Wide"})
    tool.tool.parameters.update({"required": ["a"], "$defs": {"Wide": wide}})
    session = make_session([OPENAPI, Lane(dialect="cohere", strict=True)], tools=[tool])
    assert "gets worse elsewhere: refused on lane B, as written;" in open_cell(client, session, "g")


def test_no_fix_is_offered_or_applied_that_would_narrow_the_tool(client):
    tool = entry("open")
    session = make_session([Lane(id="chat", strict=True)], tools=[tool])
    assert "has no fix" in open_cell(client, session)
    assert apply_fix(client, session, scope="lanes", column="chat").status_code == 409
    assert session.draft.tools == [tool]


def test_a_fix_or_an_undo_that_is_out_of_date_loses_no_edit(client):
    tool = entry("tag", x=ARRAY)
    session = make_session([CHAT], tools=[tool])
    shown = fields_in(open_cell(client, session))
    save(client, session, description="First")
    assert post(client, session, f"{tool.id}/fix/", **shown).status_code == 409
    offer = apply_fix(client, session).text
    save(client, session, description="Second")
    assert "has been edited since" in post(client, session, f"{tool.id}/undo/", **fields_in(offer)).text
    assert "not an earlier version" in post(client, session, f"{tool.id}/undo/", revision="{").text
    assert session.draft.tools[0].tool.description == "Second"


def test_a_link_holder_sees_the_fix_but_no_button(client):
    tool = entry("tag", x=ARRAY)
    session = make_session([CHAT], tools=[tool])
    query = {"scope": "lanes", "cell": f"{tool.id}.chat"}
    html = client.get(f"/s/{share(client, session)}/portability/", query, headers=HTMX).text
    assert "/properties/x/items" in html
    assert [secret for secret in ("Apply fix", "/fix/", session.id) if secret in html] == []


def test_the_imported_version_is_kept_only_while_the_tool_differs(client):
    tool = entry("a", p={"const": 1}, q={})
    session = make_session(tools=[tool])
    save(client, session)
    assert session.draft.tools[0].imported is None
    save(client, session, name="b")
    save(client, session, parameters={"type": "object", "properties": {"q": {}, "p": {"const": True}}})
    assert exactly(session.draft.tools[0].imported) == exactly(tool.tool)
    assert changes(client, session) == ["name", "the order in /properties", "/properties/p/const"]
    save(client, session, **tool.tool.model_dump())
    assert session.draft.tools[0].imported is None


def test_a_new_tool_or_a_copy_has_no_imported_version_until_an_import_replaces_it(client):
    session = make_session(tools=[entry("a")])
    save(client, session, description="Changed")
    post(client, session, f"{session.draft.tools[0].id}/duplicate/")
    post(client, session, "add/")
    for position in (1, 2):
        save(client, session, position, description="Mine")
    assert [each.imported is None for each in session.draft.tools] == [False, True, True]
    import_tools(client, session, '[{"name": "a"}, {"name": "new_tool"}]', on_clash="replace")
    save(client, session, 2, description="Mine")
    assert [each.imported for each in session.draft.tools] == [None, None, Tool(name="new_tool")]


def test_reverting_can_be_undone_and_never_repeats_a_name(client):
    tool = entry("a")
    session = make_session(tools=[tool, entry("b")])
    save(client, session, name="c")
    offer = post(client, session, f"{tool.id}/changes/revert/").text
    assert session.draft.tools[0] == tool
    post(client, session, f"{tool.id}/undo/", **fields_in(offer))
    save(client, session, 1, name="a")
    assert "Another tool is now named a" in post(client, session, f"{tool.id}/changes/revert/").text
    assert [each.tool.name for each in session.draft.tools] == ["c", "a"]


def test_the_imported_version_travels_in_the_file_until_it_is_forgotten(client):
    session = make_session(tools=[entry("a")])
    save(client, session, description="Changed")
    file = export(client, session.id)
    copy = import_file(client, file)
    assert (changes(client, copy), export(client, copy.id)) == (["description"], file)
    post(client, session, f"{session.draft.tools[0].id}/changes/forget/")
    save(client, session, description="Again")
    assert b"Does it." in file
    assert b"Does it." not in export(client, session.id)


def test_a_key_that_is_deleted_from_a_tool_is_gone(client):
    key = "sk-ant-api03-" + "Zx9Qw8Er7Ty6" * 6
    session = make_session(tools=[ToolEntry(tool=Tool(name="a", description=f"Call it with {key} please"))])
    assert credentials_in(session)
    save(client, session, description="Call it")
    assert session.draft.tools[0].imported.description == "Call it with REMOVED please"
    assert key not in session.draft.model_dump_json()


@pytest.mark.parametrize(("imported", "cleared"), [({}, {}), ({"strict": True}, {"strict": False})])
def test_the_strict_mark_is_shown_set_and_cleared(client, imported, cleared):
    tool = ToolEntry(tool=Tool(name="a", hints=imported))
    session = make_session(tools=[tool])
    for was, text, hints in (("", "on", {"strict": True}), ("on", "", cleared)):
        post(client, session, f"{tool.id}/save/", **edit(strict=(was, text)))
        assert session.draft.tools[0].tool.hints == hints
        form = client.get(f"/s/{session.id}/tools/{tool.id}/", headers=HTMX).text
        assert ("checked" in re.search(r'<input[^>]*name="strict"[^>]*>', form)[0]) == bool(text)
