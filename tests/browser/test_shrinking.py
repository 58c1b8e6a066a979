"""The provider says only "invalid argument", and there are 60 tools."""

from playwright.sync_api import expect

from playground.sessions.draft import Lane, ToolEntry
from playground.sessions.examples import PLAN_ROUTE
from tests.browser.test_traffic import violations_in
from tests.support.agent import agent_draft, as_file
from tests.support.browser import expect_lanes, press_run
from tests.support.owner import Owner


def test_three_clicks_name_the_tool_and_its_keyword(page, start_server):
    server, draft = start_server(TOOLWIRE_SIMULATOR_PACE="0.3"), agent_draft(20, lanes=[Lane(model="vague-refusal")])
    draft.tools[37] = ToolEntry(tool=PLAN_ROUTE)
    page.goto(f"{server.url}/s/{Owner(server).upload(as_file(draft))}/")
    press_run(page)
    expect_lanes(page, "failed", 1)
    page.get_by_role("link", name="Find the cause").click()
    expect(page.get_by_role("dialog")).to_contain_text("The requests go to the simulator")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    answer = page.locator("#search-answer")
    expect(answer.get_by_role("heading").first).to_have_text("Tool 38 plan_route, /properties/break_minutes/multipleOf")
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    assert page.locator("#search-steps li").count() <= 30
    assert violations_in(page) == []
    page.get_by_role("button", name="Copy as curl").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert "multipleOf" in page.evaluate("navigator.clipboard.readText()")
    page.get_by_role("link", name="In the full request").click()
    expect(page.locator("#sent-request [aria-current]")).to_contain_text("multipleOf")
    page.locator("#search-steps a", has_text="Accepted").first.click()
    expect(page.locator("#inspector-head")).to_contain_text("HTTP 200")
