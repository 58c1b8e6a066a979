import json
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import expect_lanes, expect_saved, press_run
from tests.support.owner import Owner
from tests.support.provider import chat_call

SCROLL_TO = "(list, share) => { list.scrollTop = share * list.scrollHeight; }"
# Where a word stands on the screen, once its buffer has been scrolled to it.
FIND_WORD = """async (buffer, word) => {
  const page = [...buffer.querySelectorAll(".page")].find((each) => each.textContent.includes(word));
  const range = new Range();
  range.setStart(page.firstChild, page.textContent.indexOf(word));
  range.setEnd(page.firstChild, range.startOffset + 1);
  page.scrollIntoView();
  for (let round = 0; round < 4; round++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    buffer.scrollTop += range.getBoundingClientRect().top - buffer.getBoundingClientRect().top - 40;
  }
  const { x, y, width, height } = range.getBoundingClientRect();
  return [x + 0.7 * width, y + height / 2];
}"""


@pytest.fixture
def lane(page):
    return page.locator("[data-lane]").first


def open_tab(page, name):
    tab = page.get_by_role("navigation", name="Inspector").get_by_role("link", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "page")


def expect_frame(page, number):
    expect(page.locator("[data-detail] h3").first).to_have_text(f"Frame {number:,}")
    expect(page.locator('.frame-row[aria-selected="true"] .frame-number')).to_have_text(str(number))
    expect(page.locator(".moment-mark")).to_contain_text(f"at frame {number:,} of")


def test_from_a_lane_to_its_bytes_and_back(page, server, lane):
    page.goto(server.url)
    page.get_by_label("Settings of lane A").click()
    page.locator("#lane-model").select_option("reused-index")
    expect(page.locator("#lane-preview")).to_contain_text('"model": "reused-index"')
    expect_saved(page)
    press_run(page)
    expect_lanes(page, "done", 4)

    lane.get_by_role("link", name=re.compile(r"Frame \d+")).click()
    expect(page.locator("[data-detail]")).to_contain_text("Index 0 is reused")
    expect(page.locator("#frame-bytes")).to_contain_text('"tool_calls":[{"index":0,"id":')
    expect(lane.locator(".moment .arguments").last).to_have_text("")
    reused = int(page.get_by_role("slider", name="Frame").input_value())
    page.keyboard.press("Escape")
    expect(page.locator(".moment")).to_have_count(0)

    lane.locator(".lane-model").click()
    expect(page.locator("#sent-request")).to_contain_text('"model": "reused-index"')
    with page.expect_download() as download:
        page.get_by_label("Download the request’s bytes").click()
    assert json.loads(page.locator("#sent-request").text_content()) == json.loads(download.value.path().read_bytes())

    open_tab(page, "Frames")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect_frame(page, 4)
    expect(lane.locator(".fragments > span:visible")).to_have_text(['{"', "city"])
    expect(lane.locator(".fragments > [aria-current]")).to_have_text("city")
    page.keyboard.press("ArrowLeft")
    expect_frame(page, 3)
    page.keyboard.press("n")
    expect_frame(page, reused)

    lane.get_by_role("button", name="Back to the end").click()
    lane.locator(".fragments > span", has_text="Paris").first.click()
    expect(page.locator("#frame-bytes")).to_contain_text('"arguments":"Paris"')
    expect(lane.locator(".fragments > [aria-current]")).to_have_text("Paris")
    expect(page).to_have_url(re.compile("frame%3D5$"))
    page.reload()
    expect_frame(page, 6)

    expect(lane.locator(".fragments > span:visible").last).to_have_text("Paris")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#dock .moment")).to_contain_text("at frame 6 of")
    page.get_by_role("listbox", name="Frames").press("Space")
    expect(page.locator("[data-position]")).to_have_text(re.compile(r"^(\d+) / \1$"))

    open_tab(page, "Code")
    expect(page.locator(".moment")).to_have_count(0)
    page.get_by_role("button", name="Copy as bug report").click()
    expect(page.locator("#notices")).to_contain_text("Copied")
    assert "Index 0 is reused" in page.evaluate("navigator.clipboard.readText()")


def test_a_replay_plays_all_lanes_and_asks_no_provider(page, start_server, lane):
    # At its usual pace, so that a call is recorded as streaming for long enough to be seen.
    page.goto(start_server(TOOLWIRE_SIMULATOR_PACE="1").url)
    press_run(page)
    expect_lanes(page, "done", 4)
    page.get_by_label("Inspect lane A").click()
    open_tab(page, "Timeline")
    expect(page.locator(".waterfall-band")).to_have_count(4)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.get_by_label("Speed").select_option("0.1")
    page.get_by_role("button", name="Replay", exact=True).click()
    expect(page.locator("[data-lane] .moment")).to_have_count(4)
    expect(lane.locator(".moment [data-call]").first).to_contain_text("streaming")
    page.get_by_label("Speed").select_option("16")
    expect(page.locator(".moment")).to_have_count(0)
    expect(lane.locator("[data-call]").first).to_be_visible()
    assert posts == []


def test_it_keeps_up_with_a_stream_and_leaves_the_reader_alone(page, server, provider, lane):
    more, end = threading.Event(), threading.Event()
    provider.answer(*chat_call("search_docs", '{"query": "', *"a" * 58, more, *"b" * 40, end, '"}'))
    (session,) = Owner(server).make_sessions(provider.url, [["m"]])
    page.goto(f"{server.url}/s/{session}/")
    press_run(page)
    lane.locator(".fragments > span").nth(58).wait_for()
    lane.locator(".fragments > span").nth(2).click()
    expect_frame(page, 4)
    page.get_by_label("Search frames").focus()
    page.locator("#frame-bytes").evaluate("bytes => { window.shownBytes = bytes; }")
    more.set()
    expect(page.locator("[data-position]")).to_have_text("4 / 100")
    expect(page.get_by_label("Search frames")).to_be_focused()
    expect(page.locator('.frame-row[aria-selected="true"]')).to_be_in_viewport()
    page.evaluate("getSelection().selectAllChildren(shownBytes)")
    end.set()
    expect_lanes(page, "done", 1)
    expect(page.locator("[data-position]")).to_have_text("4 / 103")
    expect(lane.locator(".fragments > span:visible")).to_have_text(['{"query": "', "a", "a"])
    assert page.evaluate("String(getSelection())").startswith("data: {")


def test_fifty_thousand_frames_put_only_the_rows_in_view_in_the_page(page, server, lane):
    code = "from tests.inspector.stored import *; print(address(long_call(50_000), 'frames/'))"
    page.goto(server.url + server.run_python(code))
    frames, rows = page.get_by_role("listbox", name="Frames"), page.locator(".frame-row")
    expect(rows.first).to_contain_text("search_docs")
    for share, text in ((0.5, "arguments 25003"), (1, "[DONE]")):
        frames.evaluate(SCROLL_TO, share)
        expect(rows.filter(has_text=text)).to_be_in_viewport()
        assert rows.count() <= frames.bounding_box()["height"] / rows.first.bounding_box()["height"] + 10

    page.mouse.click(*lane.locator(".arguments").evaluate(FIND_WORD, " 31416"))
    expect_frame(page, 31_416)
    expect(lane.locator(".fragments > [aria-current]")).to_have_text("31415")
    expect(lane.locator(".fragments > [aria-current]")).to_be_in_viewport()
    page.get_by_label("Search frames").fill("44444")
    expect(rows).to_have_count(1)
    page.get_by_label("Search frames").press("Enter")
    expect_frame(page, 44_445)
