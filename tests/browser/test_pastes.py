from playwright.sync_api import expect

from tests.translators.captures import paste_samples as samples


def test_a_log_opens_with_its_call_and_says_what_was_converted(page, server):
    page.goto(f"{server.url}/inspect/")
    page.get_by_label("Paste a response").fill(samples.REQUESTS["litellm's log"] + samples.REPLIES["python logging"])
    expect(page.get_by_label("What was found")).to_contain_text("Read as a log")
    page.get_by_role("button", name="Open in the debugger").click()
    expect(page.locator("[data-lane] [data-call]")).to_contain_text("book_kiln")
    assert samples.KEY not in page.content()


def test_an_exception_opens_without_a_question_about_its_dialect(page, server):
    page.goto(f"{server.url}/inspect/")
    page.get_by_label("Paste a response").fill(samples.ERRORS["python"])
    page.get_by_role("button", name="Open in the debugger").click()
    expect(page.locator(".failure")).to_contain_text(samples.WORDS)


def test_a_scripts_tools_are_imported(page, server):
    page.goto(server.url)
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("Paste your tools").fill(samples.REQUESTS["typescript sdk"])
    expect(page.get_by_label("Preview")).to_contain_text("book_kiln")
    expect(page.get_by_label("Preview")).to_contain_text("Read as a script")
