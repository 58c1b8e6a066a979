import json
import re

from playwright.sync_api import expect

from tests.browser.dropping import drop_file
from tests.importing.samples import LOSSY_POSITION, LOSSY_TOOL, mcp_listing, mcp_tool
from tests.support.browser import expect_lanes, expect_saved, press_run


def test_forty_tools_are_imported_and_the_lossy_one_is_found_and_fixed(page, server):
    page.goto(server.url)
    page.get_by_role("link", name="Import", exact=True).click()
    box = page.get_by_label("Paste your tools")
    expect(box).to_be_focused()
    expect(box).to_have_attribute("placeholder", re.compile("inputSchema"))
    page.evaluate("text => navigator.clipboard.writeText(text)", mcp_listing())
    box.press("ControlOrMeta+V")
    page.get_by_role("button", name="Import 40 tools").click()
    expect(page.locator("#grid-verdict")).to_contain_text("As written, 1 of 40 tools would be refused by Gemini")
    page.get_by_label("As translated").check()
    expect(page.locator("#grid-verdict")).to_contain_text("1 of 40 tools loses something on Gemini")
    expect(page.locator("#grid-table tbody th code")).to_have_text([LOSSY_TOOL])

    page.get_by_label("A provider’s error").fill(f"* tools[0].function_declarations[{LOSSY_POSITION}].parameters: bad")
    expect(page.locator("#grid-located")).to_contain_text(LOSSY_TOOL)

    page.get_by_label("Only problems").uncheck()
    expect(page.locator("#grid-table tbody tr")).to_have_count(40)
    cell = page.locator("#grid-table tr", has_text=LOSSY_TOOL).locator('[data-cell$=".gemini-openapi"]')
    expect(cell).to_have_text("loses rules")
    cell.click()
    expect(page.locator("#grid-authored [data-mark]")).to_contain_text('"multipleOf": 5')
    expect(page.locator("#grid-sent [data-mark]")).to_contain_text('"description"')
    page.locator("#grid-cell").get_by_role("link", name="Edit field").click()
    field = page.locator("#sheet input:focus")
    expect(field).to_have_value("5")
    scroll = page.locator("#grid-table").evaluate("table => table.scrollTop")
    field.fill("")
    expect(cell).to_have_text("exact")
    expect(page.locator("#grid-cell")).to_contain_text("sent as written")
    expect(page.locator("#grid-verdict")).to_contain_text("All 40 tools reach every provider")
    expect(field).to_be_focused()
    assert page.locator("#grid-table").evaluate("table => table.scrollTop") == scroll > 0

    expect_saved(page)
    page.reload()
    expect(cell).to_have_attribute("aria-current", "true")
    cell.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#grid-cell h3")).to_have_text("update_label on Gemini (parameters)")


def test_a_refused_tool_is_fixed_from_its_mark_while_its_form_is_open(page, server):
    page.goto(server.url)
    drop_file(page, "tools.json", json.dumps([mcp_tool("plain"), mcp_tool("tag", labels={"type": "array"})]).encode())
    page.get_by_role("button", name="Import 2 tools").click()
    marks = page.locator(".tool-mark")
    expect(marks.first).to_have_attribute("data-tone", "ok")
    page.locator("#tools").get_by_role("link", name="Refused as written by lane A").click()
    page.locator("#grid-cell").get_by_role("link", name="Edit field").click()
    expect(page.locator("#tool-name")).to_have_value("tag")
    source = page.locator("#tool-json")
    before = source.input_value()

    page.get_by_role("button", name="Apply fix").click()
    expect(page.locator("#grid-cell")).to_contain_text("It is accepted as written")
    expect(source).to_have_value(re.compile(r'"items": \{\}'))
    expect(marks.last).not_to_have_attribute("data-tone", "error")
    undo = page.get_by_role("button", name="Undo the change")
    expect(undo).to_be_focused()
    page.locator("#sheet").get_by_role("link", name="Changes since import").click()
    expect(page.locator("#dialog dt")).to_have_text(["/properties/labels/items"])
    page.keyboard.press("Escape")

    undo.click()
    expect(source).to_have_value(before)
    expect(marks.last).to_have_attribute("data-tone", "error")
    page.locator("#tool-strict").check()
    expect(page.locator("#grid-table tbody th")).to_contain_text("strict")


def test_a_mistake_is_pointed_at_and_a_dropped_file_is_imported(page, server):
    page.goto(server.url)
    page.get_by_role("link", name="Import", exact=True).click()
    box, typed = page.get_by_label("Paste your tools"), '[{"name": "a",\n "input": ?}]'
    box.fill(typed)
    page.get_by_role("button", name="Line 2, column 11").click()
    expect(box).to_have_value(typed)
    assert box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "?"
    page.keyboard.press("Escape")

    drop_file(page, "tools.json", json.dumps([mcp_tool("get_weather"), mcp_tool("other")]).encode("utf-16"))
    page.get_by_label("Remove the example’s 2 tools").uncheck()
    page.get_by_label("Keep both").check()
    page.locator(".candidates").get_by_label("other").uncheck()
    page.get_by_role("button", name="Import 1 tool").click()
    expect(page.locator("#grid-table tbody th code")).to_have_text(["get_weather", "search_docs", "get_weather_2"])
    expect(page.locator("#tools")).to_contain_text("get_weather_2")


def test_an_example_sent_as_authored_fails_and_the_error_points_home(page, server):
    page.goto(f"{server.url}/sessions/")
    page.get_by_role("link", name="Examples").click()
    page.get_by_role("button", name="Open Strict-mode losses").click()
    expect(page.locator("#banner")).to_contain_text("Strict mode costs lane B")
    page.get_by_label("Send as written").last.check()
    expect(page.locator("#grid-table [data-cell]")).to_have_text(["exact", "loses rules", "refused"])
    press_run(page)
    expect_lanes(page, "failed", 1)
    expect(page.locator(".failure .error-places")).to_contain_text("book_table")
