import re
from functools import partial

import pytest

from playground.portability.columns import provider_columns
from playground.sessions.draft import Lane, ToolEntry
from tests.portability.pages import entry, grid, marked, verdicts
from tests.sharing.links import share
from tests.support.sessions import HTMX, make_session
from tests.translators.schema.schemas import STRING, object_of, tool_of
from translators import PROVIDERS

pytestmark = pytest.mark.django_db

OPENAPI = Lane(id="g", dialect="gemini", profile_overrides={"gemini_schema_field": "parameters"})
FIVES = {"type": "number", "multipleOf": 5}
translated = partial(grid, view="translated")


def test_each_verdict_and_the_sentence_that_sums_them_up(client):
    huge = {"type": "string", "description": "a" * 2_000_000}
    tools = [entry("plain"), entry("files/read"), entry("fives", n=FIVES), entry("huge", x=huge), entry("off", False)]
    html = translated(client, make_session([OPENAPI], tools=tools), scope="lanes")
    assert verdicts(html) == {"plain": ["exact"], "files/read": ["rewritten"], "fives": ["lossy"], "huge": ["refused"]}
    assert "1 of 4 tools would be refused by lane A; 1 more loses something." in html
    assert "1 switched off is left out" in html


def test_the_first_view_is_what_the_provider_says_to_the_tools_as_written(client):
    tools = [entry("plain"), entry("files/read"), entry("fives", n=FIVES), entry("tags", x={"type": "array"})]
    session = make_session([Lane(dialect="openai-chat"), Lane(dialect="gemini")], tools=tools)
    html = grid(client, session, scope="lanes")
    assert verdicts(html) == {
        "plain": ["accepted", "accepted"],
        "files/read": ["refused", "refused"],
        "fives": ["accepted", "unenforced"],
        "tags": ["refused", "accepted"],
    }
    assert "As written, 2 of 4 tools would be refused: 2 by lane A, 1 by lane B." in html
    assert list(verdicts(grid(client, session, scope="lanes", problems="on"))) == ["files/read", "tags"]
    assert "Every lane accepts plain as written." in grid(client, session, scope="lanes", tool=tools[0].id)
    html = translated(client, session, scope="lanes")
    assert verdicts(html)["tags"] == ["rewritten", "exact"]
    assert '<input type="radio" name="view" value="translated" checked>' in html


def test_every_provider_is_in_a_column_and_gemini_has_both_fields():
    for strict in (False, True):
        columns = provider_columns(strict=strict)
        shown = {label for column in columns for label in (column.label, *column.alike)}
        assert {row.label for row in PROVIDERS.values()} - shown == {"Google Gemini", "Custom endpoint"}
        assert {"Gemini (parameters)", "Gemini (parametersJsonSchema)"} <= {column.name for column in columns}


@pytest.mark.parametrize(
    ("lane", "room"), [(Lane(dialect="anthropic", strict=True), 20), (Lane(dialect="openai-chat"), 128)]
)
@pytest.mark.parametrize("view", ["", "translated"])
def test_tools_past_a_limit_on_the_whole_request_are_refused(client, lane, room, view):
    tools = [ToolEntry(tool=tool_of(object_of(q=STRING), f"t{n}")) for n in range(130)]
    html = grid(client, make_session([lane], tools=tools), scope="lanes", view=view)
    assert [cells == ["refused"] for cells in verdicts(html).values()] == [False] * room + [True] * (130 - room)
    assert f"only {room} fit" in html


def test_filters_narrow_the_rows_but_keep_the_open_cell(client):
    plain, fives, off = entry("plain"), entry("fives", n=FIVES), entry("off", False)
    session = make_session([OPENAPI], tools=[plain, fives, off])
    assert list(verdicts(grid(client, session, problems="on"))) == ["fives"]
    assert list(verdicts(grid(client, session, problems="on", cell=f"{plain.id}.anthropic"))) == ["plain", "fives"]
    assert list(verdicts(grid(client, session, tool=off.id))) == ["off"]
    assert len(verdicts(grid(client, session, scope="?", tool="gone", cell="gone.x"))) == 2


def test_an_open_cell_marks_only_what_changed_and_links_to_the_field(client):
    tool = entry("a&b", q={"type": "string"}, n=FIVES, kind={"type": "string", "const": "x"})
    session = make_session([OPENAPI], tools=[tool])
    html = translated(client, session, scope="lanes", cell=f"{tool.id}.g")
    assert marked(html, "authored") == {"/properties/n/multipleOf": "warning", "/properties/kind/const": "info"}
    assert marked(html, "sent") == {"/properties/n/description": "warning", "/properties/kind/enum": "info"}
    assert "tools/field/?tool=a%26b&amp;pointer=%2Fproperties%2Fn%2FmultipleOf" in html


def test_sent_as_authored_a_cell_tells_what_the_provider_is_known_to_refuse(client):
    session = make_session([OPENAPI], tools=[entry("plain"), entry("fives", n=FIVES), entry("files/read")])
    client.post(f"/s/{session.id}/portability/lanes/g/", {"as_authored": "on"}, headers=HTMX)
    html = translated(client, session, scope="lanes")
    assert verdicts(html) == {"plain": ["accepted"], "fives": ["refused"], "files/read": ["refused"]}
    client.post(f"/s/{session.id}/portability/lanes/g/", headers=HTMX)
    assert verdicts(translated(client, session, scope="lanes"))["fives"] == ["lossy"]


def test_a_refresh_sends_the_table_only_when_it_has_changed(client):
    session = make_session(tools=[entry("a")])
    seen = re.search(r'data-digest="(\w+)"', grid(client, session))[1]
    assert verdicts(grid(client, session, "refresh/", seen=seen)) == {}
    session.draft.tools[0].tool.parameters["properties"]["n"] = FIVES
    session.save()
    assert "refused" in verdicts(grid(client, session, "refresh/", seen=seen))["a"]


@pytest.mark.parametrize(
    ("changes", "way_out"), [({"tools": []}, "Import tools"), ({"lanes": []}, "Show all providers")]
)
def test_an_empty_grid_offers_a_way_on(client, changes, way_out):
    assert way_out in grid(client, make_session(**changes), scope="lanes")


def test_past_its_size_limit_the_grid_says_what_it_left_out_and_still_shows_one_tool(client, monkeypatch):
    tools = [entry(f"t{n}") for n in range(5)]
    monkeypatch.setattr(
        "playground.portability.judging.MAX_JUDGED_CHARACTERS", 2 * len(tools[0].tool.model_dump_json())
    )
    session = make_session(tools=tools)
    html = grid(client, session)
    assert list(verdicts(html)) == ["t0", "t1"]
    assert "3 more are left out" in html
    assert '<span class="count">4</span><code>t4</code>' in grid(client, session, tool=tools[4].id)


def test_a_link_holder_reads_the_grid_but_gets_no_way_to_edit(client):
    tool = entry("fives", n=FIVES)
    session = make_session([OPENAPI], tools=[tool])
    base = f"/s/{share(client, session)}/portability/"
    html = client.get(base, {"scope": "lanes", "cell": f"{tool.id}.g"}, headers=HTMX).text
    html += client.post(f"{base}locate/", {"error": "tools[0].name: bad"}, headers=HTMX).text
    assert verdicts(html) == {"fives": ["refused"]}
    assert "its name" in html
    assert [secret for secret in (session.id, "tools/field/", "Send as written") if secret in html] == []
    assert client.post(f"{base}lanes/g/", {"as_authored": "on"}, headers=HTMX).status_code == 403
