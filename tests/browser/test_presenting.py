"""A presenter with six lanes, and a room that follows on laptops and phones."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.test_accessibility import AXE_OPTIONS
from tests.support.browser import expect_lanes, press_run

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 800}
SIX_LANES = """
from playground.sessions.draft import Lane
from tests.support.sessions import make_session
print(make_session([Lane(model="single-call", dialect="gemini-interactions") for _ in range(6)]).id)
"""
BROKEN_WORDS = """(box) => {
  const [walker, range, broken] = [document.createTreeWalker(box, NodeFilter.SHOW_TEXT), new Range(), []];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (new Set([...range.getClientRects()].map((each) => each.top)).size > 1) broken.push(word[0]);
  }
  return broken;
}"""


def expect_no_violation(page):
    violations = Axe().run(page, options=AXE_OPTIONS).response["violations"]
    serious = [each for each in violations if each["impact"] in {"serious", "critical"}]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


def expect_run(page, number):
    expect(page.get_by_role("link", name=f"Run {number}", exact=True)).to_be_visible()
    expect_lanes(page, "done", 6)


@pytest.fixture
def presenter(new_page, start_server):
    """After one run. Its `link` is the session's live link."""
    server, page = start_server(TOOLWIRE_SIMULATOR_PACE="0"), new_page(viewport=LAPTOP)
    page.goto(f"{server.url}/s/{server.run_python(SIX_LANES)}/")
    page.get_by_label("Message", exact=True).fill("Is it <b>raining</b> in Oslo?")
    press_run(page)
    expect_run(page, 1)
    page.get_by_role("button", name="Share", exact=True).click()
    page.link = page.get_by_label("Share link").input_value()
    page.keyboard.press("Escape")
    return page


def test_the_room_sees_what_the_presenter_sees(presenter, new_page):
    """One talk, since each step needs the same server and pages."""
    phone, late = new_page(viewport=PHONE, color_scheme="dark"), new_page(viewport=PHONE)
    phone.goto(presenter.link)
    _the_question_is_that_of_the_run_on_show(presenter, phone)
    _a_late_joiner_gets_the_same_view(presenter, phone, late)
    _no_panel_hides_the_next_answers(presenter, phone, late)
    _a_viewer_can_go_their_own_way(presenter, phone, late)
    _the_inspected_lane_is_in_view(presenter, late)
    _the_comparison_fits_and_keeps_its_words(presenter)


def _the_question_is_that_of_the_run_on_show(presenter, phone):
    presenter.get_by_label("Message", exact=True).fill("And in Rome?")
    expect(phone.locator("#inputs")).to_contain_text("And in Rome?")
    expect(presenter.locator("#question")).to_be_hidden()
    presenter.get_by_role("button", name="Present").click()
    for page in (presenter, phone):
        expect(page.locator("#question")).to_be_in_viewport(ratio=1)
        expect(page.locator("#question")).to_contain_text("Is it <b>raining</b> in Oslo?")
        expect(page.locator("#question")).to_contain_text("get_weather(city, unit, days)")
    expect_no_violation(phone)


def _a_late_joiner_gets_the_same_view(presenter, phone, late):
    presenter.get_by_label("Inspect lane B").click()
    expect(phone.locator("#sent-request")).to_be_visible()
    presenter.locator("#verdict a").click()
    # This address opens a panel of its own.
    late.goto(f"{presenter.link}?dock=portability/")
    for page in (phone, late):
        expect(page.locator(".comparison")).to_be_visible()
        expect(page.locator("#dock")).to_be_hidden()
    presenter.locator("#inspector-tab-reply").click()
    for page in (phone, late):
        expect(page.locator("#inspector-tab-reply[aria-current]")).to_be_visible()


def _no_panel_hides_the_next_answers(presenter, phone, late):
    press_run(presenter)
    for page in (presenter, phone, late):
        expect_run(page, 2)
        expect(page.locator("#dock")).to_be_hidden()
        expect(page.locator("#question")).to_contain_text("And in Rome?")

    # A panel that the viewer opened gives way too, and so it does for a run from the presenter's other tab.
    phone.get_by_label("Inspect lane F").click()
    expect(phone.locator("#sent-request")).to_be_visible()
    editor = presenter.context.new_page()
    editor.goto(presenter.url)
    press_run(editor)
    expect(phone.locator("#dock")).to_be_hidden()
    expect_run(phone, 3)
    expect(phone.locator("#question")).to_be_in_viewport()
    editor.close()

    expect_run(presenter, 3)
    presenter.get_by_label("Inspect lane A").click()
    expect(phone.locator("#sent-request")).to_be_visible()
    presenter.locator('.next-turn [id$="-continue"]').first.click()
    expect(phone.locator("#dock")).to_be_hidden()
    expect(phone.get_by_label("Inspect lane A")).to_have_count(2)


def _a_viewer_can_go_their_own_way(presenter, phone, late):
    phone.get_by_role("link", name="Run 3").click()
    phone.get_by_role("link", name="Run 1", exact=True).click()
    expect(phone.get_by_label("Follow the presenter")).not_to_be_checked()
    late.set_viewport_size(LAPTOP)
    presenter.get_by_label("Inspect lane C").click()
    presenter.get_by_role("button", name="Whole page").click()
    expect(late.get_by_role("button", name="Whole page", pressed=True)).to_be_visible()
    expect_run(phone, 1)
    phone.get_by_label("Follow the presenter").check()
    expect(phone.locator("#inspector-head")).to_contain_text("run 3")


def _the_inspected_lane_is_in_view(presenter, follower):
    presenter.keyboard.press("f")
    for number, letter in ((6, "F"), (1, "A"), (5, "E")):
        presenter.keyboard.press(str(number))
        for page in (presenter, follower):
            expect(page.locator("#inspector-head .lane-letter")).to_have_text(letter)
            expect(page.get_by_role("article", name=f"Lane {letter}")).to_be_in_viewport(ratio=0.95)
    # The type shrinks and the sidebar returns, so the lanes move.
    presenter.get_by_role("button", name="Present").click()
    expect(presenter.get_by_role("article", name="Lane E")).to_be_in_viewport(ratio=0.95)
    presenter.keyboard.press("Escape")


def _the_comparison_fits_and_keeps_its_words(page):
    page.get_by_label("Message", exact=True).fill("And in Lima?")
    press_run(page)
    expect_run(page, 4)
    page.locator("#verdict a").click()
    page.get_by_role("link", name="Compare with run 3").click()
    comparison = page.locator(".comparison", has_text="What changed in the inputs")
    assert comparison.evaluate(BROKEN_WORDS) == []
    page.set_viewport_size(PHONE)
    assert comparison.evaluate(BROKEN_WORDS) == []
    for box in (comparison, page.locator("html")):
        assert box.evaluate("(box) => box.scrollWidth - box.clientWidth") == 0
    expect_no_violation(page)
