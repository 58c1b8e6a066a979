"""Reads the grid's HTML."""

import re

from playground.sessions.draft import ToolEntry
from tests.support.sessions import HTMX
from translators import Tool


def entry(name, enabled=True, **properties):
    schema = {"type": "object", "properties": properties or {"q": {"type": "string"}}}
    return ToolEntry(tool=Tool(name=name, description="Does it.", parameters=schema), enabled=enabled)


def grid(client, session, address="", **query):
    response = client.get(f"/s/{session.id}/portability/{address}", query, headers=HTMX)
    assert response.status_code == 200
    return response.text


def verdicts(html):
    rows = re.findall(r'<tr id="grid-row-.*?<code>(.*?)</code>(.*?)</tr>', html)
    return {name: re.findall(r'data-verdict="(\w+)"', cells) for name, cells in rows}


def marked(html, side):
    pane = re.search(rf'<pre id="grid-{side}".*?</pre>', html, re.DOTALL)[0]
    return {pointer: mark for mark, pointer in re.findall(r'data-mark="(\w+)" data-pointer="([^"]*)"', pane)}
