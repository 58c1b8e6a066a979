"""Viewers that do not read, lose their socket, or send what they should not."""

import re
import socket
import threading
import time
from contextlib import suppress

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from tests.support.browser import expect_lanes
from tests.support.cluster import read_to_close, read_until
from tests.support.owner import Owner
from tests.support.provider import Script, chat_call, chat_fragment, chat_frame


def test_a_viewer_who_never_reads_is_dropped_and_can_catch_up(server, provider):
    # Escaping makes each lane's text 1.5 MB of markup, sent once as it grows and once when it ends.
    provider.answer(*[chat_frame({"content": '"' * 5000})] * 50, chat_frame({"content": "The end."}, "stop"))
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [["m"] * 2])
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", server.port))
    with owner.watch(session, sock=narrow, max_queue=1, ping_interval=None) as deaf, owner.watch(session) as reader:
        for number in range(1, 9):
            owner.run(session)
            owner.endings(2 * number)
            read_until(reader, f'id="x{2 * number}-expect"')
        assert read_to_close(deaf)[0] == 1013
    with owner.watch(session) as again:
        page = ""
        while page.count("The end.") < 2:
            page += again.recv(60)
        assert page.count("&quot;") >= 2 * 5000 * 50


@pytest.mark.parametrize(
    ("messages", "code"),
    [(['{"action": "run"}'], 1008), ([b"\xff\x00"], 1008), (["x" * 100_000], 1009), (["{}"] * 2000, 1008)],
    ids=["command", "binary", "oversized", "flood"],
)
def test_any_message_on_the_socket_closes_it_and_changes_nothing(server, provider, messages, code):
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [["m"]])
    with owner.watch(session) as viewer:
        viewer.recv(60)
        with suppress(ConnectionClosed):
            for message in messages:
                viewer.send(message)
        # A socket that is closed with unread data in it may be reset before its close code is read.
        assert read_to_close(viewer)[0] in {code, 1006}
    assert owner.query("SELECT count(*) FROM runs_run") == [(0,)]
    assert owner.http.get("/healthz").status_code == 200


# Keeps hold of the page's socket, and lets the test cut it as a network would.
TAP = """
const Real = WebSocket;
window.WebSocket = class extends Real {
  constructor(...given) {
    super(...given);
    window.socket = this;
    this.addEventListener("message", () => { this.isServed = true; });
  }
};
"""
CUT = """async () => {
  const cut = window.socket;
  document.getElementById("socket")._htmx.ws.connection.config.reconnectDelay = 1;
  cut.close();
  while (window.socket === cut || !window.socket.isServed) await new Promise((resume) => setTimeout(resume, 5));
}"""


def test_a_socket_cut_a_hundred_times_ends_with_the_same_page(new_page, server, provider):
    enough, end = threading.Event(), threading.Event()

    def body():
        yield chat_frame({"content": "Some <text>\n"})
        yield next(chat_call("search_docs"))
        yield chat_fragment('{"query": "')
        while not enough.is_set():
            yield chat_fragment("on and on ")
            time.sleep(0.02)
        yield from [chat_fragment('last"}'), end, chat_frame(finish_reason="tool_calls")]

    provider.scripts.append(Script(body()))
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [["m"]])
    cut, uncut = pages = new_page(), new_page()
    cut.add_init_script(TAP)
    for page in pages:
        page.goto(f"{server.url}/s/{session}/")
    owner.run(session)
    expect_lanes(cut, "streaming", 1)
    for _ in range(100):
        cut.evaluate(CUT)
    enough.set()
    for page in pages:
        expect(page.locator(".arguments")).to_contain_text('last"}')
    assert markup_of(cut, ".cards") == markup_of(uncut, ".cards")
    end.set()
    for page in pages:
        expect_lanes(page, "done", 1)
    assert markup_of(cut, "#lanes") == markup_of(uncut, "#lanes")


def markup_of(page, selector):
    """htmx leaves an empty class, or its own mark, on what it has touched."""
    return re.sub(r' class=""| data-htmx-powered="true"', "", page.locator(selector).inner_html()).split()
