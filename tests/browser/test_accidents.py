"""What people do without meaning to."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import expect_lanes, expect_saved, press_run


@pytest.fixture
def server(start_server):
    return start_server(TOOLWIRE_SIMULATOR_PACE="0.1")


def test_a_double_click_acts_once(page, server):
    page.goto(server.url)
    page.get_by_role("button", name="Run", exact=True).dblclick()
    page.get_by_role("button", name="Add tool").dblclick()
    # Writes leave in order, so once this one is answered, any second click has been too.
    page.get_by_role("button", name="Share", exact=True).dblclick(delay=100)
    expect(page.get_by_label("Share link")).to_be_visible()
    page.goto(server.url)
    expect(page.locator(".tool-row")).to_have_count(3)
    expect(page.locator("#run-bar")).to_contain_text("Run 1")


def test_what_is_typed_before_the_scripts_arrive_is_saved(page, server):
    held = []
    page.route("**/js/field-forms*.js", lambda route: held.append(route))
    with page.expect_request("**/js/field-forms*.js"):
        page.goto(server.url, wait_until="commit")
    page.get_by_label("Message", exact=True).fill("Typed early")
    with page.expect_response(lambda response: response.request.method == "POST"):
        held[0].continue_()
    page.unroute("**/js/field-forms*.js")
    expect_saved(page)
    page.reload()
    expect(page.get_by_label("Message", exact=True)).to_have_value("Typed early")


def test_a_run_with_no_message_says_whose_fault_the_refusal_is(page, server):
    page.goto(f"{server.url}/sessions/")
    page.get_by_role("button", name="New session").click()
    page.wait_for_url("**/s/*/")
    expect(page.get_by_role("navigation", name="Where to start")).to_be_visible()
    press_run(page)
    expect_lanes(page, "failed", 1)
    expect(page.locator(".failure")).to_contain_text("There is no message to send. Request’s fault.")
    expect(page.get_by_role("navigation", name="Where to start")).to_be_hidden()


def test_on_a_phone_the_tool_form_opens_in_sight(new_page, server):
    page = new_page(viewport={"width": 390, "height": 800})
    page.goto(server.url)
    page.locator("#tools").get_by_role("link", name="get_weather").click()
    expect(page.locator("#tool-name")).to_be_in_viewport()
    page.locator("#sheet").get_by_role("link", name="Portability").click()
    page.get_by_label("As translated").check()
    page.locator('#grid-table a[data-verdict="lossy"]').first.click()
    page.get_by_role("link", name="Edit field").first.click()
    expect(page.locator("#dock")).to_be_hidden()
    expect(page.locator("#tool-form :focus")).to_be_in_viewport()
