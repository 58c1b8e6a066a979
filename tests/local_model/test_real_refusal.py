"""llama.cpp refuses a `pattern` that is not anchored, and names no tool. Opt in with LOCAL_MODEL_URL."""

import json
import subprocess

from tests.local_model.test_live_model import URL, pytestmark  # noqa: F401
from tests.taps.apps import clean_environment
from tests.taps.test_command import TOOLWIRE


def test_shrinking_names_the_pattern(tmp_path):
    def tool(number):
        code = {"type": "string", "pattern": "[A-Z]{3}" if number == 7 else "^[A-Z]{3}$"}
        parameters = {"type": "object", "properties": {"count": {"type": "integer"}, "code": code}}
        return {"type": "function", "function": {"name": f"tool_{number}", "parameters": parameters}}

    messages = [{"role": "user", "content": "Hello."}]
    request = {"model": "local", "max_tokens": 1, "messages": messages, "tools": [tool(n) for n in range(12)]}
    environment = clean_environment(TOOLWIRE_DATA_DIR=str(tmp_path))
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    command = [*TOOLWIRE, "shrink", "-", "--provider", "llamacpp", "--base-url", URL, "--json"]
    done = subprocess.run(command, input=json.dumps(request), env=environment, capture_output=True, text=True)
    assert json.loads(done.stdout)["pointers"] == ["/tools/7/function/parameters/properties/code/pattern"]
