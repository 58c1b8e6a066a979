"""Does my MCP server work on every provider?"""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.test_traffic import violations_in
from tests.support.browser import expect_lanes, press_run
from tests.support.mcp import AWKWARD, everything, session_with_tool, write_config


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return write_config(tmp_path_factory.mktemp("mcp"), everything=everything(), awkward=AWKWARD)


@pytest.fixture
def open_with(page, start_server, config):
    def open_session(server_name, tool, **draft):
        server = start_server("--mcp-config", config)
        page.goto(f"{server.url}/s/{session_with_tool(server, config, server_name, tool, **draft)}/")
        return page.locator("[data-lane]")

    return open_session


def test_a_result_with_an_image_is_run_seen_sent_and_kept(page, open_with):
    lane = open_with("everything", "get-tiny-image").first
    press_run(page)
    lane.get_by_role("textbox", name="Result of").fill("typed before")
    lane.get_by_role("button", name="Run tool").click()
    expect(lane.locator(".mcp-preview img")).to_be_visible()
    assert violations_in(page) == []
    lane.get_by_role("button", name="Save as mock").click()
    expect(page.get_by_text("Saved as the mock result of get-tiny-image.")).to_be_visible()
    lane.get_by_role("button", name="Continue", exact=True).click()
    expect(lane.locator(".sent img")).to_be_visible()
    expect(lane).not_to_contain_text("typed before")
    lane.get_by_role("link", name="Messages").click()
    expect(page.locator("#dock")).to_contain_text('"method": "tools/call"')
    assert violations_in(page) == []
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator("#inspector-timeline")).to_contain_text("Ran get-tiny-image")


def test_a_tool_is_tried_by_hand_then_allowed_in_every_lane(page, open_with):
    lanes = open_with("everything", "get-sum", auto_continue=True)
    press_run(page)
    expect(lanes.last).to_contain_text("get-sum is not allowed to run by itself")
    page.locator("#tool-rows").get_by_role("link", name="get-sum").first.click()
    page.get_by_role("link", name="Run tool…").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("The server says that this tool only reads")
    for arguments, answer in (("[1]", "must be one JSON object"), (json.dumps({"a": 40, "b": 2}), "is 42")):
        dialog.get_by_label("Try it with").fill(arguments)
        dialog.get_by_role("button", name="Run tool").click()
        expect(dialog).to_contain_text(answer)
    assert ["400" in error for error in page.errors] == [True]
    page.errors.clear()
    assert violations_in(page) == []
    with page.expect_response("**/allow/"):
        dialog.get_by_label("Allow it to run").check()
    page.keyboard.press("Escape")
    press_run(page)
    expect(page.get_by_text("The model made no further call.")).to_have_count(2)
    expect(lanes.locator(".sent", has_text="The sum of")).to_have_count(2)


def test_a_slow_tool_is_stopped_in_one_lane_only(page, open_with):
    lanes = open_with("awkward", "slow")
    press_run(page)
    for lane in (lanes.first, lanes.last):
        lane.get_by_role("button", name="Run tool").click()
    expect_lanes(page, "waiting", 2)
    lanes.first.get_by_role("button", name="Stop the tool").click()
    expect(lanes.first.locator(".tool-run")).to_contain_text("stopped")
    expect_lanes(page, "waiting", 1)


def test_a_server_that_dies_is_blamed_with_its_last_words(page, open_with):
    lane = open_with("awkward", "die").first
    press_run(page)
    lane.get_by_role("button", name="Run tool").click()
    expect(lane.locator(".tool-run")).to_contain_text("Server’s fault")
    expect(lane.locator(".tool-run-stderr")).to_contain_text("Out of cheese.")
