import json

import pytest

from playground.sessions.draft import Lane
from tests.importing.samples import LOSSY_TOOL, import_tools, mcp_listing
from tests.portability.pages import entry
from tests.support.sessions import HTMX, make_session

GEMINI_ERROR = (
    'Invalid JSON payload received. Unknown name "multipleOf" at '
    "'tools[0].function_declarations[17].parameters.properties[3].value': Cannot find field."
)
BODY = {"error": {"code": 400, "message": GEMINI_ERROR, "status": "INVALID_ARGUMENT"}}
FIELD_LINK = f"tools/field/?tool={LOSSY_TOOL}&amp;pointer=%2Fproperties%2Fweight%2FmultipleOf"


def locate(client, session, text):
    return client.post(f"/s/{session.id}/portability/locate/", {"error": text}, headers=HTMX).text


@pytest.mark.django_db
@pytest.mark.parametrize(
    "text", [GEMINI_ERROR, json.dumps(BODY, indent=2), json.dumps([BODY]), f"ClientError: 400 INVALID_ARGUMENT. {BODY}"]
)
def test_a_pasted_error_finds_its_field_among_the_tools_that_are_on(client, text):
    session = make_session(tools=[entry("off", False)])
    import_tools(client, session, mcp_listing())
    assert FIELD_LINK in locate(client, session, text)


@pytest.mark.django_db
def test_an_alias_is_traced_back_and_an_error_about_no_tool_says_so(client):
    session = make_session(tools=[entry("files/read")])
    assert "tool=files%2Fread" in locate(client, session, "Invalid schema for function 'files_read': bad")
    assert "names none of the session’s 1 tool" in locate(client, session, "tools[17].name: invalid")


def test_a_failed_lane_names_the_tool_and_links_to_the_field(client, run):
    overrides = {"gemini_schema_field": "parameters"}
    lane = Lane(dialect="gemini", model="single-call", as_authored=True, profile_overrides=overrides)
    session = make_session([lane], tools=[])
    import_tools(client, session, mcp_listing())
    (exchange,) = run(session)
    assert exchange.status == 400
    assert FIELD_LINK in client.get(f"/s/{session.id}/").text.partition('class="error-places"')[2]
