"""A dozen cases on a real model, before and after a changed description. Opt in with LOCAL_MODEL_URL."""

import re

from playwright.sync_api import expect

from tests.local_model.test_live_model import SLOW_MS, URL, pytestmark  # noqa: F401

ORDERS = ("Where is order 1041?", "Has order 77 shipped?", "Track order 5120.", "When does order 63 arrive?")
WEATHER = ("What is the weather in Paris?", "Is it raining in Oslo?", "How warm is Rome today?", "Weather in Lima?")
MORE_ORDERS = ("Is order 908 delayed?", "Status of order 15, please.", "Find my order 2207.", "Did order 84 leave?")
SESSION = """
from playground.sessions.draft import ToolEntry
from tests.support.sessions import case_of, lane_at, make_session
from translators import Tool

def tool(name, description, argument):
    schema = {{"type": "object", "properties": {{argument: {{"type": "string"}}}}, "required": [argument]}}
    return ToolEntry(tool=Tool(name=name, description=description, parameters=schema))

tools = [tool("get_weather", "Get the current weather in a city.", "city"), tool("fn_2", "Internal.", "id")]
cases = [case_of(text, "fn_2") for text in {orders!r}] + [case_of(text, "get_weather") for text in {weather!r}]
lane = lane_at({url!r}, provider="llamacpp", model="local", temperature=0, max_tokens=48)
print(make_session([lane], tools=tools, cases=cases).id)
"""


def run_cases(page, number):
    page.get_by_role("link", name="Run cases…").click()
    page.get_by_label("At once in each lane").fill("1")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#run-bar")).to_contain_text(f"Run {number}")
    expect(page.locator('[data-lane][data-state="done"]')).to_be_visible(timeout=3 * SLOW_MS)
    expect(page.locator(".tally")).to_contain_text("of 12 passed")
    print(" ".join(page.locator(".tally").inner_text().split()))


def test_a_dozen_cases_are_compared_after_a_new_description(page, start_server):
    server = start_server(TOOLWIRE_STALL_TIMEOUT="600")
    key = server.run_python(SESSION.format(url=URL, orders=ORDERS + MORE_ORDERS, weather=WEATHER))
    page.goto(f"{server.url}/s/{key}/")
    run_cases(page, 1)
    page.locator("#tools").get_by_role("link", name="fn_2").first.click()
    page.locator("#sheet textarea").first.fill("Look up the status and the delivery date of an order by its id.")
    page.keyboard.press("Escape")
    run_cases(page, 2)
    page.get_by_role("link", name="Compare with run 1").click()
    expect(page.locator("#sheet ins")).to_contain_text("Look up the status")
    change = " ".join(page.locator("#sheet .paired").inner_text().split())
    print(change)
    assert sum(map(int, re.search(r"(\d+) fixed, (\d+) regressed, (\d+) unchanged", change).groups())) == 12
