"""Starts the programs of `programs.py` with no setting of the developer's own."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.taps.programs import PROGRAMS

ROOT = Path(__file__).parents[2]
_PROVIDERS_VARIABLE = re.compile(
    r".*(_KEY|_TOKEN|_URL|_ENDPOINT|_PROXY)|(ANTHROPIC|AWS|AZURE|CO|GEMINI|GOOGLE|OLLAMA|OPENAI)_.*", re.IGNORECASE
)


def clean_environment(**variables):
    return {name: value for name, value in os.environ.items() if not _PROVIDERS_VARIABLE.fullmatch(name)} | variables


def pointed_at(url):
    """The variables that send every program to a stand-in, each with a made-up key."""
    variables = {variable: url for _, variable, _ in PROGRAMS.values()} | {"OPENAI_BASE_URL": f"{url}/v1"}
    return variables | dict.fromkeys(
        [*(key for _, _, key in PROGRAMS.values()), "AWS_SECRET_ACCESS_KEY"], "made-up-key-0123"
    )


def program(names, *arguments):
    return [sys.executable, str(ROOT / "tests/taps/programs.py"), ",".join(names), *arguments]


def outcomes_in(printed):
    return [json.loads(line) for line in printed.splitlines()]


def require_node():
    packages = [ROOT / "node_modules" / name for name in ("ai", "@ai-sdk/openai", "@ai-sdk/anthropic")]
    if not shutil.which("node") or not all(package.is_dir() for package in packages):
        reason = "Node.js or its `ai` package is not installed. `npm ci` installs the package"
        (pytest.fail if os.environ.get("REQUIRE_SERVICES") else pytest.skip)(reason)
