"""Time from starting `toolwire serve` to the first page, beside that of importing the frameworks alone.

python -m benchmarks.startup
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import httpx

from benchmarks.harness import print_machine
from tests.support.server import Server

FRAMEWORKS = "import channels.routing, django.core.asgi, django.db.models, httpx, pydantic.main, uvicorn"


def first_page_s(server, client):
    began = perf_counter()
    server.start()
    client.get(server.url, follow_redirects=True).raise_for_status()
    elapsed = perf_counter() - began
    server.stop()
    return elapsed


def baseline_s():
    began = perf_counter()
    subprocess.run([sys.executable, "-c", FRAMEWORKS], check=True)
    return perf_counter() - began


if __name__ == "__main__":
    print_machine()
    rounds = []
    with httpx.Client() as client:
        for _ in range(5):
            with tempfile.TemporaryDirectory() as folder:
                server = Server(Path(folder))
                rounds.append((first_page_s(server, client), first_page_s(server, client), baseline_s()))
    for name, times in zip(
        ("new data folder", "later starts", "frameworks alone"), zip(*rounds, strict=True), strict=True
    ):
        print(f"{name:17} median {median(times):.2f} s")
