"""The size of a session's HTML file and the server's CPU time for it, beside those of the compact JSON file.

python -m benchmarks.html_file
"""

import json
import os
from pathlib import Path

from benchmarks.harness import print_machine, toolwire
from benchmarks.taps import agent_turns
from tests.support.agent import agent_draft, as_file


def cpu_s(owner):
    """Linux only."""
    fields = Path(f"/proc/{owner.server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(owner, name, key):
    cells = []
    # The first export also searches the session for credentials, which is then remembered.
    for query in ("compact", "compact", "format=html"):
        began = cpu_s(owner)
        size = len(owner.http.get(f"/s/{key}/export/?{query}").raise_for_status().content)
        cells.append(f"{size / 1e6:9.2f} MB{cpu_s(owner) - began:6.1f} s")
    print(f"{name:28}{cells[1]}{cells[2]}", flush=True)


def recording():
    request = {"method": "POST", "url": "https://api.openai.com/v1/chat/completions"}
    entries = [
        {
            "request": request | {"postData": {"text": body.decode()}},
            "response": {"status": 200, "content": {"text": reply.decode()}},
        }
        for body, reply in agent_turns()
    ]
    return json.dumps({"log": {"entries": entries}}).encode()


if __name__ == "__main__":
    print_machine()
    print(f"{'':28}{'JSON':>20}{'HTML':>20}")
    with toolwire() as owner:
        owner.http.timeout = 600
        owner.run(demo := owner.http.get("/").headers["location"].split("/")[2])
        owner.endings(4)
        measure(owner, "The demo", demo)
        owner.run(agent := owner.upload(as_file(agent_draft())))
        owner.endings(12)
        measure(owner, "200 turns in 8 lanes", agent)
        measure(owner, "A recording of 200 calls", owner.upload(recording(), "/inspect/open/"))
