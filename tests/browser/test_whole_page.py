"""The inspector and the grid on the whole page."""

from playwright.sync_api import expect

from tests.browser.test_presenting import expect_no_violation
from tests.support.browser import expect_lanes, press_run


def expect_whole_page(page, is_whole):
    expect(page.get_by_role("button", name="Whole page", pressed=is_whole)).to_be_visible()
    expect(page.locator("#lanes")).to_be_visible(visible=not is_whole)
    box, size = page.locator("#dock").bounding_box(), page.viewport_size
    assert (box["width"] == size["width"] and box["height"] > 0.9 * size["height"]) == is_whole


def test_the_inspector_and_the_grid_take_the_whole_page_and_give_it_back(page, start_server):
    page.goto(start_server(TOOLWIRE_SIMULATOR_PACE="0").url)
    press_run(page)
    expect_lanes(page, "done", 4)
    opener = page.get_by_label("Inspect lane A")
    opener.press("Enter")
    expect(page.locator("#sent-request")).to_be_visible()
    for back in ("f", "Escape"):
        page.keyboard.press("f")
        expect_whole_page(page, True)
        page.keyboard.press(back)
        expect_whole_page(page, False)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect_whole_page(page, True)

    page.locator("#inspector-tab-frames").click()
    page.locator(".frame-row").nth(2).click()
    expect(page.locator("#dock .moment")).to_be_visible()
    page.get_by_label("Search frames").press("f")
    expect_whole_page(page, True)
    page.get_by_role("button", name="Close").click()
    expect(opener).to_be_focused()

    page.get_by_role("link", name="Portability").click()
    page.get_by_role("button", name="Whole page").click()
    page.reload()
    expect_whole_page(page, True)
    expect_no_violation(page)
    press_run(page)
    expect_whole_page(page, False)
    page.get_by_role("button", name="Whole page").click()
    page.get_by_label("A provider’s error").fill("Invalid schema for function 'get_weather'")
    page.locator("#grid-located a").first.click()
    expect(page.locator("#tool-name")).to_be_visible()
