"""Input and output for commands. Text from a model or a file never reaches the terminal with its controls live."""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from translators.findings import Finding
from translators.limits import MAX_IMPORT_BYTES

# Controls other than tab and newline, the marks that reorder or break a line, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read_input(name: str) -> bytes:
    """Read a file, or standard input for `-`. One byte past the limit is enough for a reader to refuse it."""
    if name == "-":
        return sys.stdin.buffer.read(MAX_IMPORT_BYTES + 1)
    with Path(name).open("rb") as file:
        return file.read(MAX_IMPORT_BYTES + 1)


def printable(text: str) -> str:
    """Spell unsafe characters as JSON escapes, so that JSON passes through with its meaning unchanged."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def show(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    stream.flush()
    stream.buffer.write(printable(text).encode() + b"\n")
    stream.buffer.flush()


def say(message: str) -> None:
    """A line of our own, on standard error, where it may stand among another program's."""
    show(f"toolwire: {one_line(message)}", sys.stderr)


def show_json(value: Any, indent: int | None = None) -> None:
    show(json.dumps(value, ensure_ascii=False, indent=indent))


def one_line(text: str) -> str:
    """Keep foreign text from starting a line that looks like ours."""
    return text.replace("\n", "\\n")


def describe_finding(finding: Finding, whom: str = "") -> str:
    frame = None if finding.frame is None else f"frame {finding.frame}"
    place = ", ".join(filter(None, (finding.tool, finding.pointer, frame)))
    heading = f"{finding.severity} {finding.code} [{finding.blame}]{f' at {place}' if place else ''}"
    heading += f", for {whom}" if whom else ""
    return "\n  ".join(map(one_line, filter(None, (f"{heading}: {finding.message}", finding.hint))))


def exit_code(findings: Iterable[Finding]) -> int:
    return int(any(finding.severity == "error" for finding in findings))
