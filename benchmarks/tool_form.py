"""Typing in the tool form with 200 tools beside 2, and opening a reference bomb beside a small tool.

python -m benchmarks.tool_form

Times are processor time, of the page's main thread and of the server, so that other work on the machine counts less.
"""

import os
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import print_machine, toolwire
from tests.support.browser import expect_saved, find_chromium
from tests.tools.driving import control, open_session, open_tool
from tests.tools.samples import object_of, reference_bomb
from translators import Tool

SCHEMA = object_of(**{f"field_{index}": {"type": "string", "description": "A field. " * 8} for index in range(8)})
KEYS = 100
SAVES = 10


def page_ms(devtools):
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def server_ms(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return 1000 * (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def visit(browser, server, tools):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    open_session(page, server, tools)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    return page, devtools


def measure_typing(browser, server, count):
    page, devtools = visit(browser, server, [Tool(name=f"tool_{index}", parameters=SCHEMA) for index in range(count)])
    open_tool(page, 0)
    control(page, "field_0", "Parameter description").press("End")
    start = page_ms(devtools)
    page.keyboard.type("word " * (KEYS // 5), delay=20)
    key_ms = (page_ms(devtools) - start) / KEYS
    expect_saved(page)
    start = server_ms(server)
    for _ in range(SAVES):
        page.keyboard.type("x")
        expect_saved(page)
    print(f"{count:4} tools: {key_ms:.1f} ms a key in the page, {(server_ms(server) - start) / SAVES:.0f} ms a save")
    page.close()


def measure_opening(browser, server):
    tools = [Tool(name="small", parameters=SCHEMA), Tool(name="bomb", parameters=reference_bomb())]
    page, devtools = visit(browser, server, tools)
    for position, tool in enumerate(tools):
        start = page_ms(devtools)
        open_tool(page, position)
        print(f"open {tool.name}: {page_ms(devtools) - start:.0f} ms in the page")


if __name__ == "__main__":
    print_machine()
    with toolwire() as owner, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_chromium())
        for tool_count in (2, 200):
            measure_typing(chromium, owner.server, tool_count)
        measure_opening(chromium, owner.server)
