import re
import threading

from playwright.sync_api import expect

from playground.pages.live.viewer import POLICY_VIOLATION
from tests.support.accounts import fill_sign_in, sign_in
from tests.support.browser import expect_lanes, press_run
from tests.support.provider import chat_call

SEND_ON_A_SOCKET = """() => new Promise((resolve) => {
  const socket = new WebSocket(`ws://${location.host}${location.pathname}live/`);
  socket.onmessage = () => socket.send(JSON.stringify({ command: "run" }));
  socket.onclose = (event) => resolve(event.code);
})"""


def create_session(server, provider):
    """Ada's, on her key. Bob has a connection of his own."""
    server.run_python(
        "from django.contrib.auth.models import User\n"
        "from tests.support.sessions import lane_at, make_session\n"
        "ada, bob = User.objects.get(username='ada'), User.objects.get(username='bob')\n"
        f"make_session([lane_at({provider.url!r}, 'key-of-ada', ada)], ada)\n"
        f"lane_at({provider.url!r}, 'key-of-bob', bob)"
    )


def test_a_link_holder_watches_follows_forks_and_loses_access(new_page, team_server, provider):
    rest = threading.Event()
    provider.answer(*chat_call("get_weather", '{"city":"Pa', rest, 'ris"}'))
    create_session(team_server, provider)
    owner, viewer = sign_in(new_page(), team_server, "ada"), new_page()
    owner.get_by_role("button", name="Share").click()
    link = owner.get_by_label("Share link").input_value()
    owner.keyboard.press("Escape")
    viewer.goto(link)
    expect(owner.locator("#audience")).to_have_text("1 watching")

    press_run(owner)
    expect(viewer.locator('[data-state="streaming"] [data-call]')).to_contain_text('{"city":"Pa')
    rest.set()
    expect(viewer.locator('[data-state="done"] [data-call]')).to_contain_text('{"city":"Paris"}')

    expect(viewer.get_by_role("button", name="Run")).to_have_count(0)
    expect(viewer.get_by_role("textbox")).to_have_count(0)
    headers = {"X-CSRFToken": viewer.locator("body").get_attribute("data-csrf")}
    for action in ("run", "rename", "present", "share"):
        response = viewer.request.post(f"{link}{action}/", headers=headers)
        assert (response.status, "read-only" in response.text()) == (403, True)
    assert viewer.evaluate(SEND_ON_A_SOCKET) == POLICY_VIOLATION

    owner.get_by_role("button", name="Present").click()
    expect(owner.get_by_role("complementary")).to_be_hidden()
    viewer.get_by_label("Follow the presenter").check()
    owner.locator("[data-call] [data-frame]").last.click()
    expect(viewer.locator("#frame-bytes")).to_contain_text("ris")
    owner.get_by_role("listbox", name="Frames").press("ArrowUp")
    expect(viewer.locator("#frame-bytes")).to_contain_text("city")
    owner.keyboard.press("Escape")
    expect(viewer.locator("#dock")).to_be_hidden()
    owner.get_by_role("button", name="Present").click()
    expect(viewer.get_by_label("Follow the presenter")).to_be_hidden()

    viewer.get_by_role("button", name="Fork").click()
    fill_sign_in(viewer, "bob")
    viewer.get_by_role("button", name="Make my copy").click()
    expect(viewer.get_by_label("Session title")).to_have_value("Test (fork)")
    press_run(viewer)
    expect(viewer.get_by_role("link", name="Run 2")).to_be_visible()
    expect_lanes(viewer, "done", 1)
    assert [each.headers["authorization"] for each in provider.received] == ["Bearer key-of-ada", "Bearer key-of-bob"]

    expect(owner.locator("#audience")).to_be_hidden()
    viewer.goto(link)
    expect(owner.locator("#audience")).to_have_text("1 watching")
    owner.get_by_role("button", name="Share").click()
    owner.get_by_role("button", name="Revoke").click()
    expect(viewer.get_by_text("link revoked or expired")).to_be_visible()
    viewer.errors[:] = [error for error in viewer.errors if "404" not in error]


def test_a_session_goes_out_as_a_file_and_comes_back(page, start_server, tmp_path):
    page.goto(start_server(TOOLWIRE_SIMULATOR_PACE="0").url)
    press_run(page)
    expect_lanes(page, "done", 4)
    page.get_by_label("Export the session").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON, for programs").click()
    whole = download.value.path()
    (cut := tmp_path / "cut.json").write_bytes(whole.read_bytes()[:5000])

    page.get_by_role("link", name="Sessions").click()
    page.get_by_role("link", name="Import a session").click()
    page.get_by_label("Session file").set_input_files(cut)
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#file-error")).to_have_text(re.compile(r"Nothing was imported from cut.json. At line \d+"))
    page.get_by_label("Session file").set_input_files(whole)
    page.get_by_role("button", name="Import").click()
    expect_lanes(page, "done", 4)
