"""Pasting or dropping anything on any page."""

import json

from playwright.sync_api import expect

from tests.browser.dropping import drop_file
from tests.importing.samples import mcp_listing
from tests.session_files.files import sample

ARGUMENTS = json.dumps({"city": "Paris"})
REQUEST = {
    "model": "gpt-4o",
    "messages": [
        {"role": "user", "content": "Rain in Paris?"},
        {
            "role": "assistant",
            "tool_calls": [
                {"id": "a", "type": "function", "function": {"name": "get_weather", "arguments": ARGUMENTS}}
            ],
        },
        {"role": "tool", "tool_call_id": "a", "content": json.dumps({"sky": "grey"})},
    ],
}


def paste(page, text):
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+V")


def test_each_thing_goes_to_its_place(page, server):
    page.goto(f"{server.url}/connections/")
    paste(page, "Dear all")
    expect(page.locator("#notices")).to_contain_text("nothing was done with it")
    paste(page, mcp_listing())
    expect(page.get_by_role("button", name="Import 40 tools")).to_be_visible()
    expect(page.locator("[data-lane] .finding")).to_have_count(0)

    drop_file(page, "cases.csv", b"message,tool\nHi,\n")
    expect(page.get_by_role("button", name="Add 1 case")).to_be_visible()

    drop_file(page, "demo.toolwire.json", json.dumps(sample()).encode())
    expect(page.get_by_label("Session title")).to_have_value(sample()["title"])

    page.goto(f"{server.url}/sessions/")
    drop_file(page, "request.json", json.dumps(REQUEST).encode())
    expect(page.locator("#capture-preview")).to_contain_text("A request")
    page.get_by_role("button", name="Open in the debugger").click()
    conversation = page.locator("[data-lane] .transcript dd")
    expect(conversation).to_have_text(["Rain in Paris?", ARGUMENTS, '{"sky": "grey"}'])
    expect(page.locator("#inputs")).to_contain_text('{"sky": "grey"}')
