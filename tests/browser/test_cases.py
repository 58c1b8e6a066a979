"""Choosing a model on one's own cases."""

import json
import threading

from playwright.sync_api import expect

from tests.browser.dropping import drop_file
from tests.support.browser import expect_lanes, expect_saved, forgive_lost_socket, press_run
from tests.support.choosing import choose_by_description
from tests.support.provider import Script, chat_call

TOPICS = (
    "rain", "manuals", "orders", "refunds", "flights", "hotels", "trains", "invoices", "passwords", "parcels",
    "recipes", "stocks", "meetings", "contacts", "tickets",
)  # fmt: skip
# No description speaks of snow, and one wrongly speaks of storms.
CASES = "\r\n".join(
    [
        "Support cases",
        "Message;Tool;Arguments",
        *(f"Help with {topic};get_{topic};" for topic in TOPICS[:12]),
        *(f"Will it snow on day {day}?;get_rain;" for day in range(6)),
        "Any storms?;get_rain;",
        "Thanks;;",
    ]
).encode("utf-8-sig")
ARRANGE = """
from tests.support.choosing import tools_described
from tests.support.sessions import lane_at, make_session
lanes = [lane_at({url!r}, model=model) for model in ("picky", "picky-terse")]
descriptions = {{f"get_{{topic}}": f"About {{topic}}" for topic in {topics!r}}}
tools = tools_described(**descriptions | {{"get_stocks": "About stocks and storms"}})
print(make_session(lanes, tools=tools).id)
"""


def open_session(page, server, provider):
    provider.scripts.append(choose_by_description)
    page.goto(f"{server.url}/s/{server.run_python(ARRANGE.format(url=provider.url, topics=TOPICS))}/")


def add_cases(page):
    page.locator("#show-cases").click()
    expect(page.get_by_text("No cases yet")).to_be_visible()
    drop_file(page, "cases.csv", CASES)
    page.get_by_role("button", name="Add 20 cases").click()
    expect(page.locator("#case-list li")).to_have_count(20)


def start(page, link, requests):
    page.get_by_role("link", name=link).click()
    expect(page.locator("#repeat-count")).to_contain_text(f"This sends {requests} requests")
    page.get_by_role("button", name="Start").click()


def test_twenty_messages_show_which_model_does_best_and_whether_a_description_helped(page, new_page, server, provider):
    open_session(page, server, provider)
    other_tab = new_page()
    other_tab.goto(page.url)
    add_cases(page)
    start(page, "Run cases…", 40)
    for tab in (page, other_tab):
        expect_lanes(tab, "done", 2)
        expect(tab.locator(".tally-rate")).to_have_text(["65%", "5%"])
    expect(page.locator(".mix-ups")).to_contain_text("get_stocks in place of get_rain")

    page.locator("[data-lane]").first.get_by_role("link", name="Set a price").click()
    page.get_by_label("Input", exact=True).fill("1")
    page.get_by_label("Output", exact=True).fill("10")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(other_tab.locator("[data-lane] .cost")).to_have_text(["$0.040", "unknown"])

    page.get_by_role("link", name="Failures").click()
    expect(page.locator("[data-case]")).to_have_count(19)
    page.get_by_role("link", name="called get_stocks instead").click()
    expect(page.locator(".miss tbody td")).to_contain_text(["get_rain", "get_stocks"])
    page.keyboard.press("Escape")

    page.locator("#tools").get_by_role("link", name="get_rain").first.click()
    page.locator("#sheet textarea").first.fill("About rain or snow")
    expect_saved(page)
    page.keyboard.press("Escape")
    start(page, "Run cases…", 40)
    expect(page.locator(".tally-rate")).to_have_text(["95%", "5%"])
    page.get_by_role("link", name="Compare with run 1").click()
    lane = page.locator("#sheet").get_by_role("row").filter(has_text="6 fixed, 0 regressed, 14 unchanged")
    expect(lane).to_contain_text("Better (p = 0.031)")
    expect(page.locator("#changed-cases [data-case]")).to_have_count(6)

    other_tab.goto(f"{other_tab.url}?run=1")
    expect(other_tab.locator(".tally-rate")).to_have_text(["65%", "5%"])


def test_a_turn_becomes_a_case_that_two_tabs_can_edit(page, new_page, server, provider):
    open_session(page, server, provider)
    press_run(page)
    expect_lanes(page, "done", 2)
    page.get_by_role("button", name="Save as case").first.click()
    page.get_by_role("button", name="Expect a call").click()
    expect(page.get_by_label("Expected call 1")).to_be_visible()
    other_tab = new_page()
    other_tab.goto(page.url)
    other_tab.locator("#show-cases").click()
    other_tab.locator("#case-list li a").click()
    page.get_by_label("Name", exact=True).fill("Paris")
    other_tab.get_by_label("Message of the case").fill("Rain in Rome?")
    expect(page.get_by_label("Message of the case")).to_have_value("Rain in Rome?")
    expect(other_tab.locator("#case-list li")).to_contain_text("Paris Rain in Rome? get_rain")
    page.on("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Delete").click()
    expect(other_tab.get_by_text("No cases yet")).to_be_visible()
    expect(other_tab.get_by_label("Message of the case")).to_have_count(0)


def test_after_a_restart_the_rest_can_be_run(page, server, provider):
    open_session(page, server, provider)
    is_up = threading.Event()

    def hold_snow(request):
        is_held = "snow" in json.loads(request.body)["messages"][-1]["content"] and not is_up.is_set()
        return Script(list(chat_call("get_rain", threading.Event()))) if is_held else choose_by_description(request)

    provider.scripts[:] = [hold_snow]
    add_cases(page)
    start(page, "Run cases…", 40)
    expect(page.locator("#trial-bar")).to_contain_text("24 of 40")
    server.stop()
    is_up.set()
    server.start()
    start(page, "Run the rest (16)", 16)
    expect_lanes(page, "done", 2)
    expect(page.locator(".tally-rate")).to_have_text(["65%", "5%"])
    forgive_lost_socket(page)
