import json

from playwright.sync_api import expect

from tests.support.browser import expect_lanes, expect_saved, press_run

LAST_EXCHANGE = """
import json
from playground.runs.models import Exchange
last = Exchange.objects.latest("id")
print(json.dumps([bytes(last.request_body).decode(), last.parent.reply.parts[0].opaque["signature"]]))
"""


def test_a_fallback_from_claude_to_gemini_survives_turn_two(start_server, page):
    server = start_server(TOOLWIRE_SIMULATOR_PACE="0.1")
    page.goto(server.url)
    page.get_by_label("Settings of lane C").click()
    page.locator("#lane-model").select_option("reasoning")
    page.keyboard.press("Escape")
    press_run(page)
    expect_lanes(page, "done", 4)

    lanes = page.locator("[data-lane]")
    page.get_by_label("Result of get_weather in lane C").fill('{"temp": 18}')
    lanes.nth(2).get_by_role("button", name="Try another model…").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Dialect").select_option("gemini")
    expect(dialog.locator("#fork-crossing")).to_contain_text("droppedSigned reasoning from anthropic")
    expect(dialog.locator("#fork-crossing")).to_contain_text("a placeholder is sent")
    dialog.get_by_role("button", name="Send").click()

    expect(lanes.nth(4)).to_contain_text('Simulated answer: get_weather returned {"temp"')
    expect(lanes.nth(4)).to_contain_text("Taken over from C, reasoning (anthropic)")
    expect_lanes(page, "done", 5)
    body, claudes_signature = json.loads(server.run_python(LAST_EXCHANGE))
    assert claudes_signature not in body
    _, model_turn, result_turn = json.loads(body)["contents"]
    (call,), (result,) = model_turn["parts"], result_turn["parts"]
    assert call["thoughtSignature"] == "skip_thought_signature_validator"
    assert result["functionResponse"] == {
        "id": call["functionCall"]["id"],
        "name": "get_weather",
        "response": {"temp": 18},
    }


def test_typed_results_last_until_all_lanes_are_continued(start_server, page):
    page.goto(start_server(TOOLWIRE_SIMULATOR_PACE="0.1").url)
    page.get_by_label("Message", exact=True).fill("What is the weather in Oslo?")
    press_run(page)
    expect_lanes(page, "done", 4)
    lanes = page.locator("[data-lane]")
    results = [page.get_by_label(f"Result of get_weather in lane {letter}") for letter in "ABCD"]

    results[0].fill("mild")
    lanes.first.get_by_role("button", name="Use in all lanes").click()
    results[2].fill("down")
    lanes.nth(2).get_by_label("Error").check()
    results[0].press("Control+Enter")
    expect(lanes.first).to_contain_text("get_weather returned mild")

    # A new mock repaints every box with another default, which must not replace what was typed.
    lanes.nth(1).get_by_role("link", name="Mock").click()
    page.get_by_label("Text or JSON").fill("from the mock")
    page.get_by_role("button", name="Done").click()
    expect(results[1]).to_have_text("from the mock")
    expect(results[1]).to_have_value("mild")
    expect_saved(page)
    page.reload()
    expect(results[2]).to_have_value("down")

    lanes.nth(1).get_by_role("button", name="Continue all lanes").click()
    expect(lanes.nth(1)).to_contain_text("get_weather returned mild")
    expect(lanes.nth(2).locator(".sent").last).to_contain_text("Error get_weather")
    expect(lanes.nth(3)).to_contain_text("Simulated answer")
    expect_lanes(page, "done", 4)

    page.get_by_label("Edit and branch from turn 2 of lane A").click()
    page.get_by_label("Result in entry 3").fill("stormy")
    page.get_by_role("button", name="Send").click()
    expect(lanes.nth(4)).to_contain_text("get_weather returned stormy")
    expect(lanes.first).to_contain_text("get_weather returned mild")


def test_a_history_is_written_by_hand(start_server, page):
    page.goto(start_server(TOOLWIRE_SIMULATOR_PACE="0.1").url)
    page.get_by_text("Add to the history").click()
    page.get_by_role("button", name="Call", exact=True).click()
    arguments = page.get_by_label("Arguments in entry 2")
    arguments.fill('{"city": ')
    expect(page.locator("#prompt")).to_contain_text("not valid JSON")
    arguments.fill('{"city": "Oslo"}')
    page.get_by_role("button", name="Add one").click()
    expect(page.get_by_label("Result in entry 3")).to_be_focused()
    page.keyboard.type("snow")
    press_run(page)
    expect_lanes(page, "done", 4)
    expect(page.locator("[data-lane]").first).to_contain_text("get_weather returned snow")
    page.reload()
    expect(arguments).to_have_value('{"city": "Oslo"}')
