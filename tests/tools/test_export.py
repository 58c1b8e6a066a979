import json

import pytest

from playground.pages.tools.export import SHAPES, export_tools
from playground.sessions.draft import ToolEntry
from tests.support.sessions import HTMX, make_session
from tests.tools.samples import AWKWARD, exactly, needs_recordings, recorded_tools
from translators import Tool, read_tools

pytestmark = pytest.mark.django_db


def download(client, session, **query):
    return client.get(f"/s/{session.id}/tools/export/download/", query)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_imports_again(client, shape):
    session = make_session()
    response = download(client, session, shape=shape)
    assert response.headers["Content-Disposition"] == f'attachment; filename="tools-{shape}.json"'
    assert [(tool.name, [*tool.parameters["properties"]]) for tool in read_tools(response.content)] == [
        (entry.tool.name, [*entry.tool.parameters["properties"]]) for entry in session.draft.tools
    ]
    assert shape == "authored" or list(response.json()) in (["tools"], ["toolConfig"])


@needs_recordings
def test_recorded_tools_survive_an_export_as_authored():
    for tool in recorded_tools():
        (again,) = read_tools(json.dumps(export_tools([tool], "authored").document))
        assert exactly(again) == exactly(tool)


def test_the_scope_chooses_the_tools(client):
    session = make_session(
        tools=[ToolEntry(tool=Tool(name="a")), ToolEntry(id="b", tool=Tool(name="b"), enabled=False)]
    )
    found = {scope: download(client, session, scope=scope).json() for scope in ("on", "all", "b")}
    assert {scope: [tool["name"] for tool in tools] for scope, tools in found.items()} == {
        "on": ["a"],
        "all": ["a", "b"],
        "b": ["b"],
    }


def test_mcp_reports_what_it_adds_and_leaves_out():
    export = export_tools([Tool(name="a", hints={"title": "A", "defer_loading": True})], "mcp")
    definition = {"name": "a", "description": "", "inputSchema": {"type": "object"}, "title": "A"}
    assert export.document == {"tools": [definition]}
    assert [finding.code for finding in export.findings] == ["parameters-supplied", "hint-not-sent"]


def test_a_strict_export_is_rewritten_and_says_so(client):
    session, query = make_session(), {"shape": "openai-chat", "strict": "on"}
    function = download(client, session, **query).json()["tools"][1]["function"]
    assert (function["strict"], function["parameters"]["required"]) == (True, ["query", "limit"])
    assert 'class="finding"' in client.get(f"/s/{session.id}/tools/export/preview/", query, headers=HTMX).text


@pytest.mark.parametrize("shape", SHAPES)
def test_awkward_tools_can_be_previewed(client, shape):
    session = make_session(tools=[ToolEntry(tool=tool) for tool in AWKWARD])
    html = client.get(f"/s/{session.id}/tools/export/", {"shape": shape, "strict": "on"}, headers=HTMX).text
    assert f"{len(AWKWARD)} tools" in html
    assert "<b>" not in html


def test_an_unknown_shape_is_refused(client):
    response = download(client, make_session(), shape="xml")
    assert response.status_code == 400
    assert "openai-chat" in response.text
