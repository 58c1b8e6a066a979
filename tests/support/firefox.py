"""Debian's Firefox, driven over WebDriver BiDi with real clicks and keys. Playwright drives only its own build."""

import itertools
import json
import re
import shutil
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.waiting import wait_until

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
# With no proxy and no names resolved, it reaches only the addresses that a test gives it.
PREFERENCES = """
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("app.normandy.enabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(1), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": 1280, "height": 800})

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": (wanted := next(self._ids)), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(120))).get("id") != wanted:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def go(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def find(self, selector, text=""):
        """Wait for a visible element that holds the text."""
        found = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find((each) => each.checkVisibility() && each.textContent.includes({json.dumps(text)}))"""
        options = {"target": {"context": self.context}, "awaitPromise": False}
        return wait_until(lambda: self.send("script.evaluate", expression=found, **options)["result"].get("sharedId"))

    def click(self, selector, text=""):
        origin = {"type": "element", "element": {"sharedId": self.find(selector, text)}}
        press = [{"type": each, "button": 0} for each in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *press])

    def type(self, text):
        self._act("key", [{"type": each, "value": key} for key in text for each in ("keyDown", "keyUp")])

    def _act(self, kind, actions):
        self.send(
            "input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )


@contextmanager
def firefox(profile):
    (profile / "user.js").write_text(PREFERENCES)
    command = [
        PROGRAM,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        "0",
        "about:blank",
    ]
    with (log := profile / "firefox.log").open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            address = wait_until(lambda: re.search(r"ws://\S+", log.read_text()))[0]
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
