"""A session in which every text is markup, run against a provider that echoes the key in every way it can."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin, urlsplit

import pytest

from tests.support.accounts import create_users, http_client
from tests.support.cluster import read_until, watch
from tests.support.provider import Script, chat_call, chat_frame
from tests.support.routes import RULE_OF, address_of
from tests.support.sessions import HTMX, lane_at, make_session
from tests.support.waiting import wait_until

KEY = "sk-marker-Zq81xTvB40pLmW73cYdK92hRnE65"
HEADER_SECRET = "gateway-Jf27uNs83GwA19eXo46b"
MARKUP = """</textarea></script><x-mark>" onmark="1' onmark='1 `"""
DOWNLOADS = ("request", "response", "neutral-request", "neutral-reply", "events", "findings", "archive", "bug-report")
LANES = 4


def _answer(request):
    echo = f"{request.headers['authorization']} {request.headers['x-gateway']}"
    headers = {"content-type": "text/event-stream", "x-request-id": f"{echo} {MARKUP}"}
    status, model = 200, json.loads(request.body)["model"]
    if model.startswith("error"):
        status, body = 401, json.dumps({"error": {"message": f"{MARKUP} {echo}", "type": MARKUP}}).encode()
    elif model.startswith("page"):
        status, body, headers["content-type"] = 502, f"<html>{MARKUP} {echo}</html>".encode(), "text/html"
    elif model.startswith("leak"):
        call = json.dumps({"name": MARKUP, "arguments": {MARKUP: echo}})
        body = chat_frame({"content": f"<tool_call>{call}</tool_call>"}, "stop") + b"data: [DONE]\n\n"
    else:
        arguments = json.dumps({MARKUP: MARKUP, "echo": echo})
        middle = arguments.index(KEY) + len(KEY) // 2
        words = chat_frame({"reasoning_content": MARKUP}) + chat_frame({"content": f"{MARKUP} {echo}"})
        body = words + b"".join(chat_call(MARKUP, arguments[:middle], arguments[middle:]))
    cut = body.index(KEY.encode()) + 7
    return Script([body[:cut], body[cut:]], status, headers)


def create_session(provider_url):
    """Runs in the server's own Django."""
    from django.contrib.auth.models import User

    from playground.connections.models import Connection
    from playground.sessions.draft import MockResult, ToolEntry
    from playground.sharing.models import Link
    from translators.conversation import Message
    from translators.parts import Text
    from translators.tool import Tool

    owner, secrets = User.objects.get(), {"key": KEY, "headers": {"x-gateway": HEADER_SECRET}}
    lanes = [
        lane_at(provider_url, owner=owner, model=f"{kind}{MARKUP}", **secrets)
        for kind in ("call", "error", "page", "leak")
    ]
    field = {"type": "string", "description": MARKUP, "enum": [f"not {MARKUP}"], "format": MARKUP, MARKUP: MARKUP}
    schema = {"type": "object", "properties": {MARKUP: field}, "required": [MARKUP]}
    entry = ToolEntry(tool=Tool(name=MARKUP, description=MARKUP, parameters=schema), mock=MockResult(text=MARKUP))
    message = Message(role="user", parts=(Text(text=MARKUP),))
    session = make_session(lanes, owner, tools=[entry], system=MARKUP, messages=[message])
    session.title = MARKUP
    session.save()
    Connection.objects.update(name=MARKUP)
    print(session.id, Link.objects.create(session=session).token)


class Tainted:
    def __init__(self, server, provider):
        provider.scripts.append(_answer)
        create_users(server, "ada")
        self.server, self.owner = server, http_client(server, "ada")
        create = f"from tests.support.tainted import create_session; create_session({provider.url!r})"
        self.session_id, self.token = server.run_python(create).split()
        self.frames = ""

    def run(self):
        """Keeps what the sockets of the owner and a link holder were sent."""
        with watch(self.server, self.session_id, self.owner) as own, watch(self.server, self.token) as shared:
            before = [read_until(socket, "data-lane") for socket in (own, shared)]
            assert self.owner.post(f"/s/{self.session_id}/run/", headers=HTMX).status_code == 200
            wait_until(lambda: len(re.findall(r'data-state="(?:done|failed)"', self._page())) >= LANES)
            after = [read_until(socket, 'data-state="done"') for socket in (own, shared)]
        self.frames += "".join(before + after)

    def _page(self):
        return self.owner.get(f"/s/{self.session_id}/").text

    def walk(self):
        """Yield every GET route for each exchange and download, and then what those pages link to."""
        from playground.exports.snippets import SNIPPET_KINDS

        values = json.loads(
            self.server.run_python(
                "import json; from playground.sessions.models import Session\n"
                "from tests.support.routes import values_of\n"
                f"print(json.dumps(values_of(Session.objects.get(id={self.session_id!r}))))"
            )
        )
        query = urlencode(dict.fromkeys(("q", "tool", "pointer", "next", "saved", "shape", "frame"), MARKUP))
        routes = {
            address_of(route, values | {"exchange_id": values["exchange_id"] + lane, "name": name})
            for method, route in RULE_OF
            for lane in range(LANES)
            for name in ((*DOWNLOADS, *SNIPPET_KINDS) if route == "exchange-download" else ("",))
            if method == "GET"
        }
        echoing = {f"{address_of(route, values)}?{query}" for method, route in RULE_OF if method == "GET"}
        linked = {}
        for address in sorted(routes | echoing):
            yield (response := self.owner.get(address, headers=HTMX))
            for link in Page(response.text).links if is_page(response) else ():
                target = urlsplit(urljoin(f"/s/{self.session_id}/", link))
                if target.query and not target.netloc:
                    # One of each kind: frame 2 shows nothing that frame 1 does not.
                    linked.setdefault(re.sub(r"\d+", "", target.geturl()), target.geturl())
        for address in linked.values():
            yield self.owner.get(address, headers=HTMX)
        for address in (f"/s/{self.token}/", f"/s/{self.token}/export/", f"/{MARKUP}/"):
            yield self.owner.get(address)


def is_page(response):
    return response.headers.get("content-type", "").startswith("text/html")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.links, self.text, self.has_live_markup = [], "", "<x-mark" in html
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.has_live_markup |= any(name == "onmark" for name, _ in attributes)
        self.links += [value for name, value in attributes if name in {"href", "hx-get", "data-copy-from"} and value]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def tainted(start_team_server, provider):
    return Tainted(start_team_server(TOOLWIRE_LOG="info"), provider)
