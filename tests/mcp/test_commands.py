import json
import os
import re
import subprocess
import sys

import pytest

from tests.commands.running import toolwire
from tests.support.accounts import http_client
from tests.support.mcp import AWKWARD, ROOT, TIME, is_running, write_config
from tests.support.waiting import wait_until


def manage(folder, *arguments):
    environment = {"PATH": os.environ["PATH"], "TOOLWIRE_DATA_DIR": str(folder / "data")}
    command = [sys.executable, ROOT / "manage.py", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)


def test_check_judges_a_program_and_needs_no_data_folder(tmp_path):
    done = manage(tmp_path, "check", "--json", "--", *TIME)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["tools"] == ["get_current_time", "convert_time"]
    assert list(tmp_path.iterdir()) == []


def test_check_judges_an_address(everything_url, tmp_path):
    done = manage(tmp_path, "check", "--mcp", everything_url, "--for", "gemini-openapi")
    assert (done.returncode, done.stderr) == (1, "")
    assert re.search(r"refuses \d+ of \d+ tools", done.stdout)


def test_check_sends_its_headers(provider):
    provider.answer(status=401, headers={})
    outcome = toolwire("check", "--mcp", provider.url, "--header", "X-Key: wrong")
    assert (outcome.code, provider.received[0].headers["x-key"]) == (2, "wrong")
    assert "HTTP 401. Check the headers." in outcome.err


def test_check_passes_on_the_variables_that_it_is_given(monkeypatch):
    monkeypatch.setenv("ONE", "1")
    monkeypatch.setenv("OTHER", "3")
    outcome = toolwire("check", "--env", "ONE", "--env", "TWO=2", "--", "sh", "-c", 'echo "$ONE$TWO$OTHER" >&2; exit 4')
    assert (outcome.code, outcome.err) == (2, "12\ntoolwire: The program exited with code 4.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--mcp", "npx server"], "Put a command after --"),
        (["tools.json", "--", "x"], "only one of"),
        (["--header", "A: b", "--", "x"], "--header goes with --mcp"),
        (["--mcp", "http://a.test", "--header", "secret"], "--header number 1 is not of the form"),
        (["--env", "NO_SUCH_NAME", "--", "x"], "not set"),
    ],
)
def test_check_refuses_what_makes_no_sense(arguments, message):
    outcome = toolwire("check", *arguments)
    assert (outcome.code, message in outcome.err) == (2, True)


def test_a_file_may_still_follow_two_dashes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "-t.json").write_text('[{"name": "a", "inputSchema": {"type": "object"}}]')
    assert json.loads(toolwire("check", "--json", "--", "-t.json").out)["tools"] == ["a"]


def test_a_bad_config_stops_the_start_with_its_place(tmp_path):
    (tmp_path / "mcp.json").write_text('{"mcpServers": {\n"a": {"command" "x"}}}')
    done = manage(tmp_path, "serve", "--port", "0", "--mcp-config", tmp_path / "mcp.json")
    assert (done.returncode, "mcp.json: line 2" in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_stubborn_program_under_a_launcher_ends_with_toolwire(start_server, tmp_path, ending):
    mark = tmp_path / "pid"
    # As `npx` does, the launcher starts the server as a child of its own.
    command = ("sh", "-c", 'exec 3<&0; "$@" <&3 & echo $! > "$0"; wait', str(mark), *AWKWARD, "stubborn")
    server = start_server("--mcp-config", write_config(tmp_path, stubborn=command))
    client = http_client(server)
    key = re.search(r"named-\w+", client.get("/connections/").text)[0]
    assert not mark.exists()
    assert "It lists 14 tools" in client.post("/mcp-servers/test/", data={"server": key}).text
    pid = int(mark.read_text())
    assert is_running(pid)
    getattr(server, ending)()
    wait_until(lambda: not is_running(pid))


def test_the_sdk_is_not_imported_until_a_server_is_asked(start_server, tmp_path):
    server = start_server("--mcp-config", write_config(tmp_path, time=TIME), PYTHONPROFILEIMPORTTIME="1")
    client = http_client(server)
    for path in ("/", "/connections/"):
        assert client.get(path, follow_redirects=True).status_code == 200
    server.stop()
    imported = set(re.findall(r"^import time:.*\| +([\w.]+)$", server.log, re.MULTILINE))
    assert "playground.mcp.client" in imported
    assert imported.isdisjoint({"mcp", "mcp_types", "httpx2"})
