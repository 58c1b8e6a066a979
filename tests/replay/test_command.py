"""Real SDKs as child programs: first against the simulator, then against a replay of what it served."""

import json
import re
import signal
import subprocess
import sys

import httpx
import pytest

from tests.commands.running import toolwire
from tests.replay.files import exchange, request, session_file
from tests.simulator.exchanges import loopback_simulator
from tests.taps.apps import ROOT, clean_environment, outcomes_in, pointed_at, program, require_node
from tests.taps.programs import NODE_NAMES, PYTHON_NAMES
from translators.replay import dialect_at

REPLAY = [sys.executable, str(ROOT / "manage.py"), "replay"]


def replay(*arguments, **variables):
    command = [*REPLAY, *map(str, arguments)]
    return subprocess.run(command, env=clean_environment(**variables), capture_output=True, text=True, check=False)


def as_exchange(served):
    body, headers = served.response.content, dict(served.response.headers)
    chunks = [body[at : at + 37] for at in range(0, len(body), 37)]
    fields = {"url": f"https://example.com{served.path}", "status": served.response.status_code}
    return exchange(served.body, *chunks, dialect=dialect_at(served.path).id, response_headers=headers, **fields)


@pytest.mark.parametrize("names", [PYTHON_NAMES, NODE_NAMES], ids=["python", "node"])
def test_each_sdk_gets_the_same_results_with_no_key_and_does_not_retry_a_miss(names, tmp_path):
    models = "parallel-calls,reused-index" if names is PYTHON_NAMES else "parallel-calls"
    if names is NODE_NAMES:
        require_node()
    with loopback_simulator() as (url, served):
        printed = subprocess.check_output(program(names, models), env=clean_environment(**pointed_at(url)))
    (file := tmp_path / "session.json").write_bytes(session_file(*map(as_exchange, served)))
    # botocore would refuse to send this key to a replay.
    replayed = replay(file, "--", *program(names, f"{models},unrecorded"), AWS_BEARER_TOKEN_BEDROCK="made-up")
    live, again = (
        {(each.pop("name"), each.pop("model")): each for each in outcomes_in(text)}
        for text in (printed, replayed.stdout)
    )
    for name in names:
        assert live[name, "parallel-calls"]["calls"] == [["get_weather", {"city": city}] for city in ("Paris", "Oslo")]
        assert "17 degrees in Oslo" in live[name, "parallel-calls"]["text"]
        assert again[name, "parallel-calls"] == live[name, "parallel-calls"]
        assert "--ignore /model" in again[name, "unrecorded"]["error"]
    if names is PYTHON_NAMES:
        assert again["openai-chat", "reused-index"] == live["openai-chat", "reused-index"]
        assert again["openai-chat", "reused-index"]["calls"] == [["get_weather", '{"city":"Paris"}{"city":"Oslo"}']]
    assert replayed.stderr.endswith(f"toolwire: {len(served)} answered, {len(names)} missed, 0 unused.\n")
    assert replayed.returncode == 1


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "session.json"
    path.write_bytes(session_file(exchange(request("a"), b"first"), exchange(request("b"), b"second")))
    return path


def test_the_command_keeps_its_flags_its_output_and_its_exit_code(file, tmp_path):
    code = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)])); sys.exit(5)"
    flags = ["--pace", "--", "-h", "--ignore"]
    outcome = replay("--pace", file, "--", sys.executable, "-c", code, *flags, TOOLWIRE_DATA_DIR=f"{tmp_path}/data")
    arguments, variables = json.loads(outcome.stdout)
    assert (arguments, outcome.returncode) == (flags, 5)
    assert [name for name in variables if name.endswith("_KEY")] == ["OPENAI_API_KEY"]
    assert outcome.stderr == "toolwire: 0 answered, 0 missed, 2 unused (exchange 1 of run 1, exchange 1 of run 2).\n"
    assert not (tmp_path / "data").exists()


def test_with_no_command_it_prints_the_base_urls_and_waits(file):
    command = [*REPLAY, file, "--ignore", "/model"]
    with subprocess.Popen(command, env=clean_environment(), stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(
                found[1] for line in process.stderr if (found := re.match(r"  export OPENAI_BASE_URL=(.*)", line))
            )
            response = httpx.post(f"{url}/chat/completions", json=request("b") | {"model": "x"}, trust_env=False)
        finally:
            process.send_signal(signal.SIGTERM)
        summary = process.stderr.read().splitlines()[-1]
    assert (response.text, process.returncode) == ("second", 0)
    assert summary == "toolwire: 1 answered, 0 missed, 1 unused (exchange 1 of run 1)."


def test_a_mistake_stops_it_before_the_command_runs(file, tmp_path):
    (other := tmp_path / "other.json").write_text("[]")
    complaints = {
        (tmp_path / "none.har",): "none.har: No such file",
        (other,): "other.json: This is neither a session file nor a HAR",
        (file, "--ignore", "model"): "'model' is not a JSON pointer",
        (file, "--port", "70000"): "Cannot listen on 127.0.0.1:70000",
    }
    for arguments, complaint in complaints.items():
        outcome = toolwire("replay", *arguments, "--", "no-such-program")
        assert (outcome.code, complaint in outcome.err) == (2, True), outcome.err
