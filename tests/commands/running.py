"""Runs `toolwire` in this process, with bytes on standard input."""

import contextlib
import io
from dataclasses import dataclass
from unittest import mock

from playground.cli import main


@dataclass
class Outcome:
    code: int
    out: str
    err: str


def toolwire(*arguments, stdin=b""):
    source, out, err = (io.TextIOWrapper(io.BytesIO(data), "utf-8", write_through=True) for data in (stdin, b"", b""))
    with mock.patch("sys.stdin", source), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([str(argument) for argument in arguments])
    return Outcome(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
