import re

from playwright.sync_api import expect

from tests.support.accounts import PASSWORD, fill_sign_in, sign_in
from tests.support.browser import expect_lanes, press_run
from tests.support.tainted import MARKUP


def fill_account(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Type it again").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_a_team_from_its_first_admin_to_a_deactivated_member(start_team_server, new_page):
    server, ada, bob = start_team_server(), new_page(), new_page()
    ada.goto(re.search(r"first admin at (\S+)", server.log)[1])
    fill_account(ada, "ada")
    ada.wait_for_url("**/s/*/")
    ada.get_by_label("Account").click()
    ada.get_by_role("link", name="Users").click()
    ada.get_by_role("link", name="Add a user").click()
    fill_account(ada, "bob")
    ada.wait_for_url("**/users/?saved=*")

    sign_in(bob, server, "bob")
    address = bob.url
    bob.context.clear_cookies(name="toolwire_login")
    press_run(bob)
    bob.wait_for_url("**/sign-in/?next=*")
    assert ["401" in error for error in bob.errors] == [True]
    bob.errors.clear()
    fill_sign_in(bob, "bob")
    bob.wait_for_url(address)
    press_run(bob)
    expect_lanes(bob, "done", 4)

    ada.on("dialog", lambda dialog: dialog.accept())
    ada.get_by_label("More for bob").click()
    ada.get_by_role("button", name="Deactivate").click()
    expect(ada.get_by_text("deactivated")).to_be_visible()
    # His page reloads by itself as its socket is closed, and that must not race with a second navigation.
    bob.wait_for_url(re.compile("/sign-in/"))
    bob.goto(address)
    fill_sign_in(bob, "bob")
    expect(bob.get_by_text("account is deactivated")).to_be_visible()

    ada.get_by_label("Account").click()
    ada.get_by_role("button", name="Sign out").click()
    ada.wait_for_url("**/sign-in/")


def test_markup_stays_text_as_it_streams_and_in_the_panels(tainted, page):
    sign_in(page, tainted.server, "ada")
    address, live = page.url, page.locator("x-mark, [onmark]")
    press_run(page)
    expect_lanes(page, "done", 2)
    expect_lanes(page, "failed", 2)
    expect(page.locator("[data-call]").first).to_contain_text(MARKUP)
    assert live.count() == 0
    tabs = [f"exchanges/1/{tab}/" for tab in ("request", "frames", "reply", "findings")]
    for path in (*tabs, "exchanges/3/frames/", "portability/"):
        page.goto(f"{address}?dock={path}")
        expect(page.locator("#dock")).to_contain_text("<x-mark>")
        assert live.count() == 0
