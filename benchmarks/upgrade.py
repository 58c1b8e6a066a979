"""What it costs to open a large database that an earlier release wrote, beside copying its file.

python -m benchmarks.upgrade PATH

PATH is the `toolwire` command of that release. It repeats a coding agent's conversation 20 times in 8 lanes.
"""

import shutil
import sys
import tempfile
from hashlib import sha256
from pathlib import Path
from time import perf_counter

from benchmarks.harness import print_machine
from tests.support.agent import agent_draft, as_file
from tests.support.owner import Owner
from tests.support.server import Server

TRIALS, LANES = 20, 8


def digests(owner, session):
    """Of the exact bytes of some requests and responses."""
    exchanges = range(1, TRIALS * LANES + 1, 7)
    paths = [
        f"/s/{session}/exchanges/{each}/download/{side}/" for each in exchanges for side in ("request", "response")
    ]
    return [sha256(owner.http.get(path).raise_for_status().content).digest() for path in paths]


def size_mb(server):
    return sum(path.stat().st_size for path in server.data_dir.glob("toolwire.sqlite3*")) / 1e6


def main(folder, release):
    old = Server(folder, command=[release]).start()
    try:
        owner = Owner(old)
        session = owner.upload(as_file(agent_draft()))
        owner.post(f"/s/{session}/repeat/start/", trials=TRIALS, concurrency=3).raise_for_status()
        owner.endings(TRIALS * LANES)
        before = digests(owner, session)
    finally:
        old.stop()
    began = perf_counter()
    shutil.copy(old.data_dir / "toolwire.sqlite3", folder / "copy")
    print(f"Before: {size_mb(old):.0f} MB, copied in {perf_counter() - began:.1f} s")
    began = perf_counter()
    new = Server(folder).start()
    try:
        seconds, owner = perf_counter() - began, Owner(new)
        print(f"After: {size_mb(new):.1f} MB, in {seconds:.1f} s and {owner.memory_mb('VmHWM'):.0f} MB of memory")
        print(f"Exact bytes: {'the same' if digests(owner, session) == before else 'DIFFERENT'}")
    finally:
        new.stop()


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1])
