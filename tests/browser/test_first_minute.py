import re

from playwright.sync_api import expect

from tests.support.browser import expect_lanes, expect_saved, press_run
from tests.tools.driving import control

# Polling could miss a moment, so the page notes each form that each lane's call takes.
NOTE_CALLS = """() => {
  window.forms = {};
  new MutationObserver(() => {
    for (const call of document.querySelectorAll("[data-call]")) {
      const seen = (forms[call.closest("[data-lane]").dataset.lane] ??= []);
      const text = call.querySelector(".arguments").textContent;
      if (text !== seen.at(-1)) seen.push(text);
    }
  }).observe(document.getElementById("lanes"), { subtree: true, childList: true });
}"""
FORMS_OF = "(lanes) => lanes.map((lane) => forms[lane.dataset.lane])"


def test_the_first_minute(page, start_server):
    server = start_server(TOOLWIRE_SIMULATOR_PACE="2")
    page.goto(server.url)
    expect(page.locator(".tool-row")).to_have_count(2)
    expect(page.get_by_label("Message", exact=True)).to_have_value(re.compile("Paris"))
    expect(page.locator(".lane-model")).to_have_text(["openai-chat", "openai-responses", "anthropic", "gemini"])
    expect(page.locator("[data-lane] .lane-target")).to_contain_text(["simulated"] * 4)
    page.evaluate(NOTE_CALLS)
    press_run(page)
    expect_lanes(page, "done", 4)
    for *partial, finished in page.locator("[data-lane]").evaluate_all(FORMS_OF)[:2]:
        assert finished == '{"city":"Paris","unit":"celsius","days":3}'
        assert [text for text in partial if text and finished.startswith(text)]
    lanes = page.locator("[data-lane]")
    expect(page.locator("[data-call] .call-name")).to_have_text(["get_weather"] * 4)
    expect(lanes.nth(0).locator(".call-head .badge")).to_have_text("valid")
    expect(lanes.nth(2)).to_contain_text("from text")
    for faulty in (lanes.nth(2), lanes.nth(3)):
        expect(faulty).to_contain_text(re.compile("(Model|Provider)’s fault"))
    expect(page.locator("#verdict")).not_to_contain_text("All 4")

    page.locator("[data-lane] .lane-model").nth(2).click()
    expect(page.locator("#sent-request")).to_contain_text('"input_schema"')
    page.get_by_role("link", name="Frames").click()
    expect(page.locator(".frame-row").first).to_contain_text("message_start")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Add tool").click()
    expect(page.locator("#tool-name")).to_be_focused()
    page.keyboard.type("book_trip")
    page.get_by_role("button", name="Add parameter").click()
    page.keyboard.type("traveller")
    control(page, "traveller", "Required").check()
    control(page, "traveller", "Type").select_option("object")
    page.get_by_role("button", name="Add property").click()
    page.keyboard.type("seat")
    control(page, "traveller", "seat", "Required").check()
    control(page, "traveller", "seat", "Enum").fill("aisle, window")
    page.get_by_label("Message", exact=True).fill("Book a trip with a window seat.")
    expect_saved(page)

    press_run(page)
    expect(page.locator("#run-bar")).to_contain_text("Run 2")
    expect(page.locator('[data-state="streaming"]').first).to_be_visible()
    page.reload()
    arguments = [re.compile(r'^{"traveller": ?{"seat": ?"window"}}$')] * 3 + [re.compile("traveller")]
    expect_lanes(page, "done", 4)
    expect(page.locator("[data-call] .arguments")).to_have_text(arguments)

    page.goto("about:blank")
    server.stop()
    page.goto(server.start().url)
    expect(page.locator("[data-call] .arguments")).to_have_text(arguments)
    page.get_by_role("link", name="Run 2").click()
    page.get_by_role("link", name="Run 1", exact=True).click()
    expect(page.locator("[data-call] .call-name")).to_have_text(["get_weather"] * 4)
    expect(page.locator("#inputs")).not_to_contain_text("book_trip")
