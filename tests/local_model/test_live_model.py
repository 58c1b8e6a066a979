"""A real model behind llama.cpp's server, in three dialects. Opt in with its address:

    LOCAL_MODEL_URL=http://127.0.0.1:8080/v1 scripts/test tests/local_model

With LOCAL_MODEL_CAPTURES naming a folder, the exchanges are also written there.
"""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.test_first_minute import NOTE_CALLS
from tests.support.browser import press_run
from tests.support.owner import Owner

URL = os.environ.get("LOCAL_MODEL_URL")
DIALECTS = ["openai-chat", "openai-responses", "anthropic"]
SLOW_MS = 600_000
SESSION = """
from playground.sessions import examples
from playground.sessions.draft import ToolEntry
from tests.support.sessions import lane_at, make_session
from translators import Tool

unit = {{"type": "string", "enum": ["celsius", "fahrenheit"]}}
parameters = {{"type": "object", "properties": {{"city": {{"type": "string"}}, "unit": unit}}, "required": ["city"]}}
tool = Tool(name="get_weather", description="Get the current weather in a city.", parameters=parameters)
settings = dict(provider="llamacpp", model="local", temperature=0, max_tokens=80)
lanes = [lane_at({url!r}, dialect=dialect, **settings) for dialect in {dialects!r}]
messages = examples.user_says("What is the weather in Paris?")
print(make_session(lanes, tools=[ToolEntry(tool=tool)], messages=messages).id)
"""

pytestmark = pytest.mark.skipif(not URL, reason="set LOCAL_MODEL_URL to a llama.cpp server to run a real model")


def test_a_call_a_result_and_an_answer_in_three_dialects_with_a_hand_off(page, start_server):
    server = start_server(TOOLWIRE_STALL_TIMEOUT="600")
    page.goto(f"{server.url}/s/{server.run_python(SESSION.format(url=URL, dialects=DIALECTS))}/")
    page.evaluate(NOTE_CALLS)
    press_run(page)
    lanes = page.locator("[data-lane]")
    expect(page.locator("[data-call] .call-head .badge")).to_have_text(["valid"] * 3, timeout=SLOW_MS)
    for *partial, finished in page.evaluate("Object.values(forms)"):
        assert "Paris" in finished
        assert any(partial)

    for letter in "ABC":
        page.get_by_label(f"Result of get_weather in lane {letter}").fill("18 degrees and sunny")
    lanes.first.get_by_role("button", name="Try another model…").click()
    page.get_by_role("dialog").get_by_label("Connection").select_option(label="Loopback")
    page.get_by_role("dialog").get_by_label("Dialect").select_option("anthropic")
    expect(page.get_by_role("dialog").get_by_label("Model")).to_be_editable()
    page.get_by_role("button", name="Send").click()
    expect(lanes).to_have_count(4)
    lanes.first.get_by_role("button", name="Continue all lanes").click()
    owner = Owner(server)
    expect(page.locator('[data-turn-state="done"], [data-turn-state="failed"]')).to_have_count(7, timeout=SLOW_MS)
    if folder := os.environ.get("LOCAL_MODEL_CAPTURES"):
        write_captures(owner, Path(folder))
        page.screenshot(path=Path(folder) / "lanes.png")
    for lane in lanes.all():
        expect(lane.locator(".cards").last).to_contain_text("18")
    expect(lanes.last.locator(".lane-target")).to_contain_text("anthropic")
    assert {status for (status,) in owner.query("SELECT status FROM runs_exchange")} == {200}


def write_captures(owner, folder):
    rows = owner.query("SELECT id, lane ->> 'dialect', lane_id, parent_id FROM runs_exchange")
    [(session_id,)] = owner.query("SELECT DISTINCT session_id FROM runs_run")
    lane_of = {row[0]: row[2] for row in rows}
    for exchange_id, dialect, lane_id, parent_id in rows:
        step = "call" if parent_id is None else "answer" if lane_of[parent_id] == lane_id else "hand-off"
        case = folder / dialect / step
        case.mkdir(parents=True, exist_ok=True)
        for name, file in (("request", "request.json"), ("response", "response.sse")):
            download = owner.http.get(f"/s/{session_id}/exchanges/{exchange_id}/download/{name}/")
            (case / file).write_bytes(download.raise_for_status().content)
