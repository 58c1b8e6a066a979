import json
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.dropping import drop_file
from tests.simulator.exchanges import asking, respond
from tests.support.browser import expect_lanes, press_run
from tests.translators.requests import bodies
from translators import Target

REUSED_INDEX = Path(__file__).parents[1] / "fixtures/faults/openai-chat/index-all-zero/response.sse"
EVENT_STREAM = respond(asking(), Target("bedrock-converse", model="parallel-calls")).content


def open_in_debugger(page):
    page.get_by_role("button", name="Open in the debugger").click()


def test_the_frame_that_reuses_an_index_is_one_click_from_a_pasted_stream(page, server):
    stream = REUSED_INDEX.read_text()
    frames = [frame for frame in stream.split("\n\n") if frame.strip()]
    second_call = [number for number, frame in enumerate(frames, 1) if '"name"' in frame][1]
    page.goto(f"{server.url}/inspect/")
    page.get_by_label("Paste a response").fill(stream)
    expect(page.get_by_label("Dialect")).to_contain_text("Detected: OpenAI Chat Completions")
    open_in_debugger(page)
    expect(page.locator("[data-lane] [data-call]")).to_have_count(2)
    expect(page.get_by_role("listbox", name="Frames")).to_be_visible()
    page.locator("[data-lane] .finding", has_text="Index 0 is reused").get_by_role("link").first.click()
    expect(page.locator("#dock [data-position]")).to_have_text(f"{second_call} / {len(frames)}")
    expect(page.get_by_label("The selected frame")).to_contain_text("Index 0 is reused")


def test_dropped_files_survive_a_question_and_an_override(page, server):
    page.goto(f"{server.url}/inspect/")
    drop_file(page, "error.json", b'{"message": "Too many tokens"}')
    page.get_by_label("Which is it?").select_option("cohere")
    open_in_debugger(page)
    expect(page.locator(".failure")).to_contain_text("Too many tokens")

    page.goto(f"{server.url}/inspect/")
    drop_file(page, "reply.bin", EVENT_STREAM)
    page.get_by_label("Dialect").select_option("ollama")
    open_in_debugger(page)
    page.get_by_label("Read as").select_option("bedrock-converse")
    page.get_by_role("button", name="Read again").click()
    expect(page.locator("[data-lane] [data-call]")).to_have_count(2)


def test_a_request_is_checked_then_opened_as_a_session_that_gets_the_same_400(page, server):
    page.goto(f"{server.url}/inspect/")
    page.get_by_role("button", name="a request that gets a 400").click()
    open_in_debugger(page)
    expect(page.locator("[data-lane] .finding").first).to_contain_text("This tool is nested under")
    page.get_by_role("link", name="Open as session").click()
    expect(page.locator("#tools")).to_contain_text("get_weather")
    page.get_by_label("Settings of lane A").click()
    page.locator("#dock [name=connection]").select_option("simulator")
    expect(page.locator("[data-lane]")).to_contain_text("simulated")
    press_run(page)
    expect(page.locator("#run-bar")).to_contain_text("Run 2")
    expect(page.locator(".failure")).to_contain_text("No tool call found for function call output with call_id fc_1")


def test_a_pasted_request_keeps_its_beta_header_and_server_tool_when_it_runs(page, server):
    search = {"type": "web_search_20250305", "name": "web_search"}
    turns = bodies.assistant(bodies.text(""), bodies.use()), bodies.user(bodies.used())
    body = json.dumps(bodies.messages(*turns, model="claude-sonnet-4-6", tools=[search, bodies.tool()]))
    page.goto(f"{server.url}/inspect/")
    page.get_by_label("Paste a response").fill(
        f"curl https://api.anthropic.com/v1/messages -H 'anthropic-beta: tides-2026-01-01' -d '{body}'"
    )
    open_in_debugger(page)
    expect(page.locator("[data-lane] .finding").first).to_contain_text("refuses an empty text block")
    page.get_by_role("link", name="Open as session").click()
    expect(page.locator("#tools")).to_contain_text("web_search")
    page.get_by_label("Settings of lane A").click()
    expect(page.get_by_label("Beta features")).to_have_value("tides-2026-01-01")
    page.get_by_label("Beta features").fill("tides;")
    expect(page.locator("#betas-error")).to_contain_text("separated by commas")
    page.get_by_label("Beta features").fill("tides-2026-01-01,moons-2026-02-02")
    page.locator("#dock [name=connection]").select_option("simulator")
    expect(page.locator("[data-lane]")).to_contain_text("simulated")
    expect(page.locator("#dock")).to_contain_text("web_search_20250305")
    press_run(page)
    expect(page.locator("#run-bar")).to_contain_text("Run 2")
    expect_lanes(page, "done", 1)
    exported = page.request.get(page.url.partition("?")[0] + "export/").text()
    assert "moons-2026-02-02" in json.loads(exported)["runs"][-1]["exchanges"][0]["request_headers"]["anthropic-beta"]
