"""Where a dropped file or a paste goes."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from playground.sessions.models import Session
from tests.costs.test_records import STREAM, har_of
from tests.importing.samples import mcp_listing
from tests.session_files.files import sample

TOOL = {"type": "function", "function": {"name": "f", "parameters": {"type": "object", "properties": {}}}}
REQUEST = json.dumps({"model": "gpt-4o", "messages": [{"role": "user", "content": "Hi"}], "tools": [TOOL]})
# Each with its place from the list of sessions, and from a session that is being edited.
DROPS = {
    "session file": (json.dumps(sample()), "session", "session"),
    "HAR": (har_of("gpt-4o"), "traffic", "traffic"),
    "stream": (STREAM.decode(), "traffic", "traffic"),
    "error": ('{"error": {"message": "Bad", "type": "invalid_request_error"}}', "traffic", "traffic"),
    "request": (REQUEST, "traffic", "tools"),
    "MCP listing": (mcp_listing(), "tools", "tools"),
    "list of tools": (json.dumps([TOOL]), "tools", "tools"),
    "table of cases": ("Q3\r\nMessage;Tool;Notes\r\nHi;;\r\n", "cases", "cases"),
    "lines of cases": ('{"message": "Hi", "tool": ""}\n{"message": "Ho"}', "cases", "cases"),
    "lines of messages": ('{"message": "Hi"}\n{"message": "Ho"}', "cases", "cases"),
    "prose": ("Dear all,\nsee you soon.", "traffic", "tools"),
}


def place(client, text, encoding="utf-8", **fields):
    return client.post("/place/", {"file": SimpleUploadedFile("blob", text.encode(encoding)), **fields}).json()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", DROPS)
def test_each_kind_has_its_place(client, db, name, encoding):
    text, *expected = DROPS[name]
    assert [place(client, text, encoding, **fields)["place"] for fields in ({}, {"editing": ""})] == expected


def test_an_open_box_takes_what_it_can_read_and_what_nothing_can(client, db):
    places = [place(client, text, open="cases", editing="")["place"] for text in ("Rain?\nSnow?", mcp_listing())]
    assert (places, place(client, REQUEST, open="tools")) == (["cases", "tools"], {"place": "tools"})


def test_tools_get_a_new_session_only_where_there_is_none_to_edit(client, db):
    assert place(client, mcp_listing(), editing="")["sheet"] == "tools-import/"
    assert place(client, "Dear all", pasted="") == {"place": None}
    assert not Session.objects.exists()
    assert place(client, mcp_listing())["page"] == f"/s/{Session.objects.get().id}/?sheet=tools-import/"


def test_a_table_goes_to_the_cases_whatever_its_columns(client, db):
    file = SimpleUploadedFile("Prompts.CSV", b"prompt,tool\nHi,")
    assert client.post("/place/", {"file": file, "editing": ""}).json()["place"] == "cases"
