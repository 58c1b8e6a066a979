"""An agent breaks on its fourth turn, and the page says where and why."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.test_accessibility import AXE_OPTIONS
from tests.support.provider import Script, chat_call, chat_frame
from tests.taps.tapped import called, chat


def violations_in(page):
    found = Axe().run(page, options=AXE_OPTIONS).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in {"serious", "critical"}]


def call_frame(call_id, city):
    function = {"name": "get_weather", "arguments": json.dumps({"city": city})}
    return chat_frame({"tool_calls": [{"index": 0, "id": call_id, "function": function}]})


def run_agent(address, provider, go_on):
    """It joins fragments by their index, so a reused one merges two calls."""
    messages = ["What is the weather on my trip?"]
    for turn, city in enumerate(("Paris", "Rome", "Oslo")):
        arguments, call_id = json.dumps({"city": city}), f"call_{turn}"
        provider.scripts[:] = [
            Script([each.replace(b"call_a", call_id.encode()) for each in chat_call("get_weather", arguments)])
        ]
        httpx.post(f"{address}/chat/completions", json=chat(*messages), trust_env=False)
        messages += called(arguments, call_id)
    ending = chat_frame(finish_reason="tool_calls") + b"data: [DONE]\n\n"
    provider.scripts[:] = [
        Script([call_frame("call_3", "Lima"), call_frame("call_4", "Quito"), go_on, ending]),
        Script([b'{"error": {"message": "Invalid arguments"}}'], 400),
    ]
    httpx.post(f"{address}/chat/completions", json=chat(*messages), trust_env=False, timeout=120)
    messages += called('{"city": "Lima"}{"city": "Quito"}', "call_3")
    httpx.post(f"{address}/chat/completions", json=chat(*messages), trust_env=False)


def test_the_turn_at_fault_is_marked_as_it_streams_and_one_click_reaches_its_frame(page, server, provider):
    page.goto(f"{server.url}/sessions/")
    page.get_by_role("button", name="Record an app").click()
    page.get_by_label("Base URL that your app uses now").fill(provider.url)
    page.get_by_role("button", name="Make a tap").click()
    address = page.get_by_label("Address of the tap").input_value()
    expect(page.locator("#dock")).to_contain_text(f'OpenAI(base_url="{address}")')
    rows, go_on = page.locator("tr[data-exchange]"), threading.Event()
    with ThreadPoolExecutor() as pool:
        agent = pool.submit(run_agent, address, provider, go_on)
        try:
            marked = page.locator('tr[data-turn-state="streaming"] .traffic-problem')
            expect(marked).to_contain_text("Provider’s fault")
            expect(rows).to_have_count(4)
            marked.click()
            expect(page.locator("#dock")).to_contain_text("conversation 1, turn 4")
            expect(page.locator("#dock").get_by_role("heading", name="Frame 2")).to_be_visible()
            expect(page.locator("#dock")).to_contain_text("call_4")
        finally:
            go_on.set()
        agent.result()
    expect(rows.nth(4)).to_contain_text("App’s fault")
    expect(rows.nth(3)).to_have_attribute("aria-current", "true")
    page.keyboard.press("p")
    expect(rows.nth(4)).to_have_attribute("aria-current", "true")
    assert violations_in(page) == []

    page.get_by_label("Search messages and replies").fill("oslo")
    expect(rows).to_have_count(1)
    page.reload()
    expect(rows).to_have_count(1)
    page.get_by_label("Search messages and replies").fill("")
    expect(rows).to_have_count(5)
    page.get_by_role("link", name="Conversation 1").click()
    expect(page.locator("article")).to_have_count(5)
    expect(page.get_by_role("article", name="Turn 4").locator("[data-call]")).to_have_count(2)
    page.emulate_media(color_scheme="dark")
    assert violations_in(page) == []
    page.get_by_role("article", name="Turn 4").get_by_role("button", name="Open as session").click()
    expect(page.get_by_label("Session title")).to_have_value(re.compile("conversation 1, turn 4$"))
    expect(page.locator(".tool-row")).to_contain_text("get_weather")


def test_a_filtered_page_and_a_shared_one_stay_live(new_page, tapped, provider):
    provider.answer(*chat_call("get_weather", "{}"))
    page, viewer = new_page(), new_page()
    page.goto(tapped.server.url + tapped.path)
    viewer.goto(f"{tapped.server.url}/s/{tapped.owner.share(tapped.session)}/")
    tapped.call(chat("First", model="small"))
    page.get_by_label("Model", exact=True).select_option("small")
    for text, model in (("Second", "large"), ("Third", "small")):
        tapped.call(chat(text, model=model))
    expect(viewer.locator("tr[data-exchange]")).to_have_count(3)
    expect(page.locator("tr[data-exchange]")).to_contain_text(["First", "Third"])
    expect(page.locator("tr[data-exchange]")).to_have_count(2)
    page.get_by_role("button", name="Pause").click()
    expect(viewer.get_by_text("paused")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear").click()
    expect(viewer.locator("tr[data-exchange]")).to_have_count(0)
