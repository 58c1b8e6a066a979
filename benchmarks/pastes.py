"""What reading a paste costs at the usual size and at ten times that, beside `ast.parse` on as many bytes of Python.

uv run python -m benchmarks.pastes

A linear reader takes about ten times as long. The awkward inputs are built to make a reader scan the same text again.
"""

import ast
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from benchmarks.harness import print_machine
from benchmarks.redaction import least_seconds
from tests.translators.captures import paste_samples as samples
from translators import read_tools
from translators.captures import read_capture
from translators.errors import InputError

USUAL_BYTES = 100_000
DELTA = samples.chunk({"content": "Some words. "})
TURN = samples.MESSAGES[0]
PRINTED_DELTA = "Chunk(id='c', choices=[Choice(delta=Delta(content='Some words. ', role=None), index=0)], usage=None)\n"
OTEL_TURN = json.dumps(samples.OTEL_INPUT[0])
FETCH_OPENING = 'fetch("' + samples.URL + '", {"body": "{\\"model\\": \\"m\\", \\"messages\\": ['
# What comes first, what is repeated, and what comes last.
FORMS = {
    "printed chunks": ("", PRINTED_DELTA, ""),
    "chunks in a log": ("", f"08:00:01 DEBUG got {json.dumps(DELTA)}\n", ""),
    "JSON log, escaped": ("", json.dumps({"level": "debug", "body": json.dumps(DELTA)}) + "\n", ""),
    "LangChain chunks": ("", "content='Some words. ' additional_kwargs={} response_metadata={} id='run'\n", ""),
    "indented events": ("", f"data: {json.dumps(DELTA, indent=2)}\n\n", ""),
    "many exchanges": ("", f"INFO {samples.REQUEST}\nINFO {samples.REPLY}\n", ""),
    "Node, behind a prefix": ("a | {\na |   messages: [\n", "a |     { role: 'user', content: 'Hi' },\n", "a | ] }"),
    "OpenTelemetry": ("[", f"{OTEL_TURN},\n", f"{OTEL_TURN}]"),
    "traceback": (samples.TRACEBACK, '  File "a.py", line 4, in f\n    g(a=b)\n', samples.ERRORS["str"]),
    "script": ("import os\n", "a = f(b, {'c': [1, 2]})  # Why not.\n", f"tools = {samples.TOOLS}"),
    "fetch": (FETCH_OPENING, json.dumps(json.dumps(TURN))[1:-1] + ",", '{}]}"})'),
    "PowerShell": (
        "$b = @{ model = 'm'; messages = @(",
        "@{ role = 'user'; content = 'Hi' }\n",
        ") }\nirm $u -Body $b",
    ),
}
AWKWARD = [
    *('{"a', '{"a": ', "[{", "{a: /*", "a=1 ", "a=[", "A(b=", "'{\"", 'b"', "a='{' ", "a=1 # ", "{a: <", "{a: `", "a."),
    *("f(", "f(a => ", "a = (", "a = b + ", "a: b", '"""', "`", "Error: ", "Error", "$a = @'\n", "$a = (", "irm -a "),
    *(" ", "\n", "{ ", "{a: 1}", "08:00:01 ", "data: {\n"),
]
OPENINGS = ("log ", "import a\n", "irm -a\n")


def read(data: bytes) -> None:
    for reader in (read_capture, read_tools):
        with suppress(InputError):
            reader(data)


def costs(work: Callable[[bytes], object], form: tuple[str, str, str], size: int) -> list[float]:
    first, repeated, last = form
    texts = (first + repeated * (each // len(repeated)) + last for each in (size, 10 * size))
    return [least_seconds(partial(work, text.encode())) * 1000 for text in texts]


def report(name: str, usual: float, large: float) -> None:
    print(f"{name:<24}{usual:>8.0f} ms{large:>8.0f} ms{large / usual:>7.1f} times")


def main() -> None:
    print_machine()
    print(f"{'':<24}{USUAL_BYTES // 1000:>8} KB{USUAL_BYTES // 100:>8} KB")
    report("ast.parse (baseline)", *costs(ast.parse, FORMS["printed chunks"], USUAL_BYTES))
    for name, form in FORMS.items():
        report(name, *costs(read_tools if name == "script" else read_capture, form, USUAL_BYTES))
    print(f"The worst growth among {len(AWKWARD) * len(OPENINGS)} awkward inputs, from 3 KB to 30 KB:")
    timed = {(first, piece): costs(read, (first, piece, ""), 3_000) for first in OPENINGS for piece in AWKWARD}
    for (first, piece), pair in sorted(timed.items(), key=lambda item: item[1][0] / item[1][1])[:5]:
        report(repr(first + piece), *pair)


if __name__ == "__main__":
    main()
