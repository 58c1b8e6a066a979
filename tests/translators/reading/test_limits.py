import json
import subprocess
import sys
from pathlib import Path

import pytest

EXPECTED = {
    "reference bomb": "past the limit of 2 MB",
    "recursive schema": "is recursive and cannot be inlined",
    "tangled recursion": "past the limit of 2 MB",
    "doubling recursion": "limit of 100,000 checks",
    "remote reference": "references are never fetched",
    "alias bomb": "aliases expand past the limit of 2 MB",
    "too many bytes": "limit of 50 MB",
    "too many values": "limit of 2,000,000 values",
    "too many tools": "limit of 1,000 tools",
    "too deep": "limit of 64 levels",
    "too deep in YAML": "limit of 64 levels",
    "too large a schema": "limit of 2 MB",
}


@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_AS is enforced on Linux only")
def test_hostile_inputs_get_a_clear_answer_within_a_gigabyte():
    command = [sys.executable, "-m", "tests.translators.reading.hostile_inputs"]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    answers = json.loads(done.stdout)
    assert {name: answers[name] for name, words in EXPECTED.items() if words not in answers[name]} == {}
