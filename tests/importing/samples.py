"""Synthetic tools in the style of an MCP server, and a way to import them as the page does."""

import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.sessions import HTMX

THINGS = ("ticket", "project", "comment", "label", "member", "sprint", "board", "release")
VERBS = ("get", "list", "create", "update", "archive")
# The one tool of the forty that loses something on Gemini's `parameters` field.
LOSSY_POSITION, LOSSY_TOOL = 17, "create_label"


def mcp_tool(name, **properties):
    properties = {
        "id": {"type": "string", "description": "The record's id."},
        "fields": {"type": "array", "items": {"type": "string"}, "description": "Which fields to return."},
        "state": {"type": "string", "enum": ["open", "closed"]},
        **properties,
    }
    return {
        "name": name,
        "description": f"{name.replace('_', ' ').capitalize()} in the tracker.",
        "inputSchema": {"type": "object", "properties": properties, "required": ["id"]},
        "annotations": {"readOnlyHint": name.startswith(("get", "list"))},
    }


def mcp_listing():
    tools = [mcp_tool(f"{verb}_{thing}") for thing in THINGS for verb in VERBS]
    tools[LOSSY_POSITION] = mcp_tool(LOSSY_TOOL, weight={"type": "number", "multipleOf": 5})
    return json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": tools}}, indent=2)


def as_source(content):
    return {"file": SimpleUploadedFile("input", content)} if isinstance(content, bytes) else {"text": content}


def preview(client, session, content):
    return client.post(f"/s/{session.id}/tools-import/preview/", as_source(content), headers=HTMX).text


def choices_in(html):
    """What the preview's form sends if nothing in it is touched."""
    return {
        "digest": re.search(r'name="digest" value="(\w+)"', html)[1],
        "chosen": re.findall(r'name="chosen" value="(\d+)" checked', html),
    }


def import_tools(client, session, content, **choices):
    data = as_source(content) | choices_in(preview(client, session, content)) | choices
    response = client.post(f"/s/{session.id}/tools-import/add/", data, headers=HTMX)
    session.refresh_from_db()
    return response
