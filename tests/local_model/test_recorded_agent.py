"""An agent on a real model passes a tap, and is replayed with no way to that model. Opt in with LOCAL_MODEL_URL."""

import subprocess

from tests.local_model.test_live_model import URL, pytestmark  # noqa: F401
from tests.taps.apps import clean_environment, outcomes_in, program
from tests.taps.test_command import TOOLWIRE


def test_an_agent_is_recorded_and_replayed(tmp_path):
    agent, file = program(["pydantic-ai"], "local", "What is the weather in Paris?"), tmp_path / "calls.json"

    def run(*arguments, **variables):
        environment = clean_environment(TOOLWIRE_DATA_DIR=str(tmp_path), **variables)
        environment.pop("DJANGO_SETTINGS_MODULE", None)
        return subprocess.run(
            [*TOOLWIRE, *arguments, "--", *agent], env=environment, capture_output=True, text=True, check=True
        )

    live = run("record", "--port", "0", "--save", file, OPENAI_BASE_URL=URL, OPENAI_API_KEY="none")
    [outcome] = outcomes_in(live.stdout)
    assert (outcome["calls"][0][0], "in 1 conversation" in live.stderr) == ("get_weather", True)
    assert run("replay", file).stdout == live.stdout
