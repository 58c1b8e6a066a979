import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import expect_lanes, expect_saved, forgive_lost_socket, press_run


def start_repeat(page, times):
    page.get_by_role("link", name="Repeat…").last.click()
    page.get_by_label("Times in each lane").fill(str(times))
    expect(page.locator("#repeat-count")).to_contain_text(f"This sends {times * 4} requests")
    page.get_by_role("button", name="Start").click()


def test_a_new_description_is_measured_against_a_flaky_call(page, start_server):
    server = start_server(TOOLWIRE_SIMULATOR_PACE="0")
    page.goto(server.url)
    press_run(page)
    expect(page.locator("#verdict")).to_contain_text("2 of 4 agree.")
    lane = page.locator("[data-lane]").first
    page.get_by_label("Settings of lane A").click()
    page.locator("#lane-model").select_option("flaky")
    page.keyboard.press("Escape")
    lane.get_by_role("button", name="Expect this").click()
    page.get_by_label("Rule for city", exact=True).select_option("contains")
    page.get_by_label("Value of city").fill("par")
    start_repeat(page, 40)
    expect(page.locator("#trial-bar")).to_contain_text("160 of 160")
    expect(lane).to_contain_text("95% confidence interval")
    expect(lane.locator('.outcomes [data-outcome="apart"]')).to_contain_text("rate limited")
    lane.get_by_role("link", name=re.compile(r"\d+ leaked as text")).click()
    expect(page.locator("#dock")).to_contain_text("leaked-call")

    page.locator("#tools").get_by_role("link", name="get_weather").first.click()
    page.locator("#sheet textarea").first.fill("Get the weather. Always use a native tool call.")
    expect_saved(page)
    page.get_by_role("button", name="Close").first.click()
    start_repeat(page, 40)
    page.get_by_role("link", name="Compare with run 2").click()
    sheet = page.locator("#sheet")
    flaky = sheet.get_by_role("row").filter(has_text="flaky")
    expect(flaky).to_contain_text(re.compile("Better|Higher"))
    expect(flaky.get_by_role("cell").filter(has_text="leaked as text")).to_have_count(1)
    expect(sheet.locator("ins")).to_have_text("Get the weather. Always use a native tool call.")


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_restart_during_a_repeat_keeps_every_finished_trial(page, start_server, ending):
    server = start_server(TOOLWIRE_SIMULATOR_PACE="0.3")
    page.goto(server.url)
    start_repeat(page, 100)
    counts = page.locator("[data-lane] .outcomes li:first-child b")
    expect(counts).to_have_count(4)
    getattr(server, ending)()
    expect(page.locator("#socket-state")).to_be_visible()
    seen = [int(count) for count in counts.all_inner_texts()]
    server.start()
    expect_lanes(page, "cancelled", 4)
    assert all(int(kept) >= count for kept, count in zip(counts.all_inner_texts(), seen, strict=True))
    forgive_lost_socket(page)
