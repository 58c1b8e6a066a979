"""A session with one lane on a scripted provider, open in tabs whose saves can be made to fail."""

import json

import pytest

from tests.support.owner import Owner
from tests.support.provider import chat_call

SAVES = ("**/prompt/", "**/save/*", "**/rename/")
# What Chromium logs for a request that failed or was refused.
EXPECTED_NOISE = ("Failed to load resource", "WebSocket", "ws:error")


class Desk:
    def __init__(self, server, provider, new_page):
        self.owner, self.provider, self._new_page, self._tabs = Owner(server), provider, new_page, []
        [self.session] = self.owner.make_sessions(provider.url, [["m"]])
        self.url = f"{server.url}/s/{self.session}/"
        provider.answer(*chat_call("get_weather", '{"city": "Paris"}'))

    def tab(self, *, is_live=True):
        """One that is not live hears of no other tab's change until it talks to the server itself."""
        page = self._new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        if not is_live:
            page.route_web_socket("**/live/", lambda socket: None)
        page.goto(self.url)
        self._tabs.append(page)
        return page

    @property
    def file(self):
        return self.owner.http.get(f"/s/{self.session}/export/?runs=1").json()

    @property
    def inputs(self):
        return self.file["inputs"]

    @property
    def tool(self):
        return self.inputs["tools"][0]["tool"]

    @property
    def sent(self):
        return [json.loads(request.body) for request in self.provider.received]

    @property
    def run_count(self):
        return len(self.owner.http.get(f"/s/{self.session}/export/").json()["runs"])

    def forgive_failed_requests(self):
        for page in self._tabs:
            page.errors[:] = [error for error in page.errors if not any(noise in error for noise in EXPECTED_NOISE)]


@pytest.fixture
def desk(server, provider, new_page):
    opened = Desk(server, provider, new_page)
    yield opened
    opened.forgive_failed_requests()


def _lose_answer(route):
    route.fetch()
    route.abort()


FAILURES = {"down": lambda route: route.abort(), "503": lambda route: route.fulfill(status=503), "lost": _lose_answer}


def break_saves(page, how="down"):
    for pattern in SAVES:
        page.route(pattern, FAILURES[how])


def mend_saves(page):
    page.unroute_all(behavior="wait")


def message_of(page):
    return page.get_by_label("Message", exact=True)


def open_tool(page, name="get_weather"):
    page.locator(".tool-row", has_text=name).locator("a").first.click()
    page.locator("#tool-form .param .param").first.wait_for()


def open_lane(page, letter="A"):
    page.get_by_label(f"Settings of lane {letter}").click()
    page.get_by_label("Token limit").wait_for()


def row_of(page, name):
    return page.locator(f'.param[aria-label="{name}"]')


def control_of(page, row, name):
    return row_of(page, row).locator(f'[data-control="{name}"]').first
