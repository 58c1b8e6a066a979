"""Chromium, driven by Playwright."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Generous, because it only bounds a failure.
TIMEOUT_MS = 45_000
expect.set_options(timeout=TIMEOUT_MS)


def find_chromium():
    """None means Playwright's own build."""
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


# Not session-wide: while Playwright runs, this thread has an event loop, and Django refuses queries in one.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
def new_page(browser):
    """Each page is a browser of its own. What is left in its `errors` at the end fails the test."""
    pages = []

    def open_page(**options):
        defaults = {"viewport": {"width": 1440, "height": 900}, "permissions": ["clipboard-read", "clipboard-write"]}
        page = browser.new_context(**defaults | options).new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.errors = []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        pages.append(page)
        return page

    yield open_page
    errors = [error for page in pages for error in page.errors]
    for page in pages:
        page.context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


def press_run(page):
    page.get_by_role("button", name="Run", exact=True).click()


def expect_lanes(page, state, count):
    expect(page.locator(f'[data-lane][data-state="{state}"]')).to_have_count(count)


def expect_saved(page):
    expect(page.locator("#save-state")).to_have_text("Saved")


def forgive_lost_socket(page):
    page.errors[:] = [error for error in page.errors if "WebSocket" not in error and "ws:error" not in error]
