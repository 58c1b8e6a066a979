"""What a run of cases costs as it grows, with its page open in Chromium.

    uv run python -m benchmarks.cases [COUNT...]

Each count gets a new server, with 15 tools and 8 lanes on the simulator, which answers at once. The server's time
includes the simulator's. The page's figures are taken while the matrix fills.
"""

import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from benchmarks.harness import percentile, print_machine
from tests.support.browser import find_chromium
from tests.support.owner import Owner
from tests.support.server import Server

ARRANGE = """
from playground.sessions.draft import Lane
from tests.support.choosing import tools_described
from tests.support.sessions import case_of, make_session
from translators import DIALECTS
tools = tools_described(**{{f"tool_{{n}}": f"Looks up records of kind{{chr(97 + n)}}." for n in range(15)}})
cases = [case_of(f"Find item {{n}} of kind{{chr(97 + n % 15)}}", f"tool_{{n % 14}}") for n in range({count})]
print(make_session([Lane(dialect=each, model="single-call") for each in DIALECTS], tools=tools, cases=cases).id)
"""
WATCH = """() => {
  window.gaps = [];
  let last = performance.now();
  setInterval(() => { gaps.push(performance.now() - last - 20); last = performance.now(); }, 20);
}"""


def cpu_s(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def timed_ms(owner, path):
    began = time.perf_counter()
    owner.http.get(path, headers={"HX-Request": "true"}).raise_for_status()
    return (time.perf_counter() - began) * 1000


def measure(browser, count, folder):
    server = Server(folder, environment={"TOOLWIRE_SIMULATOR_PACE": "0"}).start()
    try:
        owner, key, page = Owner(server), server.run_python(ARRANGE.format(count=count)), browser.new_page()
        page.goto(f"{server.url}/s/{key}/")
        page.evaluate(WATCH)
        began, began_cpu = time.perf_counter(), cpu_s(server.process)
        owner.post(f"/s/{key}/cases/run/start/", trials=1, concurrency=3).raise_for_status()
        while page.locator('[data-lane][data-state="done"]').count() < 8:
            page.wait_for_timeout(250)
        figures = {"wall, s": time.perf_counter() - began, "server CPU, s": cpu_s(server.process) - began_cpu}
        expect(page.locator("#trial-bar")).to_contain_text(f"{8 * count:,} of {8 * count:,}")
        gaps = page.evaluate("gaps")
        page.close()
        return figures | {
            "page late, p99 ms": percentile(gaps, 0.99),
            "page late, worst ms": max(gaps),
            "reload, ms": min(timed_ms(owner, f"/s/{key}/") for _ in range(3)),
            "peak memory, MB": owner.memory_mb("VmHWM"),
            "on disk, MB": len(owner.database_bytes()) / 1e6,
        }
    finally:
        server.stop()


def main(counts):
    print_machine()
    results = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                results.append(measure(browser, count, Path(folder)))
    print(f"{'cases':22}" + "".join(f"{count:>10,}" for count in counts) + f"{'last / first':>14}")
    for name in results[0]:
        row = [each[name] for each in results]
        print(f"{name:22}" + "".join(f"{value:>10.1f}" for value in row) + f"{row[-1] / row[0]:>14.1f}")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [100, 1000])
