import threading

from playwright.sync_api import expect

from tests.support.browser import expect_lanes, expect_saved, press_run
from tests.support.provider import chat_call, chat_frame
from tests.support.waiting import wait_until

KEY = "sk-typed-0123456789abcdef"


def connect_first_lane(page, server, provider):
    page.goto(server.url)
    page.get_by_label("Settings of lane A").click()
    page.get_by_role("link", name="Add a key").click()
    page.get_by_label("Provider").select_option("custom")
    page.get_by_label("Base URL").fill(provider.url)
    page.get_by_label("API key").fill(KEY)
    page.get_by_role("button", name="Save connection").click()
    page.get_by_label("Model", exact=True).fill("my-model")
    expect(page.locator("#lane-preview")).to_contain_text('"model": "my-model"')
    expect_saved(page)
    return page.locator("[data-lane]").first


def test_a_reload_mid_stream_has_no_gap_and_no_repeat(page, server, provider):
    middle, end = threading.Event(), threading.Event()
    provider.answer(*chat_call("get_weather", '{"ci', 'ty": "Pa', middle, 'ris", "unit": "kel', end, 'vin"}'))
    lane = connect_first_lane(page, server, provider)
    press_run(page)
    expect(lane.locator(".fragments > span")).to_have_text(['{"ci', 'ty": "Pa'])
    expect(lane.locator(".value")).to_have_text('city"Pa"')
    expect(lane.locator("[data-call]")).to_contain_text("streaming")
    page.reload()
    expect(lane.locator(".fragments > span")).to_have_text(['{"ci', 'ty": "Pa'])
    middle.set()
    expect(lane.locator(".value")).to_have_text('city"Paris"unit"kel"')
    end.set()
    expect_lanes(page, "done", 4)
    expect(lane.locator(".fragments > span")).to_have_text(['{"ci', 'ty": "Pa', 'ris", "unit": "kel', 'vin"}'])
    expect(lane.locator("[data-call]")).to_contain_text("breaks schema")
    assert [request.headers["authorization"] for request in provider.received] == [f"Bearer {KEY}"]


def test_streaming_leaves_focus_selection_and_open_panels_alone(page, server, provider):
    more = threading.Event()
    thought = chat_frame({"reasoning_content": "First the city."})
    provider.answer(thought, more, *chat_call("get_weather", '{"city": "<img src=x>"}'))
    lane = connect_first_lane(page, server, provider)
    press_run(page)
    lane.get_by_text("Reasoning").click()
    lane.get_by_text("First the city.").select_text()
    more.set()
    expect_lanes(page, "done", 4)
    assert page.evaluate("getSelection().toString().trim()") == "First the city."
    expect(lane.locator("details.reasoning")).to_have_attribute("open", "")
    expect(page.get_by_label("Model", exact=True)).to_be_visible()
    expect(lane.locator(".value")).to_contain_text("<img src=x>")


def test_growing_arguments_are_followed_until_the_reader_scrolls_away(page, server, provider):
    away, back, end = threading.Event(), threading.Event(), threading.Event()
    lines = '"a line",\n' * 400
    provider.answer(*chat_call("get_weather", '{"a": [' + lines, away, lines + "1,", back, lines + "2,", end, "3]}"))
    box = connect_first_lane(page, server, provider).locator(".arguments")

    def is_at_the_end():
        return box.evaluate("box => box.scrollTop > 0 && box.scrollHeight - box.clientHeight - box.scrollTop < 24")

    press_run(page)
    wait_until(is_at_the_end)
    box.evaluate("box => box.scrollTop = 40")
    away.set()
    expect(box).to_contain_text("1,")
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    assert box.evaluate("box => box.scrollTop") == 40
    box.evaluate("box => box.scrollTop = box.scrollHeight")
    back.set()
    expect(box).to_contain_text("2,")
    wait_until(is_at_the_end)
    end.set()
    expect_lanes(page, "done", 4)


def test_stop_closes_the_upstream_connection_and_retry_sends_again(page, server, provider):
    provider.answer(*chat_call("get_weather", '{"ci', threading.Event()))
    provider.answer(*chat_call("search_docs", '{"query": "again"}'))
    lane = connect_first_lane(page, server, provider)
    press_run(page)
    expect(lane.locator("[data-call]")).to_be_visible()
    page.get_by_role("button", name="Stop all").click()
    expect_lanes(page, "cancelled", 1)
    assert provider.hung_up.wait(60)
    lane.get_by_role("button", name="Retry").click()
    expect_lanes(page, "done", 4)
    expect(lane.locator(".call-name")).to_have_text("search_docs")


def test_text_that_comes_all_at_once_is_laid_out_only_where_it_is_in_view(page, server, provider):
    end = threading.Event()
    provider.answer(*chat_call("search_docs", '{"query": "', "x" * 200_000, "last", end, '"}'))
    box = connect_first_lane(page, server, provider).locator(".arguments")
    press_run(page)
    expect(box).to_contain_text("last")
    page.reload()
    expect(box).to_contain_text("last")
    expect(box.locator(".page").first).to_have_css("content-visibility", "auto")
    end.set()
    expect_lanes(page, "done", 4)
    assert box.text_content() == '{"query": "' + "x" * 200_000 + 'last"}'
    expect(page.locator("body")).not_to_have_attribute("data-lazy-layout", "")
