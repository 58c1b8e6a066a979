"""A session's HTML file, opened from disk with the network off."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.test_accessibility import AXE_OPTIONS, OVERFLOW
from tests.support.browser import expect_lanes, press_run
from tests.support.files import png
from tests.support.owner import Owner
from tests.support.provider import chat_call, chat_frame
from tests.support.waiting import wait_until
from tests.traffic.test_recordings import agent_har
from translators import Media

HOSTILE = """</script></title><img src=x onerror="document.title='ran'"><a href="x">a</a><!--<script>"""


@pytest.fixture
def open_file(new_page, tmp_path):
    requests = []

    def open_offline(data):
        (path := tmp_path / "session.html").write_bytes(data)
        page = new_page(offline=True)
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or requests.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_offline
    assert requests == []


def export(owner, key):
    return owner.http.get(f"/s/{key}/export/?format=html").raise_for_status().content


def tab(page, name):
    page.get_by_role("navigation", name="Inspector").get_by_role("link", name=name).click()


def test_share_gives_a_file_that_shows_and_replays_the_run(page, server, open_file):
    page.goto(server.url)
    for number in (1, 2):
        press_run(page)
        expect(page.locator("#run-bar")).to_contain_text(f"Run {number}")
        expect_lanes(page, "done", 4)
    page.get_by_role("button", name="Share", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download HTML file").click()
    page.keyboard.press("Escape")
    file = open_file(download.value.path().read_bytes())
    expect_lanes(file, "done", 4)
    expect(file.locator("[data-call] .value")).to_have_text(page.locator("[data-call] .value").all_text_contents())

    for each in (page, file):
        each.get_by_label("Inspect lane B").click()
        tab(each, "Frames")
        each.locator("[data-row='3']").click()
    for part in (".frame-detail h3 >> nth=0", "#frame-bytes", "#frame-events", ".moment"):
        expect(file.locator(part)).to_have_text(page.locator(part).text_content())
    file.keyboard.press("ArrowRight")
    expect(file.locator(".moment-mark")).to_contain_text("at frame 5 of")
    file.get_by_label("Search frames").fill("get_weather")
    expect(file.locator("[data-matches]")).to_contain_text("found")
    for name, text in (("Request", "As sent"), ("Reply", "Stop reason"), ("Timeline", "nothing is sent")):
        tab(file, name)
        expect(file.locator("#dock")).to_contain_text(text)
    tab(page, "Timeline")
    for each in (page, file):
        each.get_by_label("Time", exact=True).fill("500")
        expect(each.locator(".moment").first).to_be_attached()
    for part in (".moment-mark", ".moment .arguments"):
        expect(file.locator(part)).to_have_text(page.locator(part).all_text_contents())
    violations = Axe().run(file, options=AXE_OPTIONS).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in {"serious", "critical"}] == []
    file.keyboard.press("Escape")

    file.evaluate(
        """() => new MutationObserver(() => (window.hasPlayed ||= document.querySelector(".moment") !== null))
             .observe(document.getElementById("lanes"), { childList: true, subtree: true })"""
    )
    file.get_by_role("button", name="Replay the streams").click()
    file.wait_for_function("() => window.hasPlayed && !document.querySelector('[data-replaying], .moment')")

    file.locator("#verdict a").click()
    expect(file.get_by_role("heading", name="The lanes of run 2")).to_be_visible()
    file.keyboard.press("Escape")
    file.get_by_role("link", name="Run 2").click()
    file.get_by_role("link", name="Run 1", exact=True).click()
    expect(file.locator("#run-bar")).to_contain_text("Run 1")
    file.go_back()
    expect(file.locator("#run-bar")).to_contain_text("Run 2")
    file.set_viewport_size({"width": 390, "height": 800})
    assert file.evaluate(OVERFLOW) == 0


def test_hostile_text_stays_text(server, provider, open_file):
    arguments = json.dumps({HOSTILE: HOSTILE})
    provider.answer(chat_frame({"content": HOSTILE}), *chat_call(HOSTILE, arguments[:20], arguments[20:]))
    key = server.run_python(
        "from tests.support.sessions import lane_at, make_session\n"
        "from playground.sessions.draft import ToolEntry\n"
        "from translators.conversation import Message\n"
        "from translators.parts import Text\n"
        "from translators.tool import Tool\n"
        f"text = {HOSTILE!r}\n"
        # So long that the schema and most of the history are drawn only when they are opened.
        "tool = Tool(name=text, description=text * 150, parameters={'type': 'object', 'description': text})\n"
        "messages = [Message(role='user', parts=(Text(text=f'{text} {n}.'),)) for n in range(40)]\n"
        f"session = make_session([lane_at({provider.url!r})], tools=[ToolEntry(tool=tool)], messages=messages)\n"
        "session.title = text\n"
        "session.save()\n"
        "print(session.id)"
    )
    (owner := Owner(server)).run(key)
    wait_until(lambda: 'data-state="done"' in owner.http.get(f"/s/{key}/").text)
    file = open_file(export(owner, key))

    def expect_inert(selector):
        expect(file.locator(selector).first).to_contain_text("<img src=x onerror=")
        expect(file.locator("img[onerror], a[href=x]")).to_have_count(0)

    for selector in ("h1", "#inputs summary", "#inputs .prose", ".call-name", ".arguments", ".cards .prose"):
        expect_inert(selector)
    file.locator("#inputs summary").click()
    expect_inert("#inputs details pre")
    file.locator("#inputs").get_by_role("button", name="Show more").click()
    expect(file.locator("#inputs")).to_contain_text("<script> 5.")
    file.get_by_label("Inspect lane A").click()
    expect_inert("#sent-request")
    file.get_by_role("link", name="Raw").click()
    expect(file.locator("#sent-request")).to_have_text(provider.received[0].body.decode())
    tab(file, "Frames")
    file.locator("[data-row='1']").click()
    for selector in ("#frame-bytes", "#frame-events", ".moment", ".frame-row"):
        expect_inert(selector)
    for name in ("Reply", "Findings", "Timeline"):
        tab(file, name)
        expect_inert("#dock")
    assert file.title() == f"{HOSTILE} · Toolwire"

    file.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", "<svg onload='window.ran = 1'></svg>")
    file.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert file.evaluate("window.ran") is None
    file.errors[:] = [error for error in file.errors if "Content Security Policy" not in error]


def test_a_recording_opens_its_conversations_and_its_long_requests(server, open_file):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{Media.of(png()).data}"}}
    har = agent_har(3, lambda turn: [{"type": "text", "text": f"Sunny {turn} " * 20_000}, image])
    har = har.replace(b'"status": 200', b'"status": 500', 1)
    owner = Owner(server)
    file = open_file(export(owner, owner.upload(har, "/inspect/open/")))
    file.get_by_label("Inspect turn 3").click()
    sent = json.loads(har)["log"]["entries"][3]["request"]["postData"]["text"]
    assert file.locator("#sent-request").text_content() == json.dumps(json.loads(sent), indent=2)
    file.get_by_role("button", name="Next problem").click()
    expect(file.locator("#inspector-head")).to_contain_text("HTTP 500")
    file.get_by_role("link", name="Conversation").last.click()
    expect(file.locator("[data-call]").last).to_contain_text('{"turn": 2}')
    expect(file.locator(".file img").first).to_have_js_property("naturalWidth", 8)
    file.get_by_role("link", name="All conversations").click()
    expect(file.locator("tr[data-exchange]")).to_have_count(3)
