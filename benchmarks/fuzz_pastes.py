"""Fuzzes the reading of logs, scripts, commands, exceptions and printed objects.

    uv run --group fuzz python -m benchmarks.fuzz_pastes CORPUS_FOLDER -max_total_time=240

Any exception but `InputError` is a crash, and so is a tool or a body that holds anything but JSON.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["translators"]):
    from translators.captures import read_capture
    from translators.errors import InputError
    from translators.reading import read_tools

from tests.translators.captures import paste_samples as samples


def run_one(data: bytes) -> None:
    with suppress(InputError):
        assert "Gap(offset" not in repr(read_capture(data))
    with suppress(InputError):
        for tool in read_tools(data):
            json.dumps(tool.model_dump(), allow_nan=False, ensure_ascii=False).encode()


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(samples.EVERY_SAMPLE):
        (corpus / f"seed-{number}").write_text(seed, encoding="utf-8")
    atheris.Setup(sys.argv, run_one)
    atheris.Fuzz()
