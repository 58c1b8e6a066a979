"""A real model calls a real MCP server's tool, and answers from its result. Opt in with LOCAL_MODEL_URL."""

from playwright.sync_api import expect

from tests.local_model.test_live_model import SLOW_MS, URL, pytestmark  # noqa: F401
from tests.support.browser import press_run
from tests.support.mcp import everything, session_with_tool, write_config

ON_THE_MODEL = """
from playground.sessions import examples
from playground.sessions.changing import changing
from playground.sessions.models import Session
from tests.support.sessions import lane_at

with changing(Session.objects.get()) as draft:
    draft.lanes = [lane_at({url!r}, provider="llamacpp", model="local", temperature=0, max_tokens=80)]
    draft.messages = examples.user_says("Use the tool to get the sum of 48213 and 79654.")
"""


def test_the_answer_comes_from_the_tools_result(page, start_server, tmp_path):
    config = write_config(tmp_path, everything=everything())
    server = start_server("--mcp-config", config, TOOLWIRE_STALL_TIMEOUT="600")
    key = session_with_tool(server, config, "everything", "get-sum")
    server.run_python(ON_THE_MODEL.format(url=URL))
    page.goto(f"{server.url}/s/{key}/")
    press_run(page)
    page.get_by_role("button", name="Run tool").click(timeout=SLOW_MS)
    expect(page.get_by_label("Result of get-sum")).to_have_value("The sum of 48213 and 79654 is 127867.")
    page.get_by_role("button", name="Continue", exact=True).click()
    expect(page.locator('[data-turn-state="done"]')).to_have_count(2, timeout=SLOW_MS)
    expect(page.locator(".cards").last).to_contain_text("127867")
