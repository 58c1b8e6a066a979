"""Uses of the command line, and what a script can rely on in their outcomes."""

import json
import os
import re
import subprocess
import sys
from base64 import b64decode

from tests.compatibility.releases import recorded
from tests.support.server import ROOT

COMMANDS = ("", "serve", "translate", "decode", "run")
USES = (
    "",
    "--version",
    "help --commands",
    "check --deploy",
    "serve --workers 0",
    "translate - --from openai-chat --to gemini --provider google --model gemini-2.5-flash --strict --json",
    "translate request.json --to anthropic",
    "translate unanswered.json --to openai-chat --json",
    "translate missing.json --to anthropic",
    "decode call.sse --dialect anthropic --tools request.json --status 200 --json",
    "decode cut-off.bin --json",
    "decode error.json --status 429 --json",
    "decode request.json",
    "run single-call.json --repeat 2 --json --save saved.json",
    "run wrong-arguments.json --json",
    "run rate-limit.json --json",
    "run single-call.json --base-url custom=http://127.0.0.1/v1 --key-variable custom=KEY",
)
_DJANGO_COMMANDS_IN_DOCS = {"changepassword", "check", "createsuperuser", "dumpdata", "loaddata", "migrate"}


def execute(arguments, folder, **variables):
    """Run Python with no variable of this process, and so with no key."""
    environment = {"PATH": os.environ["PATH"], "TOOLWIRE_DATA_DIR": str(folder / "data"), "PYTHONPATH": str(ROOT)}
    environment |= {"TOOLWIRE_SIMULATOR_PACE": "0", **variables}
    request = (folder / "request.json").read_text() if "-" in arguments else ""
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, input=request, capture_output=True, text=True, timeout=120, check=False
    )


def flags_of(command, folder):
    text = execute([ROOT / "manage.py", *command.split(), "--help"], folder).stdout
    return sorted(set(re.findall(r"--[a-z-]+", " ".join(re.findall(r"^  -.*?(?:  |$)", text, re.MULTILINE)))))


def outcome_of(use, folder):
    """The exit code, the place and type of each JSON value printed, and the files written."""
    _write_inputs(folder)
    before = set(folder.glob("*.json"))
    result = execute([ROOT / "manage.py", *use.split()], folder)
    facts = {
        f"exits with {result.returncode}",
        *(f"writes {path.name}" for path in set(folder.glob("*.json")) - before),
    }
    if "usage:" not in result.stderr:
        facts.add("parses")
    if result.stdout.startswith("{"):
        facts |= set(_fields(json.loads(result.stdout)))
    if use.startswith("help"):
        facts |= {f"lists {name}" for name in _DJANGO_COMMANDS_IN_DOCS & set(result.stdout.split())}
    return sorted(facts)


def _fields(value, pointer=""):
    # What a request's body holds is the provider's format, not ours.
    if isinstance(value, dict) and pointer != "/body":
        for name, item in value.items():
            yield f"prints {pointer}/{name}"
            yield from _fields(item, f"{pointer}/{name}")
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{pointer}/*")
    if value is not None and pointer:
        yield f"prints {pointer} as {'number' if type(value) in (int, float) else type(value).__name__}"


def _write_inputs(folder):
    file = recorded("0.1.0.toolwire.json")
    exchanges = {each["lane"]["dialect"]: each for each in reversed(file["runs"][0]["exchanges"])}
    request = json.loads(exchanges["openai-chat"]["request_body"]["text"])
    stray_result = {"role": "tool", "tool_call_id": "nobody", "content": "18"}
    (folder / "request.json").write_text(json.dumps(request))
    (folder / "unanswered.json").write_text(json.dumps(request | {"messages": [*request["messages"], stray_result]}))
    (folder / "call.sse").write_bytes(exchanges["anthropic"]["response_body"]["text"].encode())
    (folder / "cut-off.bin").write_bytes(b64decode(exchanges["bedrock-converse"]["response_body"]["base64"]))
    (folder / "error.json").write_bytes(exchanges["openai-chat"]["response_body"]["text"].encode())
    for model in ("single-call", "wrong-arguments", "rate-limit"):
        inputs = file["inputs"] | {"lanes": [file["inputs"]["lanes"][0] | {"model": model}]}
        (folder / f"{model}.json").write_text(json.dumps(file | {"inputs": inputs, "runs": []}))
