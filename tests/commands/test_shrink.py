import json
import subprocess

import pytest

from playground.sessions.draft import Draft
from playground.sessions.examples import user_says
from tests.shrinking.test_searching import TOOLS, refusing
from tests.taps.apps import clean_environment
from tests.taps.test_command import TOOLWIRE
from translators import Target, encode_request


@pytest.fixture
def shrink(tmp_path):
    def run(*arguments, model="m", **variables):
        sent = encode_request(
            Draft(tools=TOOLS, messages=user_says("Hi")).conversation(), Target("openai-chat", model=model)
        )
        (file := tmp_path / "request.json").write_bytes(json.dumps(sent.body).encode("utf-16"))
        environment = clean_environment(TOOLWIRE_SIMULATOR_PACE="0", **variables)
        command = [*TOOLWIRE, "shrink", file, *arguments]
        return subprocess.run(command, env=environment, input="", capture_output=True, text=True, check=False)

    return run


def test_it_names_the_keyword_and_sends_only_the_key_that_was_named(shrink, provider):
    provider.scripts.append(refusing)
    result = shrink("--base-url", provider.url, "--key-variable", "MINE", "--json", MINE="mine", OPENAI_API_KEY="usual")
    report = json.loads(result.stdout)
    assert (result.returncode, report["requests_sent"]) == (0, len(provider.received))
    assert report["pointers"] == ["/tools/6/function/parameters/properties/break_minutes/multipleOf"]
    assert [tool["function"]["name"] for tool in report["request"]["tools"]] == ["plan_route"]
    assert f"At most 60 requests will go to {provider.url}/chat/completions" in result.stderr
    assert {each.headers["authorization"] for each in provider.received} == {"Bearer mine"}


def test_a_usual_key_does_not_follow_and_a_spent_budget_exits_with_1(shrink, provider):
    provider.scripts.append(refusing)
    result = shrink("--base-url", f"openai={provider.url}", "--max-requests", "4", OPENAI_API_KEY="usual")
    assert (result.returncode, "its request limit of 4" in result.stdout) == (1, True)
    assert [each.headers.get("authorization") for each in provider.received] == [None] * 4


def test_the_simulator_can_be_asked(shrink):
    result = shrink("--provider", "simulator", model="vague-refusal")
    assert (result.returncode, "`plan_route`, `/properties/break_minutes/multipleOf`" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Say where the requests go"),
        (["--provider", "openai"], "Set OPENAI_API_KEY"),
        (["--provider", "x"], "no provider"),
    ],
)
def test_with_no_usable_destination_it_says_so(shrink, arguments, cause):
    result = shrink(*arguments)
    assert (result.returncode, cause in result.stderr) == (2, True)
