"""Inputs that are built to exhaust a server, sent to a real one that has a gigabyte of memory."""

import re
import resource

import httpx
import pytest

from tests.importing.samples import choices_in
from tests.portability.pages import verdicts
from tests.translators.reading.hostile_inputs import GIGABYTE, INPUTS

REFUSED_ON_READING = {
    "alias bomb": "alias",
    "too many bytes": "limit of 50 MB",
    "too many values": "2,000,000 values",
    "too many tools": "1,000",
    "too deep": "64",
    "too deep in YAML": "64",
}
# What Gemini's `parameters` field, which takes no references, makes of the rest.
IN_THE_GRID = {
    "reference bomb": ("refused", "2 MB"),
    "too large a schema": ("refused", "2 MB"),
    "recursive schema": ("lossy", "recursi"),
    "remote reference": ("lossy", "schemas.invalid"),
}


@pytest.fixture
def capped(server):
    if not hasattr(resource, "prlimit"):
        pytest.skip("Only Linux can cap another process's memory")
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (GIGABYTE, GIGABYTE))
    with httpx.Client(base_url=server.url, follow_redirects=True, timeout=120) as client:
        page = client.get("/")
        client.base_url = page.url
        client.headers.update({"HX-Request": "true", "X-CSRFToken": re.search(r'data-csrf="(\w+)"', page.text)[1]})
        yield client


def upload(name):
    content = INPUTS[name]()
    return {"file": ("input", content.encode() if isinstance(content, str) else content)}


def test_each_gets_a_clear_answer_from_the_import_the_grid_and_the_page(capped):
    for name, words in REFUSED_ON_READING.items():
        answer = capped.post("tools-import/preview/", files=upload(name)).text
        assert words in answer.partition("No tool could be read")[2], name
    for name, (verdict, words) in IN_THE_GRID.items():
        choices = choices_in(capped.post("tools-import/preview/", files=upload(name)).text)
        assert bool(choices["chosen"]) == (verdict != "refused"), name
        grid = capped.post("tools-import/add/", files=upload(name), data=choices | {"chosen": 0, "clear": "on"}).text
        assert len(verdicts(grid)) == 1, name
        cell = re.search(r'data-cell="(\w+\.gemini-openapi)" data-verdict="(refused|doubtful)"', grid)[1]
        assert "has no fix" in capped.get("portability/", params={"cell": cell}).text, name
        marks = capped.get("tools/marks/").json().values()
        assert [mark["tone"] == "ok" for mark in marks] == [name == "recursive schema"], name
        opened = capped.get("portability/", params={"scope": "strict", "cell": cell, "view": "translated"}).text
        assert f'data-cell="{cell}" data-verdict="{verdict}"' in opened, name
        assert words in opened.partition('id="grid-cell"')[2].partition("The schema as written")[0], name
        assert capped.get("").status_code == 200, name
