"""What the server benchmarks share: a provider that stamps its deltas, a bare relay, and a real Toolwire."""

import os
import platform
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.owner import Owner
from tests.support.server import ROOT, Server


@contextmanager
def toolwire(command=None):
    """One process on a fresh SQLite database. `command` is the path of another installation's."""
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), **({"command": [command]} if command else {})).start()
        try:
            yield Owner(server)
        finally:
            server.stop()


@contextmanager
def helper(module, *arguments):
    """Run the provider or the relay in a process of its own, and yield its port."""
    command = [sys.executable, "-m", f"benchmarks.harness.{module}", *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.terminate()


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def print_machine():
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
