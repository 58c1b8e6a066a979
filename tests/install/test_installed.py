"""Toolwire installed outside the checkout does the main job. It downloads packages, so it is opt-in:

    INSTALL_PYTHONS="3.11 3.13" scripts/test tests/install

The git cases install what is committed.
"""

import json
import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.browser import expect_lanes, press_run
from tests.support.server import ROOT, Server

PYTHONS = os.environ.get("INSTALL_PYTHONS", "").split()
TOOL = {"type": "function", "function": {"name": "ping", "parameters": {"type": "object", "properties": {}}}}
REQUEST = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Ping"}], "tools": [TOOL]})
APP = f"""
import os, urllib.request
url, headers = os.environ["OPENAI_BASE_URL"] + "/chat/completions", {{"content-type": "application/json"}}
opener = urllib.request.build_opener(urllib.request.ProxyHandler({{}}))
assert b"ping" in opener.open(urllib.request.Request(url, {REQUEST.encode()!r}, headers)).read()
"""

pytestmark = pytest.mark.skipif(not PYTHONS, reason="set INSTALL_PYTHONS to try real installs")


def call(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call("uv", "build", "--quiet", "--out-dir", folder, ROOT)
    return {"wheel": str(next(folder.glob("*.whl"))), "git": f"git+{ROOT.as_uri()}"}


@pytest.mark.parametrize("python", PYTHONS or [None])
@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "uvx"])
def test_the_main_job(page, tmp_path, monkeypatch, sources, installer, source, python):
    monkeypatch.chdir(tmp_path)
    interpreter = call("uv", "python", "find", "--system", "--no-project", python)
    if installer == "pip":
        call(interpreter, "-m", "venv", "env")
        call("env/bin/pip", "install", "--quiet", "--no-compile", sources[source])
        command = [tmp_path / "env/bin/toolwire"]
    else:
        command = [shutil.which("uvx"), "--quiet", "--python", interpreter, "--from", sources[source], "toolwire"]
    assert call(*command, "--version").startswith("Toolwire ")

    server = Server(tmp_path, command=command).start()
    try:
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(server.url)
        press_run(page)
        expect_lanes(page, "done", 4)
        page.get_by_label("Inspect lane A").click()
        expect(page.locator("#sent-request")).to_contain_text("get_weather")
        expect(page.locator("#lanes")).to_have_css("display", "grid")
        assert [url for url in requested if not url.startswith(server.url)] == []
        exported = page.request.get(page.url.partition("?")[0] + "export/?format=html")
        assert exported.ok
        assert "data-call" in exported.text()
        page.goto("about:blank")
        (tmp_path / "tools.json").write_text(json.dumps([TOOL]))
        checked = call(*command, "check", "tools.json", "--for", "openai", "--json")
        assert json.loads(checked)["tools"] == ["ping"]
        app = (interpreter, "-c", APP)
        monkeypatch.setenv("TOOLWIRE_DATA_DIR", str(server.data_dir))
        call(*command, "record", "--simulate", "single-call", "--save", "calls.json", "--", *app)
        assert len(json.loads((tmp_path / "calls.json").read_text())["runs"]) == 1
    finally:
        server.stop()
    assert "Traceback" not in server.log
