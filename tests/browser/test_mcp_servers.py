import json

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.mcp import AWKWARD, write_config


def expect_accessible(page):
    # Preloading would inject styles, which the content security policy refuses.
    assert [each["id"] for each in Axe().run(page, options={"preload": False}).response["violations"]] == []


def test_an_http_server_is_added_tested_and_imported(page, server, everything_url):
    page.goto(f"{server.url}/connections/")
    page.get_by_role("link", name="Add an MCP server").click()
    page.get_by_label("Address").fill(everything_url)
    page.get_by_label("Name").fill("Everything")
    expect_accessible(page)
    page.get_by_role("button", name="Save server").click()
    page.get_by_role("button", name="Test Everything").click()
    expect(page.get_by_text("Connected, with protocol 2025-11-25")).to_be_visible()

    page.goto(server.url)
    expect(page.get_by_role("button", name="Reload", exact=True)).to_be_hidden()
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_role("button", name="Everything").click()
    expect(page.locator("#import-preview h3")).to_contain_text("tools on Everything")
    page.locator("[data-import]").click()
    expect(page.locator("#grid-verdict")).to_contain_text("As written")
    expect(page.locator("#grid-table")).to_contain_text("get-tiny-image")
    page.get_by_role("button", name="Reload", exact=True).click()
    expect(page.get_by_text("Nothing has changed since the last load.")).to_be_visible()


def test_a_programs_changes_are_shown_and_applied(page, start_server, tmp_path):
    tools = tmp_path / "tools.json"
    search = {"name": "search", "description": "Finds notes.", "inputSchema": {"type": "object"}}
    tools.write_text(json.dumps([search]))
    server = start_server("--mcp-config", write_config(tmp_path, notes=(*AWKWARD, "--tools", str(tools))))
    page.goto(server.url)
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_role("button", name="notes").click()
    page.locator("[data-import]").click()
    expect(page.locator("#tool-rows")).to_contain_text("search")

    tools.write_text(json.dumps([search | {"description": "Finds any note."}, search | {"name": "archive"}]))
    page.get_by_role("button", name="Reload", exact=True).click()
    expect(page.locator('.reload [data-side="after"]')).to_contain_text("Finds any note.")
    expect_accessible(page)
    page.get_by_role("button", name="Apply changes").click()
    expect(page.locator("#tool-rows")).to_contain_text("archive")
    expect(page.locator(".reload")).to_have_count(0)
