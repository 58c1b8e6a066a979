"""A walk through every page and panel of local mode. It yields each one's name once it is on the screen."""

from playwright.sync_api import expect

from tests.importing.samples import mcp_listing
from tests.support.browser import expect_lanes, expect_saved, press_run

CASES = """name,message,tool,arguments
Paris,Weather in Paris for 3 days?,get_weather,"{""city"": ""Paris""}"
,Search the docs for the weather API,search_docs,
,Thanks a lot,say_thanks,"""


def tour(page, server):
    for walk in (_lanes, _inspector, _dialogs, _cases, _tools, _crowded, _pages):
        yield from walk(page, server)


def _show(page, control, selector):
    control.click()
    expect(page.locator(selector).first).to_be_visible()


def _close(page):
    while (button := page.locator(".panel-close:visible")).count():
        count = button.count()
        button.last.click()
        expect(button).to_have_count(count - 1)


def _lanes(page, server):
    page.goto(server.url)
    yield "first-visit"
    for letter, scenario in (("A", "leaked-xml"), ("C", "rate-limit"), ("D", "wrong-arguments")):
        _close(page)
        _show(page, page.get_by_label(f"Settings of lane {letter}"), "#lane-model")
        page.locator("#lane-model").select_option(scenario)
        expect(page.locator("#lane-preview")).to_contain_text(scenario)
    yield "lane-settings"
    _close(page)
    press_run(page)
    expect_lanes(page, "done", 3)
    yield "lanes"
    _show(page, page.locator("#verdict a"), ".comparison")
    yield "comparison"
    _close(page)


def _inspector(page, server):
    _show(page, page.get_by_label("Inspect lane D"), "#sent-request")
    yield "request"
    for tab in ("frames", "reply", "findings", "timeline", "code"):
        _show(page, page.locator(f"#inspector-tab-{tab}"), f"#inspector-tab-{tab}[aria-current]")
        if tab == "frames":
            _show(page, page.locator(".frame-row").nth(4), "#frame-bytes")
        yield tab
    _close(page)


def _dialogs(page, server):
    for name, control in {
        "hand-off": page.get_by_role("button", name="Try another model…"),
        "mock": page.get_by_role("link", name="Mock"),
        "expectation": page.get_by_role("button", name="Expect this"),
        "share": page.get_by_role("button", name="Share", exact=True),
        "history": page.get_by_role("link", name="Run 1"),
        "repeat": page.get_by_role("link", name="Repeat…"),
    }.items():
        _close(page)
        _show(page, control.first, "#dialog .panel-head")
        yield name
        if name == "share":
            link = page.get_by_label("Share link").input_value()
    page.get_by_label("Times in each lane").fill("2")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#trial-bar")).to_contain_text("8 of 8")
    yield "pass-rates"
    page.goto(f"{link}?run=1")
    yield "shared"


def _cases(page, server):
    page.goto(server.url)
    _show(page, page.locator("#show-cases"), "#case-list")
    yield "no-cases"
    page.get_by_label("Add cases").fill(CASES)
    expect(page.get_by_role("button", name="Add 3 cases")).to_be_visible()
    yield "cases-preview"
    page.get_by_role("button", name="Add 3 cases").click()
    _show(page, page.locator("#case-list li a").first, "#case-form")
    yield "case"
    for number in (3, 4):
        _close(page)
        page.locator("#plan-cases").click()
        page.get_by_label("Times for each case").fill("2")
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#run-bar")).to_contain_text(f"Run {number}")
        expect(page.locator("#plan-rest")).to_be_visible()
    yield "matrix"
    _show(page, page.locator('#matrix [data-outcome="fail"] a').first, ".judged-case")
    yield "cell"
    _close(page)
    _show(page, page.get_by_role("link", name="Compare with run 3"), ".paired")
    yield "paired"
    _close(page)


def _tools(page, server):
    page.goto(server.url)
    _show(page, page.locator("#tools").get_by_role("link", name="get_weather").first, "#tool-name")
    yield "tool-form"
    _close(page)
    _show(page, page.locator("#tools").get_by_role("link", name="Export"), "#dialog pre")
    yield "export"
    _close(page)
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("Paste your tools").fill(mcp_listing().replace("\n", ""))
    expect(page.get_by_role("button", name="Import 40 tools")).to_be_visible()
    yield "import"
    _show(page, page.get_by_role("button", name="Import 40 tools"), "#grid-table")
    _show(page, page.locator('#grid-table [data-cell$=".gemini-openapi"]').first, "#grid-authored")
    expect_saved(page)
    yield "portability"


def _crowded(page, server):
    _close(page)
    page.get_by_label("Session title").fill("A title that goes on and on " * 7)
    page.get_by_label("Message", exact=True).fill("Unbroken" * 60)
    for count in range(5, 9):
        page.get_by_role("button", name="Add lane").click()
        expect(page.locator("[data-lane]")).to_have_count(count)
        expect(page.locator("#dock .lane-letter")).to_have_text("ABCDEFGH"[count - 1])
        _close(page)
    press_run(page)
    expect_lanes(page, "done", 7)
    yield "eight-lanes"
    page.get_by_role("button", name="Present").click()
    yield "presenting"
    page.get_by_role("button", name="Present").click()


def _pages(page, server):
    for path in ("sessions/", "examples/", "connections/", "connections/new/", "nowhere/", "inspect/"):
        page.goto(f"{server.url}/{path}")
        yield path.strip("/").replace("/", "-")
    page.get_by_role("button", name="a stream that reuses an index").click()
    _show(page, page.get_by_role("button", name="Open in the debugger"), ".frame-row")
    yield "capture"
