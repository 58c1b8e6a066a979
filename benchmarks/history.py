"""The size of each page that shows a long history, and the time that it takes to open.

python -m benchmarks.history [--turns 200 2000] [--again 5] [--toolwire PATH]

The server is restarted before each first open, so nothing of the session is in its memory. It has served one small
session, so that loading its own code is not counted. `--toolwire` names another installation's command.
"""

import argparse
import os
from statistics import median
from time import perf_counter

from benchmarks.harness import print_machine, toolwire
from playground.sessions.examples import weather_demo
from tests.support.agent import agent_draft, as_file


def open_page(owner, path):
    """Its size in MB, and the seconds that it took."""
    began = perf_counter()
    response = owner.http.get(path).raise_for_status()
    return len(response.content) / 1e6, perf_counter() - began


def measure(owner, name, path, again):
    owner.server.stop()
    owner.server.start()
    open_page(owner, f"/s/{owner.upload(as_file(weather_demo()))}/")
    size_mb, first_s = open_page(owner, path)
    later = f"{median(open_page(owner, path)[1] for _ in range(again)):9.2f}" if again else f"{'':9}"
    print(f"{name:34}{size_mb:7.2f}{first_s:9.2f}{later}{os.getloadavg()[0]:6.1f}", flush=True)


def measure_history(owner, turns, options):
    owner.http.timeout = 1800
    draft = agent_draft(turns)
    session = owner.upload(as_file(draft))
    measure(owner, f"{turns:,} turns", f"/s/{session}/", options.again)
    if options.no_run:
        return
    owner.run(session)
    owner.endings(len(draft.lanes))
    measure(owner, "  after a run in 8 lanes", f"/s/{session}/", options.again)
    measure(owner, "  that run's own page", f"/s/{session}/?run=1", options.again)
    began, token = perf_counter(), owner.share(session)
    print(f"{'  pressing Share':34}{'':7}{perf_counter() - began:9.2f}")
    measure(owner, "  a share link", f"/s/{token}/", options.again)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--again", type=int, default=5, help="how often each page is opened after the first time")
    parser.add_argument("--no-run", action="store_true", help="open only the session that has not been run")
    parser.add_argument("--toolwire", help="the command of another installation")
    options = parser.parse_args()
    print_machine()
    print(f"{'':34}{'MB':>7}{'first s':>9}{'again s':>9}{'load':>6}")
    for turns in options.turns:
        with toolwire(options.toolwire) as owner:
            measure_history(owner, turns, options)


if __name__ == "__main__":
    main()
