"""A recording with one tap on a real server, and an app's side of it."""

import html
import json
import re

import httpx
import pytest

from playground.session_files.format import Body
from tests.support.owner import Owner
from tests.support.waiting import wait_until

KEY = "sk-proj-Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0LzXcVbNm"
TOOLS = [{"type": "function", "function": {"name": "get_weather", "parameters": {"type": "object"}}}]


def chat(*messages, **fields):
    messages = [{"role": "user", "content": each} if isinstance(each, str) else each for each in messages]
    return {"model": "m", "stream": True, "tools": TOOLS, "messages": messages} | fields


def called(arguments="{}", call_id="call_a"):
    """A reply's call as the next request repeats it, and its result."""
    call = {"id": call_id, "type": "function", "function": {"name": "get_weather", "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": "Sunny"}


def words_in(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


class Tapped:
    def __init__(self, server, upstream, provider="custom", owner=None):
        self.server, self.owner = server, owner or Owner(server)
        self.path = self.owner.post("/recordings/new/").headers["HX-Redirect"].partition("?")[0]
        self.session = self.path.split("/")[2]
        self.address = self.add_tap(upstream, provider)
        self.app = httpx.Client(timeout=60, trust_env=False)

    def add_tap(self, upstream, provider="custom"):
        panel = self.owner.post(f"{self.path}taps/add/", provider=provider, upstream=upstream).text
        return re.search(r'value="(http[^"]+/tap/\w+)"', panel)[1]

    def call(self, body, path="/chat/completions", **options):
        return self.app.post(self.address + path, json=body, headers={"authorization": f"Bearer {KEY}"}, **options)

    def settle(self):
        assert self.app.get(self.address.replace("/tap/", "/tap-settled/")).status_code == 204

    def page(self, query=""):
        return self.owner.http.get(self.path + query).text

    def rows(self, query=""):
        """Each row of the list as text, after its conversation's number."""
        groups = re.findall(r'(?s)<tbody id="conversation-(\d+)">(.*?)</tbody>', self.page(query))
        return [
            f"{number}: {words_in(row)}" for number, body in groups for row in re.findall(r"(?s)<tr id.*?</tr>", body)
        ]

    def exchanges(self, count):
        """Once that many have ended: as the session file has them, with their bodies as bytes."""

        def ended():
            page = self.page()
            return f"<b>{count:,}</b> call" in page and not re.search('data-turn-state="(waiting|streaming)"', page)

        wait_until(ended, 120)
        file = self.owner.http.get(f"{self.path}export/?compact&anyway&credentials=keep").json()
        pieces = [Body(**piece).data for piece in file["pieces"]]

        def read(name, value):
            if isinstance(value, dict) and "shared" in value:
                data = b"".join(pieces[at] for at in file["shared"][value["shared"]])
                return data if name.endswith("_body") else json.loads(data)
            return Body(**value).data if name.endswith("_body") else value

        found = [
            {name: read(name, value) for name, value in each.items()}
            for run in file["runs"]
            for each in run["exchanges"]
        ]
        return sorted(found, key=lambda each: each["started_at"])


@pytest.fixture
def tapped(server, provider):
    return Tapped(server, provider.url)
