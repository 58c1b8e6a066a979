"""What a tab shows is what is saved and sent, whatever another tab or the network does."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.editing import break_saves, control_of, mend_saves, message_of, open_lane, open_tool, row_of
from tests.support.accounts import fill_sign_in, sign_in
from tests.support.browser import expect_lanes, expect_saved, press_run


def expect_unsaved(page):
    expect(page.locator("#save-state")).to_have_text("Not saved")


def rewrite_schema(page, change):
    source = page.get_by_label("JSON Schema")
    schema = json.loads(source.input_value())
    change(schema)
    source.fill(json.dumps(schema))


def add_parameter(name):
    def change(schema):
        schema["properties"][name] = {"type": "string"}
        schema["required"].append(name)

    return change


@pytest.mark.parametrize("is_live", [True, False])
def test_edits_to_different_fields_are_all_kept_with_no_question(desk, is_live):
    first, second = desk.tab(), desk.tab(is_live=is_live)
    for page in (first, second):
        open_tool(page)
    rewrite_schema(first, add_parameter("day"))
    expect_saved(first)
    second.get_by_label("Send search_docs").uncheck()
    message_of(second).fill("From the second")
    second.locator("#tool-description").fill("Described in the second")
    expect_saved(second)
    expect(row_of(second, "day")).to_be_visible()
    expect(first.locator("#tool-description")).to_have_value("Described in the second")
    expect(message_of(first)).to_have_value("From the second")
    expect(first.get_by_label("Send search_docs")).not_to_be_checked()
    assert ("day" in desk.tool["parameters"]["properties"], desk.tool["description"]) == (
        True,
        "Described in the second",
    )
    assert desk.inputs["tools"][1]["enabled"] is False


def test_two_tabs_edit_different_parameters_of_one_schema(desk):
    first, second = desk.tab(), desk.tab()
    for page in (first, second):
        open_tool(page)
    break_saves(second)
    rewrite_schema(second, add_parameter("hour"))
    expect_unsaved(second)
    rewrite_schema(first, add_parameter("day"))
    expect_saved(first)
    mend_saves(second)
    expect_saved(second)
    for page, name in ((first, "hour"), (second, "day")):
        expect(control_of(page, name, "required")).to_be_checked()
    assert desk.tool["parameters"]["required"][-2:] == ["day", "hour"]


def test_mending_broken_json_keeps_what_another_tab_added_meanwhile(desk):
    first, second = desk.tab(), desk.tab()
    for page in (first, second):
        open_tool(page)
    source = second.get_by_label("JSON Schema")
    mended = source.input_value().replace('"type": "object"', '"type": "object", "title": "Mine"')
    source.fill(mended + "}")
    expect_unsaved(second)
    rewrite_schema(first, add_parameter("day"))
    expect(second.locator(".tool-row").first).to_contain_text("4 req")
    expect(source).to_have_value(mended + "}")
    source.fill(mended)
    expect_saved(second)
    expect(row_of(second, "day")).to_be_visible()
    assert (desk.tool["parameters"]["title"], desk.tool["parameters"]["required"][-1]) == ("Mine", "day")


@pytest.mark.parametrize(("answer", "kept"), [("Keep my edit", "Mine"), ("Use the other tab’s", "Theirs")])
def test_a_true_conflict_is_asked_about_and_stops_run(desk, answer, kept):
    first, second = desk.tab(), desk.tab(is_live=False)
    message_of(first).fill("Theirs")
    expect_saved(first)
    message_of(second).fill("Mine")
    expect(second.get_by_text("Another tab changed Message to “Theirs”. Yours is “Mine”.")).to_be_visible()
    press_run(second)
    expect(second.get_by_text("Nothing was sent, because Message is not saved.")).to_be_visible()
    second.get_by_role("button", name=answer).click()
    expect_saved(second)
    for page in (first, second):
        expect(message_of(page)).to_have_value(kept)
    assert (desk.inputs["messages"][0]["parts"][0]["text"], desk.run_count) == (kept, 0)


def test_run_in_a_tab_that_is_behind_sends_nothing_and_catches_up(desk):
    first, second = desk.tab(), desk.tab(is_live=False)
    message_of(first).fill("From the first")
    expect_saved(first)
    press_run(second)
    expect(second.get_by_text("Nothing was sent, because the session has just changed")).to_be_visible()
    expect(message_of(second)).to_have_value("From the first")
    assert desk.run_count == 0
    press_run(second)
    expect_lanes(first, "done", 1)
    assert desk.sent[0]["messages"][-1]["content"] == "From the first"


def test_another_tabs_change_leaves_the_caret_alone_and_reaches_every_editor(desk):
    first, second = desk.tab(), desk.tab()
    for page in (first, second):
        open_lane(page)
    message_of(second).fill("Half a sentence")
    second.keyboard.press("Home")
    first.get_by_label("Session title").fill("Renamed")
    first.get_by_label("Temperature").fill("0.3")
    first.get_by_label("Strict schemas").check()
    first.get_by_label("Parallel calls").select_option("Off")
    expect(second.get_by_label("Parallel calls")).to_have_value("false")
    expect(second.get_by_label("Temperature")).to_have_value("0.3")
    expect(second.get_by_label("Strict schemas")).to_be_checked()
    expect(second.get_by_label("Session title")).to_have_value("Renamed")
    expect(second).to_have_title("Renamed · Toolwire")
    second.keyboard.type("A ")
    expect(message_of(first)).to_have_value("A Half a sentence")
    first.get_by_label("More for lane A").click()
    first.get_by_role("button", name="Remove lane").click()
    expect(second.get_by_text("The lane that was open here has been removed.")).to_be_visible()
    first.get_by_label("Undo removing the lane").click()
    expect_lanes(second, "idle", 1)
    assert desk.inputs["lanes"][0]["temperature"] == 0.3


def test_a_reply_counts_although_the_socket_has_removed_its_button(desk):
    page, held = desk.tab(), []
    page.route("**/remove/", lambda route: held.append((route, route.fetch())))
    page.get_by_label("More for lane A").click()
    page.get_by_role("button", name="Remove lane").click()
    expect(page.locator("[data-lane]")).to_have_count(0)
    while not held:
        page.wait_for_timeout(20)
    held[0][0].fulfill(response=held[0][1])
    expect(page.get_by_label("Undo removing the lane")).to_be_visible()


def test_numbers_are_read_as_typed_or_the_earlier_value_is_kept(desk):
    page = desk.tab()
    open_lane(page)
    limit, temperature = page.get_by_label("Token limit"), page.get_by_label("Temperature")
    limit.press_sequentially("4,096", delay=250)
    temperature.press_sequentially("0,7", delay=250)
    press_run(page)
    expect_lanes(page, "done", 1)
    expect(limit).to_have_value("4096")
    assert (desk.sent[0]["max_tokens"], desk.sent[0]["temperature"]) == (4096, 0.7)
    limit.fill("")
    limit.press_sequentially("12k", delay=250)
    expect_unsaved(page)
    assert desk.inputs["lanes"][0]["max_tokens"] == 4096
    page.locator("#dock").get_by_label("Close").click()
    press_run(page)
    expect(page.get_by_text("Nothing was sent, because Token limit has an error.")).to_be_visible()
    expect(limit).to_be_focused()
    expect(limit).to_have_value("12k")
    expect(page.locator("#max_tokens-error")).to_have_text("Enter a whole number.")
    assert desk.run_count == 1


def test_retyping_a_name_as_a_taken_one_keeps_the_earlier_name(desk):
    page = desk.tab()
    open_tool(page)
    page.locator("#tool-name").fill("search_doc")
    expect(page.locator(".tool-row").first).to_contain_text("search_doc")
    page.keyboard.type("s")
    expect(page.locator("#tool-name-error")).to_contain_text("still saved as get_weather")
    expect_unsaved(page)
    assert desk.tool["name"] == "get_weather"


def test_a_typo_in_the_json_view_stops_run_and_outlives_the_form_and_a_reload(desk):
    page = desk.tab()
    open_tool(page)
    source = page.get_by_label("JSON Schema")
    source.fill('{"type": "object", oops}')
    page.locator("#sheet").get_by_label("Close").click()
    expect_unsaved(page)
    page.reload()
    expect_unsaved(page)
    press_run(page)
    expect(page.get_by_text("Nothing was sent, because JSON Schema has an error.")).to_be_visible()
    expect(source).to_be_focused()
    expect(source).to_have_value('{"type": "object", oops}')
    assert desk.run_count == 0
    source.fill('{"type": "object", "properties": {}}')
    press_run(page)
    expect_lanes(page, "done", 1)
    expect(page.get_by_text("Nothing was sent")).to_have_count(0)
    assert desk.sent[0]["tools"][0]["function"]["parameters"] == {"type": "object", "properties": {}}


def test_a_mistake_in_a_row_outlives_the_form_until_the_tool_is_deleted(desk):
    page = desk.tab()
    open_tool(page)
    control_of(page, "city", "more").click()
    row_of(page, "city").locator('[data-for="minLength"] input').fill("three")
    open_tool(page, "search_docs")
    expect(page.locator("#tool-name")).to_have_value("search_docs")
    page.get_by_label("Show what is not saved").click()
    expect(page.locator("input:focus")).to_have_value("three")
    page.get_by_label("More for this tool").click()
    page.locator("#sheet").get_by_text("Delete", exact=True).click()
    expect_saved(page)


@pytest.mark.parametrize("how", ["down", "503", "lost"])
def test_a_form_that_is_reopened_while_saves_fail_has_its_text(desk, how):
    page = desk.tab()
    break_saves(page, how)
    open_tool(page)
    page.locator("#tool-description").fill("Typed in")
    expect_unsaved(page)
    page.locator("#tool-description").fill("Typed in the dark")
    open_tool(page, "search_docs")
    expect(page.locator("#tool-name")).to_have_value("search_docs")
    open_tool(page)
    expect(page.locator("#tool-description")).to_have_value("Typed in the dark")
    mend_saves(page)
    expect_saved(page)
    assert desk.tool["description"] == "Typed in the dark"


def test_text_typed_after_the_login_ended_is_saved_after_signing_in(team_server, page):
    sign_in(page, team_server, "ada")
    address = page.url
    page.on("dialog", lambda dialog: dialog.accept())
    page.context.clear_cookies(name="toolwire_login")
    message_of(page).fill("Typed while signed out")
    expect_unsaved(page)
    page.reload()
    fill_sign_in(page, "ada")
    page.wait_for_url(address)
    expect_saved(page)
    page.reload()
    expect(message_of(page)).to_have_value("Typed while signed out")
    assert all("401" in error for error in page.errors)
    page.errors.clear()


def test_text_for_an_entry_that_another_tab_removed_is_offered_back(desk):
    first = desk.tab()
    first.get_by_text("Add to the history").click()
    first.get_by_role("button", name="Assistant", exact=True).click()
    first.get_by_label("Message 2").wait_for()
    second = desk.tab(is_live=False)
    first.get_by_label("Remove entry 2").click()
    message_of(first).wait_for()
    second.get_by_label("Message 2").fill("Too late")
    expect(second.get_by_label("What you typed")).to_have_value("Too late")
    expect_unsaved(second)
    second.get_by_role("button", name="Discard it").click()
    expect_saved(second)
    assert len(desk.inputs["messages"]) == 1


def test_an_expectation_and_a_mock_follow_another_tab(desk):
    first, second = desk.tab(), desk.tab()
    press_run(first)
    first.get_by_role("button", name="Expect this").click()
    second.get_by_role("link", name="Expectation").click()
    second.get_by_label("Value of city").fill("Rome")
    expect(first.get_by_label("Value of city")).to_have_value("Rome")
    first.get_by_role("button", name="Argument").click()
    expect(second.locator(".expected-rule")).to_have_count(2)
    second.get_by_label("Argument").last.fill("unit")
    expect_saved(second)
    rules = desk.inputs["expectation"]["calls"][0]["arguments"]
    assert [(rule["pointer"], rule["value"]) for rule in rules] == [("/city", "Rome"), ("/unit", "")]
    for page in (first, second):
        page.keyboard.press("Escape")
        open_tool(page)
        page.get_by_role("link", name="Mock result").click()
    first.get_by_label("Text or JSON").fill("Sunny")
    second.get_by_role("radio", name="Error").check()
    expect(second.get_by_label("Text or JSON")).to_have_value("Sunny")
    expect(first.get_by_role("radio", name="Error")).to_be_checked()
