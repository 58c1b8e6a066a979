"""Small things that a day's use runs into."""

import json
import re
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.editing import control_of, open_lane, open_tool, row_of
from tests.importing.samples import mcp_tool
from tests.support.browser import expect_lanes, expect_saved, press_run
from tests.support.provider import chat_call


def test_a_repeat_stays_visible_and_stoppable_after_run(desk):
    desk.provider.scripts.clear()
    desk.provider.answer(*chat_call("get_weather", threading.Event(), "{}"))
    desk.provider.answer(*chat_call("get_weather", "{}"))
    page = desk.tab()
    desk.owner.post(f"/s/{desk.session}/repeat/start/", trials=20, concurrency=1)
    expect_lanes(page, "streaming", 1)
    strip = page.locator("#in-flight").get_by_text("Run 1, a repeat of 20 trials, is still sending in 1 lane.")
    expect(strip).to_be_hidden()
    open_tool(page)
    expect(strip).to_be_visible()
    assert "is still sending" in desk.owner.http.get("/sessions/").text
    press_run(page)
    expect_lanes(page, "done", 1)
    expect(strip).to_be_visible()
    page.get_by_role("button", name="Stop run 1").click()
    expect(page.locator("#in-flight p")).to_have_count(0)
    assert desk.owner.stored("exchange.ending") == ["cancelled", "finished"]


def test_the_hand_off_dialog_opens_with_its_destination_in_view(desk):
    desk.provider.scripts.clear()
    desk.provider.answer(b'{"choices": [{"message": {"content": "%s"}, "finish_reason": "stop"}]}' % (b"Line\\n" * 80))
    page = desk.tab()
    page.set_viewport_size({"width": 1200, "height": 560})
    press_run(page)
    page.get_by_role("button", name="Try another model…").click()
    expect(page.get_by_label("Message 3")).to_be_focused()
    for label in ("Send to", "Connection", "Message 3"):
        expect(page.locator("#fork").get_by_label(label)).to_be_in_viewport(ratio=0.5)


def test_an_import_keeps_its_choices_counts_its_filter_and_can_be_undone(desk):
    page, before = desk.tab(), desk.inputs["tools"]
    tools = [
        mcp_tool(name) for name in ("get_weather", *(f"git_{n}" for n in range(4)), *(f"db_{n}" for n in range(5)))
    ]
    page.get_by_role("link", name="Import", exact=True).click()
    source = page.get_by_label("Paste your tools")
    source.fill(json.dumps({"tools": tools}))
    page.get_by_role("checkbox", name="git_1").uncheck()
    page.get_by_role("checkbox", name="Remove the example’s").uncheck()
    page.get_by_label("Filter the tools found").fill("g")
    expect(page.locator("[data-import]")).to_have_text("Import 4 tools")
    source.fill(json.dumps({"tools": [mcp_tool("git_new"), *tools], "nextCursor": "2"}))
    expect(page.get_by_text("says that there are more")).to_be_visible()
    page.get_by_role("button", name="Import 5 tools").click()
    expect(page.locator(".tool-row")).to_have_count(len(before) + 4)
    assert [each["tool"]["name"] for each in desk.inputs["tools"]][-4:] == ["git_new", "git_0", "git_2", "git_3"]
    page.get_by_label("Undo the import").click()
    expect(page.locator(".tool-row")).to_have_count(len(before))
    assert desk.inputs["tools"] == before


def test_listed_models_can_be_searched_and_picked(desk):
    desk.provider.scripts.clear()
    models = [{"id": f"{family}-{size}"} for family in ("llama", "qwen") for size in ("8b", "70b")]
    desk.provider.answer(json.dumps({"data": models}).encode(), headers={"content-type": "application/json"})
    page = desk.tab()
    open_lane(page)
    page.get_by_role("button", name="List models").click()
    listed = page.get_by_label("Listed models").get_by_role("button")
    expect(listed).to_have_count(4)
    page.get_by_label("Search the models").fill("70 QWEN")
    expect(listed).to_have_text(["qwen-70b"])
    listed.click()
    expect(page.locator(".lane-model")).to_have_text("qwen-70b")


