import threading

import pytest
from playwright.sync_api import expect

from playground.sessions.draft import Lane
from tests.sharing.links import token_in
from tests.support.agent import agent_draft, agent_messages, as_file
from tests.support.browser import expect_lanes, expect_saved, press_run
from tests.support.owner import Owner
from tests.support.provider import chat_call


@pytest.fixture
def owner(server):
    return Owner(server)


@pytest.fixture
def session(owner, provider):
    owner.post("/connections/new/", provider="custom", base_url=provider.url).raise_for_status()
    lanes = [Lane(connection="provider", provider="custom", model="m")]
    return owner.upload(as_file(agent_draft(200, lanes=lanes)))


def go_to_entry(page, number):
    page.get_by_label("Go to entry").first.fill(str(number))
    page.keyboard.press("Enter")


def test_two_tabs_edit_a_folded_history_and_nothing_is_lost(new_page, owner, session):
    first, second = new_page(), new_page()
    for page in (first, second):
        page.goto(f"{owner.server.url}/s/{session}/")
    first.get_by_label("Message 1", exact=True).fill("Typed before a fold opened")
    go_to_entry(first, 200)
    expect(first.get_by_role("group", name="Assistant 200")).to_be_focused()
    first.get_by_label("Result in entry 201").fill("From the first")
    first.get_by_label("Remove entry 202").click()
    expect(first.get_by_role("group", name="Tool 202")).to_be_visible()

    expect(second.get_by_label("Result in entry 401")).to_have_count(0)
    with second.expect_request("**/prompt/") as saving:
        second.get_by_label("Result in entry 400").fill("From the second")
    expect(first.get_by_label("Result in entry 400")).to_have_value("From the second")
    expect(first.get_by_label("Result in entry 201")).to_have_value("From the first")
    expect_saved(second)
    assert len(saving.value.post_data) < 2 * len(agent_messages(200)[400].parts[0].content) + 500

    expected = [message.model_dump(mode="json") for message in agent_messages(200)]
    expected[0]["parts"][0]["text"] = "Typed before a fold opened"
    expected[200]["parts"][0]["content"] = "From the first"
    expected[400]["parts"][0]["content"] = "From the second"
    del expected[201]
    assert owner.http.get(f"/s/{session}/export/").json()["inputs"]["messages"] == expected


def test_what_was_unfolded_stays_open_through_a_change_of_lane_and_a_run(new_page, owner, session, provider):
    end = threading.Event()
    provider.answer(*chat_call("tool_0", '{"path": "a', end, '.py"}'))
    editor, viewer = new_page(), new_page()
    editor.goto(f"{owner.server.url}/s/{session}/")
    viewer.goto(f"{owner.server.url}/s/{token_in(owner.post(f'/s/{session}/share/'))}/")
    for page in (editor, viewer):
        go_to_entry(page, 100)
        expect(page.get_by_text("Entries 2 to 99 are folded")).to_be_visible()
    editor.get_by_label("Settings of lane A").click()
    editor.get_by_label("Model", exact=True).fill("another")
    expect(viewer.locator(".lane-model")).to_have_text("another")
    press_run(editor)
    expect(viewer.locator(".arguments")).to_have_text('{"path": "a')
    viewer.get_by_role("button", name="Show last").first.click()
    expect(viewer.get_by_text("Entries 2 to 79 are folded")).to_be_visible()
    end.set()
    for page, fold in ((editor, "Entries 2 to 99"), (viewer, "Entries 2 to 79")):
        expect_lanes(page, "done", 1)
        expect(page.locator(".arguments")).to_have_text('{"path": "a.py"}')
        expect(page.get_by_text(fold)).to_be_visible()
