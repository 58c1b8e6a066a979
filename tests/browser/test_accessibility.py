"""Every page and panel, checked by axe-core in light and dark, and the main job by keyboard alone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.tour import tour
from tests.support.browser import expect_lanes, forgive_lost_socket

# Preloading would inject styles, which the content security policy refuses.
AXE_OPTIONS = {"preload": False, "resultTypes": ["violations"]}
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_no_page_has_a_serious_violation_or_scrolls_sideways(new_page, server, scheme, width):
    page, axe, problems = (
        new_page(color_scheme=scheme, viewport={"width": width, "height": 800}, reduced_motion="reduce"),
        Axe(),
        [],
    )
    for name in tour(page, server):
        for violation in axe.run(page, options=AXE_OPTIONS).response["violations"]:
            if violation["impact"] in {"serious", "critical"}:
                problems.append((name, violation["id"], [node["html"][:150] for node in violation["nodes"][:3]]))
        if page.evaluate(OVERFLOW) > 0:
            problems.append((name, "scrolls sideways"))
    page.errors[:] = [error for error in page.errors if "404" not in error]
    assert problems == []


def test_a_lost_connection_shows_over_an_open_panel_on_a_phone(new_page, server):
    page = new_page(viewport={"width": 390, "height": 800})
    page.goto(server.url)
    page.get_by_label("Settings of lane D").click()
    expect(page.locator("#lane-model")).to_be_visible()
    server.stop()
    # Hovering fails on an element that another one covers.
    page.locator("#socket-state").hover()
    expect(page.locator("#socket-state")).to_contain_text("Reconnecting")
    page.goto("about:blank")
    forgive_lost_socket(page)


def tab_to(page, locator):
    for _ in range(120):
        page.keyboard.press("Tab")
        if locator.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reached {locator}")


def test_the_main_job_by_keyboard_alone(page, server):
    page.goto(server.url)
    tab_to(page, page.get_by_role("button", name="Add tool"))
    page.keyboard.press("Enter")
    expect(page.locator("#tool-name")).to_be_focused()
    page.keyboard.type("ring_bell")
    tab_to(page, page.get_by_label("Message", exact=True))
    page.keyboard.press("Control+a")
    page.keyboard.type("Ring the bell.")
    page.keyboard.press("Control+Enter")
    # The last lane breaks a rule of the schema, and this tool has none.
    expect_lanes(page, "done", 3)
    expect(page.locator("[data-call] .call-name")).to_have_text(["ring_bell"] * 3)

    tab_to(page, page.get_by_label("Inspect lane A"))
    page.keyboard.press("Enter")
    expect(page.locator("#sent-request")).to_contain_text("Ring the bell.")
    tab_to(page, page.get_by_role("link", name="Frames"))
    page.keyboard.press("Enter")
    expect(page.locator(".frame-row").first).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#frame-bytes")).to_contain_text("chat.completion.chunk")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Inspect lane A")).to_be_focused()

    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    page.keyboard.press("Escape")
    tab_to(page, page.get_by_role("button", name="Share", exact=True))
    page.keyboard.press("Enter")
    expect(page.get_by_label("Share link")).to_be_visible()