def saved_parameter(desk, page, name):
    expect_saved(page)
    return desk.tool["parameters"]["properties"][name]


def test_the_form_reads_what_people_paste_and_type(desk):
    page = desk.tab()
    open_tool(page)
    for text in ('["red", "green"]', "['red', 'green']", "[red, green]"):
        control_of(page, "city", "enum").fill(text)
        assert saved_parameter(desk, page, "city")["enum"] == ["red", "green"]
    control_of(page, "city", "more").click()
    control_of(page, "city", "nullable").check()
    control_of(page, "city", "enum").fill("blue")
    assert saved_parameter(desk, page, "city")["enum"] == ["blue", None]

    control_of(page, "unit", "name").fill("scale ")
    control_of(page, "scale", "more").click()
    default = row_of(page, "scale").locator('[data-for="default"] input')
    default.fill("celsius")
    control_of(page, "scale", "type").select_option("integer")
    assert {"default", "enum"} & saved_parameter(desk, page, "scale").keys() == set()
    for text in ("true", "1.5", '"1"'):
        default.fill(text)
        expect(row_of(page, "scale")).to_contain_text(f"{text} is not of type integer.")
    default.fill("1")
    assert saved_parameter(desk, page, "scale")["default"] == 1


@pytest.mark.parametrize(
    ("definition", "key"),
    [
        ({"type": "function", "function": {"name": "a", "parameters": {"type": "object"}}}, "parameters"),
        ({"name": "a", "inputSchema": {"type": "object"}}, "inputSchema"),
    ],
)
def test_a_whole_tool_is_not_taken_for_a_schema(desk, definition, key):
    page, before = desk.tab(), desk.tool
    open_tool(page)
    page.get_by_label("JSON Schema").fill(json.dumps(definition))
    expect(page.locator("#tool-json-error")).to_contain_text(f'This is a whole tool. Only what is in its "{key}"')
    expect(page.locator("#save-state")).to_have_text("Not saved")
    assert desk.tool == before


def test_a_search_of_the_sessions_outlives_back_and_delete(desk):
    for title in ("Prüfung 1", "Prüfung 2"):
        copy = desk.owner.post(f"/s/{desk.session}/duplicate/").headers["HX-Redirect"]
        desk.owner.post(f"{copy}rename/", title=title)
    page = desk.tab()
    page.get_by_role("link", name="Sessions").click()
    page.get_by_label("Search sessions").fill("PRÜF")
    expect(page.locator(".row")).to_have_count(2)
    page.get_by_role("link", name="Prüfung 1").click()
    page.get_by_label("Session title").wait_for()
    page.go_back()
    page.get_by_label("Delete Prüfung 2").click()
    expect(page.locator(".row-title")).to_have_text(["Prüfung 1"])
    expect(page.get_by_label("Search sessions")).to_have_value("PRÜF")


def test_share_makes_one_link_that_expires_and_says_things_in_front(desk):
    page, viewer = desk.tab(), desk.tab()
    page.get_by_role("button", name="Share").click()
    expect(page.locator("#share-link-help")).to_contain_text("Expires on")
    viewer.goto(page.get_by_label("Share link").input_value())
    desk.owner.post(f"/s/{desk.session}/rename/", title="Renamed")
    expect(viewer.get_by_role("heading", level=1)).to_have_text("Renamed")
    expect(viewer).to_have_title(re.compile("^Renamed"))

    copy = page.get_by_role("button", name="Copy", exact=True)
    copy.click()
    notice = page.locator("dialog .notice", has_text="Copied.")
    notice.wait_for()
    copy.evaluate("(button) => button.toggleAttribute('data-copied', true)")
    contrast = Axe().run(page, "dialog [data-copied]", {"preload": False, "runOnly": ["color-contrast"]}).response
    assert (contrast["violations"], len(contrast["passes"])) == ([], 1)
    notice.get_by_label("Dismiss").click()
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("No link is active")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_text("No link is active")).to_be_visible()
    expect(page.get_by_label("Share link")).to_have_count(0)
