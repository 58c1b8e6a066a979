from playwright.sync_api import expect

from tests.support.browser import expect_lanes, press_run
from tests.translators.redaction.samples import NOISE

TOKEN = "ghp_" + NOISE


def test_a_typed_token_pauses_the_link_until_the_owner_chooses(new_page, server):
    owner, viewer = new_page(), new_page()
    owner.goto(server.url)
    owner.get_by_role("button", name="Share", exact=True).click()
    live = owner.get_by_label("Share link").input_value()
    owner.keyboard.press("Escape")
    viewer.goto(live)

    owner.get_by_label("System prompt").fill(f"Clone with {TOKEN} and postgres://app:hunter22@db/shop")
    expect(viewer.get_by_text("This link is paused")).to_be_visible()
    press_run(owner)
    expect_lanes(owner, "done", 4)
    owner.get_by_role("button", name="Share", exact=True).click()
    expect(owner.get_by_text("A GitHub token in the system prompt")).to_be_visible()

    owner.get_by_role("button", name="Share a snapshot without them").click()
    expect(owner.get_by_text("The snapshot has asterisks in place of")).to_be_visible()
    viewer.goto(owner.get_by_label("Share link").input_value())
    expect(viewer.get_by_text("*" * len(TOKEN)).first).to_be_attached()

    owner.keyboard.press("Escape")
    owner.get_by_role("button", name="Share", exact=True).click()
    owner.get_by_role("button", name="Show them on this link").click()
    expect(owner.get_by_text("shows credentials")).to_be_visible()
    viewer.goto(live)
    expect(viewer.get_by_text(TOKEN).first).to_be_attached()

    owner.keyboard.press("Escape")
    owner.get_by_label("Export the session").click()
    owner.get_by_role("link", name="JSON, for programs").click()
    with owner.expect_download() as download:
        owner.get_by_role("link", name="Download without them").click()
    assert NOISE not in download.value.path().read_text()
    # The browser logs the paused link's status and the export's question as errors.
    for page in (owner, viewer):
        page.errors[:] = [error for error in page.errors if "423" not in error and "409" not in error]
