"""`toolwire record`, with real SDKs in front of it and a stand-in behind it, and then `replay`."""

import asyncio
import json
import re
import signal
import subprocess
import sys

import httpx
import pytest

from playground.simulator import SimulatorTransport
from tests.session_files.files import FIRST_RELEASE
from tests.support.provider import Script
from tests.support.server import ROOT, Server
from tests.support.waiting import wait_until
from tests.taps.apps import clean_environment, outcomes_in, pointed_at, program, require_node
from tests.taps.programs import PROGRAMS

TOOLWIRE = (sys.executable, str(ROOT / "manage.py"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Shared, so that its database is made once."""
    return tmp_path_factory.mktemp("record")


@pytest.fixture
def start(folder):
    def start_command(*arguments, **variables):
        environment = clean_environment(TOOLWIRE_DATA_DIR=str(folder / "data"), **variables)
        if "DJANGO_SETTINGS_MODULE" not in variables:
            environment.pop("DJANGO_SETTINGS_MODULE", None)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*TOOLWIRE, *map(str, arguments)], env=environment, text=True, **pipes)

    return start_command


def finish(process, typed=""):
    printed, said = process.communicate(typed, timeout=300)
    assert "Traceback" not in said, said
    return process.returncode, printed, said


def simulate(request):
    async def ask():
        async with httpx.AsyncClient(transport=SimulatorTransport(0)) as client:
            asked = client.build_request(
                "POST", f"http://x.invalid{request.path}", headers=request.headers, content=request.body
            )
            response = await client.send(asked, stream=True)
            return Script([chunk async for chunk in response.aiter_raw()], response.status_code, dict(response.headers))

    return asyncio.run(ask())


@pytest.mark.parametrize("is_node", [False, True], ids=["python", "node"])
def test_apps_run_unchanged_under_record_and_alike_under_replay(start, provider, tmp_path, is_node):
    if is_node:
        require_node()
    names, file = [name for name in PROGRAMS if name.startswith("node-") == is_node], tmp_path / "calls.json"
    provider.scripts.append(simulate)
    command = program(names, "parallel-calls")
    variables = pointed_at(provider.url.removesuffix("/v1"))
    if is_node:
        variables["ANTHROPIC_BASE_URL"] = provider.url
    code, printed, said = finish(start("record", "--port", 0, "--save", file, "--", *command, **variables))
    outcomes = outcomes_in(printed)
    assert [(each["name"], len(each.get("calls", each))) for each in outcomes] == [(name, 2) for name in names], printed
    assert all("degrees in Oslo" in each["text"] for each in outcomes)
    summary = f"Recorded {2 * len(names)} calls in {len(names)} conversations. No problem was found."
    assert (code, summary in said, len(provider.received)) == (0, True, 2 * len(names)), said
    assert "made-up-key" not in file.read_text()
    assert finish(start("replay", file, "--", *command))[:2] == (0, printed)
    assert len(provider.received) == 2 * len(names)


def test_a_simulated_fault_reaches_the_app_whatever_model_it_names(start, tmp_path):
    command, file = program(["openai-chat"], "gpt-4o"), tmp_path / "calls.json"
    code, printed, said = finish(
        start("record", "--port", 0, "--simulate", "reused-index", "--save", file, "--", *command)
    )
    assert (code, "conversation 1, turn 2: error [app]" in said) == (0, True), said
    lane = json.loads(file.read_bytes())["runs"][0]["exchanges"][0]["lane"]
    assert (lane["connection"], lane["model"]) == ("simulator", "reused-index")
    assert finish(start("replay", file, "--", *command))[:2] == (0, printed)


def test_the_terminal_and_the_exit_code_pass_and_a_second_command_keeps_its_server(start):
    echo = (sys.executable, "-c", "print(input()); raise SystemExit(7)")
    first = start("record", "--port", 0, "--simulate", "single-call", "--", *echo)
    site = re.search(r"http://[^/]+", first.stderr.readline())[0]
    second = start("record", "--simulate", "single-call")
    assert site in second.stderr.readline()
    address = next(line for line in second.stderr if "OPENAI_BASE_URL" in line).partition("=")[2].strip()
    first.stdin.write("typed\n")
    first.stdin.flush()
    assert any("Another `toolwire record`" in line for line in first.stderr)
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    assert "Simulated reply" in httpx.post(f"{address}/chat/completions", json=body, trust_env=False).text
    second.send_signal(signal.SIGINT)
    assert any("Recorded 1 call in 1 conversation" in line for line in second.stderr)
    assert (finish(second)[:2], finish(first)[:2]) == ((0, ""), (7, "typed\n"))


def test_it_uses_the_running_server_and_closes_its_taps(start, folder, provider):
    server = Server(folder, environment={"DATABASE_URL": "", "REDIS_URL": ""}).start()
    try:
        show = (sys.executable, "-c", "import os; print(os.environ['OPENAI_BASE_URL'])")
        _, printed, said = finish(start("record", "--base-url", f"openai={provider.url}", "--", *show))
        page = re.search(r"http://\S+", said)[0]
        assert (printed.startswith(server.url), "No call to a model passed" in said) == (True, True)
        assert "Nothing is recorded yet" in httpx.get(page, trust_env=False).text
        provider.answer(b"{}")
        wait_until(lambda: httpx.get(printed.strip(), trust_env=False).status_code == 404)
    finally:
        server.stop()


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["--base-url", "nobody=http://x.invalid"], {}, "--base-url nobody: There is no provider"),
        ([], {"OPENAI_BASE_URL": "https://u:hunter2@x.invalid"}, "OPENAI_BASE_URL: The address is shown on pages"),
        (["--save", "/no/such/folder/file"], {}, "--save cannot write"),
    ],
)
def test_a_mistake_is_named_before_the_command_starts(start, arguments, variables, cause):
    code, printed, said = finish(start("record", *arguments, "--", sys.executable, "-c", "print('ran')", **variables))
    assert (code, printed, cause in said, "hunter2" in said) == (2, "", True, False)


@pytest.mark.parametrize("variables", [{}, {"DJANGO_SETTINGS_MODULE": "shop.settings"}])
def test_a_django_app_keeps_its_own_settings(start, variables):
    app = (sys.executable, "-c", "import os; print(os.environ.get('DJANGO_SETTINGS_MODULE'))")
    for command in (("record", "--port", 0, "--simulate", "single-call"), ("replay", FIRST_RELEASE)):
        code, printed, _ = finish(start(*command, "--", *app, **variables))
        assert (code, printed) == (0, f"{variables.get('DJANGO_SETTINGS_MODULE')}\n")
