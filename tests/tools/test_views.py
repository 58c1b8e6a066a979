import json
from html import unescape
from re import findall, search

import pytest
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.pages.tools.listing import ToolList
from playground.sessions.draft import ToolEntry
from tests.support.sessions import HTMX, make_session
from tests.tools.samples import AWKWARD, exactly, nested, object_of
from translators import Tool, ToolChoice

pytestmark = pytest.mark.django_db
WEATHER_CHOSEN = ToolChoice(mode="named", name="get_weather")


@pytest.fixture
def session():
    return make_session(tool_choice=WEATHER_CHOSEN)


@pytest.fixture
def post(client, session):
    def send(path, **fields):
        response = client.post(f"/s/{session.id}/tools/{path}", fields, headers=HTMX)
        session.refresh_from_db()
        return response

    return send


@pytest.fixture
def save(post, session):
    """Save the first tool, with some fields replaced by JSON text."""

    def send(**texts):
        entry = session.draft.tools[0]
        stored = {name: json.dumps(value) for name, value in entry.tool.model_dump().items()}
        return post(f"{entry.id}/save/", **{f"tool-{name}": text for name, text in (stored | texts).items()})

    return send


def names(session):
    return [entry.tool.name for entry in session.draft.tools]


def set_tools(session, tools):
    session.draft.tools = [ToolEntry(tool=tool) for tool in tools]
    session.save()


@pytest.mark.parametrize("tool", AWKWARD, ids=lambda tool: tool.name.strip())
def test_what_the_form_is_given_saves_unchanged(client, session, save, tool):
    set_tools(session, [tool])
    html = client.get(f"/s/{session.id}/tools/{session.draft.tools[0].id}/", headers=HTMX).text
    given = dict(findall(r'(?s)<textarea name="tool-(\w+)"[^>]*>(.*?)</textarea>', html))
    assert given.keys() == {"name", "description", "parameters"}
    response = save(**{name: unescape(text) for name, text in given.items()})
    assert "X-Unsaved" not in response.headers
    assert exactly(session.draft.tools[0].tool) == exactly(tool)


def test_a_save_repaints_only_its_own_row(session, save):
    html = save(description='"New"').text
    assert findall(r'id="tool-row-(\w+)"', html) == [session.draft.tools[0].id]


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("name", '" "', "A tool needs a name. It is still saved as get_weather."),
        ("name", '"search_docs"', "Another tool has this name."),
        ("parameters", "[]", "must be a JSON object"),
        ("parameters", '{\n"a" 1}', "line 2, column 5"),
        ("parameters", '{"a": "\\ud800"}', "surrogate"),
        ("parameters", json.dumps(nested(65)), "limit of 64"),
    ],
)
def test_a_field_with_an_error_keeps_its_value_while_the_rest_is_saved(session, save, field, text, message):
    before = session.draft.tools[0].tool
    response = save(description='"New"', **{field: text})
    assert message in search(rf'#tool-{field}-error"[^>]*>([^<]*)', response.text)[1]
    assert response.headers["X-Unsaved"] == "1"
    assert session.draft.tools[0].tool == before.model_copy(update={"description": "New"})


def test_findings_carry_their_pointer(save):
    html = save(name='"get weather"', parameters=json.dumps(object_of(a={"type": "str"}))).text
    assert findall(r'<li class="finding" data-severity="(\w+)" ?([^>]*)>', html) == [
        ("warning", ""),
        ("error", 'data-pointer="/properties/a/type"'),
    ]


def test_the_choice_follows_a_rename(session, save):
    save(name='"forecast"')
    assert session.draft.tool_choice == ToolChoice(mode="named", name="forecast")


def test_the_choice_is_released_only_when_its_own_tool_is_switched_off(session, post):
    weather, docs = (entry.id for entry in session.draft.tools)
    post("switch/", ids=docs)
    assert session.draft.tool_choice == WEATHER_CHOSEN
    assert "back to auto" in post("switch/", ids=weather).text
    assert session.draft.conversation().tools == ()
    assert session.draft.tool_choice == ToolChoice()
    post("switch/", ids=f"{weather} {docs}", enabled="on")
    assert len(session.draft.conversation().tools) == 2


def delete_first(session, post):
    html = post(f"{session.draft.tools[0].id}/delete/").text
    return unescape(search(r'name="deletion" value="([^"]*)"', html)[1])


def test_undo_brings_back_the_tool_its_place_and_the_choice_once(session, post):
    before = session.draft.model_copy(deep=True)
    deletion = delete_first(session, post)
    assert (names(session), session.draft.tool_choice) == (["search_docs"], ToolChoice())
    post("restore/", deletion=deletion)
    post("restore/", deletion=deletion)
    assert session.draft == before


@pytest.mark.parametrize("tool", AWKWARD, ids=lambda tool: tool.name.strip())
def test_undo_loses_nothing(session, post, tool):
    set_tools(session, [tool])
    post("restore/", deletion=delete_first(session, post))
    assert exactly(session.draft.tools[0].tool) == exactly(tool)


def test_a_broken_undo_is_refused(post):
    assert post("restore/", deletion="{}").status_code == 400


def test_new_tools_and_copies_get_free_names(session, post):
    post("add/")
    post("add/")
    post(f"{session.draft.tools[0].id}/duplicate/")
    assert names(session) == ["get_weather", "get_weather_2", "search_docs", "new_tool", "new_tool_2"]
    assert session.draft.tools[1].tool.parameters == session.draft.tools[0].tool.parameters


def test_the_limit_on_tools_is_named(session, post):
    set_tools(session, [Tool(name=f"t{index}") for index in range(1000)])
    for path in ("add/", f"{session.draft.tools[0].id}/duplicate/"):
        response = post(path)
        assert (response.status_code, len(session.draft.tools)) == (400, 1000)
        assert "up to 1,000 tools" in response.text


def test_a_field_link_opens_the_form_at_an_address_that_outlives_a_rename(client, session):
    query = {"tool": "search_docs", "pointer": "/properties/limit"}
    html = client.get(f"/s/{session.id}/tools/field/", query, headers=HTMX).text
    assert f'data-address="tools/{session.draft.tools[1].id}/"' in html
    assert 'data-pointer="/properties/limit"' in html


@pytest.mark.parametrize(
    ("path", "words"), [("field/?tool=<old>", "no tool named <code>&lt;old&gt;"), ("gone/", "no longer in the session")]
)
def test_a_link_to_a_tool_that_is_gone_says_so(client, session, path, words):
    response = client.get(f"/s/{session.id}/tools/{path}", headers=HTMX)
    assert response.status_code == 200
    assert words in response.text


def test_the_list_renders_from_its_view_model(session):
    context = {"access": Access(session, "key", can_edit=True), "tools": ToolList(session.draft.tools)}
    html = render_to_string("tools/_list.html", context)
    assert findall(r'href="/s/key/tools/(\w+)/" data-panel title', html) == [entry.id for entry in session.draft.tools]
    assert "3 parameters, 3 required" in html
