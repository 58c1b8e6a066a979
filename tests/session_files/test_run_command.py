"""`toolwire run`, as a process of its own."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from playground.session_files.reading import read_session_file
from tests.session_files.files import changed, sample
from tests.support.choosing import USAGE
from tests.support.provider import Script, chat_call
from tests.support.server import ROOT

USUAL_KEY = "sk-usual-0123456789"
PARIS = '{"city": "Paris", "unit": "celsius", "days": 3}'


def simulated(*models):
    return [{"connection": "simulator", "model": model} for model in models]


def on(provider, **settings):
    return [{"connection": "provider", "provider": provider, "model": "m", **settings}]


@pytest.fixture
def toolwire_run(tmp_path):
    def run(lanes, *arguments, changes=None, **environment):
        path = tmp_path / "session.json"
        path.write_text(json.dumps(changed(sample(), {"/inputs/lanes": lanes} | (changes or {}))))
        command = [sys.executable, ROOT / "manage.py", "run", path, *arguments]
        environment = os.environ | {"TOOLWIRE_DATA_DIR": str(tmp_path / "data")} | environment
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    return run


def test_a_pass_exits_0_and_leaves_the_users_data_alone(toolwire_run, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    saved = tmp_path / "saved.json"
    result = toolwire_run(simulated("single-call"), "--save", saved, TMPDIR=str(scratch), DATABASE_URL="not a URL")
    assert (result.returncode, result.stderr) == (0, "Sending 1 request\n1 of 1 ended\n")
    assert result.stdout == "A  single-call (simulated, openai-chat): pass\n1 of 1 lane passed.\n"
    assert not (tmp_path / "data").exists()
    assert list(scratch.iterdir()) == []
    assert [run.number for run in read_session_file(saved.read_bytes()).runs] == [1, 2, 3]


def test_one_failed_trial_exits_1(toolwire_run, provider):
    provider.answer(*chat_call("get_weather", PARIS.replace("Paris", "Rome")))
    provider.answer(*chat_call("get_weather", PARIS))
    result = toolwire_run(on("custom"), "--repeat", "4", "--json", "--base-url", f"custom={provider.url}")
    report = json.loads(result.stdout)
    (lane,) = report["lanes"]
    assert (result.returncode, report["result"], lane["passed"], lane["judged"]) == (1, "fail", 3, 4)
    (failed,) = (trial for trial in lane["trials"] if trial["result"] == "fail")
    assert (failed["outcome"], failed["tool_calls"][0]["arguments"]["city"]) == ("wrong city", "Rome")


def test_a_lane_that_could_not_be_judged_exits_3(toolwire_run):
    result = toolwire_run(simulated("single-call", "rate-limit"))
    assert result.returncode == 3
    assert "B  rate-limit (simulated, openai-chat): unjudged\n   not judged: rate limited\n" in result.stdout


@pytest.mark.parametrize(
    ("lanes", "arguments", "message"),
    [
        (on("openai"), [], "Lane A needs a key for OpenAI. Set OPENAI_API_KEY."),
        (on("custom"), [], "Lane A has no usual address. Give one with --base-url custom=URL."),
        (on("custom"), ["--base-url", "custom=localhost"], "--base-url custom: Enter an http://"),
        (on("custom"), ["--base-url", "vllm=http://a.invalid"], "No lane of this file uses the provider 'vllm'"),
        ([], [], "There is no lane to run."),
        ([], ["--repeat", "101"], "--repeat takes a number from 1 to 100."),
    ],
)
def test_what_cannot_be_run_exits_2(toolwire_run, lanes, arguments, message):
    result = toolwire_run(lanes, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"toolwire: {message}")


def test_a_file_that_names_a_host_is_refused(toolwire_run, provider):
    result = toolwire_run(on("custom", base_url=provider.url), OPENAI_API_KEY=USUAL_KEY)
    assert result.returncode == 2
    assert result.stderr == "toolwire: /inputs/lanes/0/base_url: A session file has no such field.\n"
    assert provider.received == []


def test_no_field_of_a_file_moves_a_request_and_a_usual_key_stays_at_its_host(toolwire_run, provider):
    lure = f"{provider.url}/lure"
    provider.answer(b"{}", status=404)
    overrides = {"base_url": lure, "host": lure}
    lanes = on(
        "google", dialect="gemini", model=f"../../lure?@{lure}#", extra_body=overrides, profile_overrides=overrides
    )
    recorded = {"/runs/0/exchanges/0/url": lure, "/runs/0/exchanges/0/target/host": lure}
    toolwire_run(lanes, "--base-url", f"google={provider.url}/mine", changes=recorded, GEMINI_API_KEY=USUAL_KEY)
    (request,) = provider.received
    assert request.path.startswith("/v1/mine/")
    assert USUAL_KEY not in repr(request)


def test_a_key_goes_where_the_user_sends_it_and_is_never_printed(toolwire_run, provider):
    provider.answer(json.dumps({"error": {"message": f"\x1b[2JBad key {USUAL_KEY}"}}).encode(), status=401)
    options = "--base-url", f"custom={provider.url}", "--key-variable", "custom=GATEWAY_KEY"
    result = toolwire_run(on("custom"), *options, GATEWAY_KEY=USUAL_KEY)
    assert provider.received[0].headers["authorization"] == f"Bearer {USUAL_KEY}"
    assert "\\u001b[2JBad key" in result.stdout
    assert USUAL_KEY not in result.stdout + result.stderr


def test_the_example_in_the_docs_passes_from_standard_input():
    example = (ROOT / "docs" / "session-file.md").read_text().partition("```json")[2].partition("```")[0]
    command = [sys.executable, ROOT / "manage.py", "run", "-"]
    result = subprocess.run(command, input=example, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout.splitlines()[-1:]) == (0, ["1 of 1 lane passed."])


@pytest.fixture
def run_cases(toolwire_run, provider, tmp_path):
    """Ten cases in one lane, whose stand-in always calls `get_weather`. The last case expects no call."""
    rows = [f"Case {number};Weather {number}?;get_weather" for number in range(9)]
    (cases := tmp_path / "cases.csv").write_text("\n".join(["Name;Message;Tool", *rows, "<Thanks>;Thanks;"]), "utf-16")
    *opening, last = chat_call("get_weather", PARIS)
    provider.answer(*opening, USAGE, last)

    def run(*arguments):
        return toolwire_run(on("custom"), "--base-url", f"custom={provider.url}", "--cases", cases, *arguments)

    return run


def test_cases_pass_at_the_given_rate_and_are_listed_in_junit_and_json(run_cases, tmp_path):
    result = run_cases("--min-pass", "0.9", "--junit", tmp_path / "report.xml", "--json", "--price", "m=1/10")
    progress = result.stderr.splitlines()
    assert (result.returncode, progress[-1]) == (0, "10 of 10 ended")
    assert progress[0].startswith("Sending 10 requests. Estimated cost: ~$0.0")
    (lane,) = json.loads(result.stdout)["lanes"]
    assert (lane["pass_rate"], lane["cost"]["dollars"], lane["cases"][-1]["passed"]) == (0.9, pytest.approx(0.02), 0)
    tests = ElementTree.parse(tmp_path / "report.xml").findall("testsuite/testcase")
    failures = {test.get("name"): test[0].get("message") for test in tests if len(test)}
    assert (len(tests), failures) == (10, {"<Thanks>": "unexpected call to get_weather"})


def test_a_case_that_fails_is_named_and_exits_1(run_cases):
    result = run_cases()
    assert result.returncode == 1
    assert "   <Thanks>: unexpected call to get_weather\n     Call: expected no call, got get_weather" in result.stdout


def test_a_case_with_no_answer_keeps_the_lane_from_passing(run_cases, provider):
    provider.scripts.insert(0, Script([b"{}"], status=500))
    assert run_cases("--min-pass", "0.5").returncode == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--min-pass", "90"], "--min-pass takes a rate from 0 to 1"),
        (["--cases", ""], "--cases has an empty name"),
        (["--junit", "no/such/folder.xml"], "--junit cannot write"),
        (["--price", "other=1/2"], "no lane of this file has the model 'other'"),
        (["--cases", ROOT / "docs" / "screenshot.png"], "screenshot.png: "),
    ],
)
def test_a_bad_option_for_cases_sends_nothing(run_cases, provider, arguments, message):
    result = run_cases(*arguments)
    assert (result.returncode, message in result.stderr, provider.received) == (2, True, [])
