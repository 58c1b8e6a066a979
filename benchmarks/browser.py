"""Eight lanes of large arguments in Chromium: the longest task, and the bytes sent to the page.

python -m benchmarks.browser [--kb 200 2000] [--toolwire PATH]

`--toolwire` names another installation's command as the baseline.
"""

import argparse
import os

from playwright.sync_api import sync_playwright

from benchmarks.harness import helper, print_machine, toolwire
from playground.sessions.draft import Lane
from playground.sessions.examples import weather_demo
from tests.support.agent import as_file
from tests.support.browser import find_chromium

LANES = 8
DELTA_BYTES = 8
# Past this size the deltas are the provider's stamps, which are longer, so that a run takes under three minutes.
MAX_FILLER_BYTES = 500_000
STAMP_BYTES = 25
# For each lane: several times a hosted model's pace. Much more, and the server takes the browser's share of two cores.
DELTAS_PER_S = 500
# The browser reports only tasks over 50 ms. Counting inside the page keeps the driver's own work out of it.
PROBE = """
window.tasks = [];
window.received = 0;
const note = (list) => tasks.push(...list.getEntries().map((task) => task.duration));
new PerformanceObserver(note).observe({ type: "longtask" });
document.addEventListener("htmx:ws:before:message:incoming", ({ detail }) => {
  received += detail.message.data.length;
});
window.finished = (lanes) => new Promise((resolve) => {
  const poll = setInterval(() => {
    if (document.querySelectorAll('[data-lane][data-state="done"]').length < lanes) return;
    clearInterval(poll);
    setTimeout(resolve, 1000);
  }, 250);
});
"""


def model_for(size):
    if size > MAX_FILLER_BYTES:
        return f"count={size // STAMP_BYTES},rate={DELTAS_PER_S}"
    return f"count={size // DELTA_BYTES},rate={DELTAS_PER_S},size={DELTA_BYTES}"


def longest(tasks):
    return f"{max(tasks):.0f}" if tasks else "under 50"


def measure(browser, owner, size):
    lanes = [Lane(connection="provider", provider="custom", model=model_for(size)) for _ in range(LANES)]
    session = owner.upload(as_file(weather_demo().model_copy(update={"lanes": lanes})))
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.add_init_script(PROBE)
    page.goto(f"{owner.server.url}/s/{session}/")
    page.wait_for_timeout(1000)
    page.evaluate("tasks.length = received = 0")
    owner.run(session)
    page.evaluate(f"finished({LANES})")
    tasks, received = page.evaluate("[tasks, received]")
    load = os.getloadavg()[0]
    page.reload()
    page.wait_for_timeout(4000)
    reloading = page.evaluate("tasks")
    page.close()
    sent = f"{received / 1e6:9.2f}{received / (LANES * size):10.1f}"
    print(f"{size // 1000:9}{longest(tasks):>17}{sent}{load:6.1f}{longest(reloading):>16}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    # The smallest size is the baseline. A worst case varies, so the largest runs three times.
    parser.add_argument("--kb", type=int, nargs="+", default=[2, 50, 100, 200, 200, 200], help="for each lane")
    parser.add_argument("--toolwire", help="the command of another installation")
    options = parser.parse_args()
    print_machine()
    print(f"{'KB a lane':>9}{'longest task ms':>17}{'MB sent':>9}{'per byte':>10}{'load':>6}{'on a reload ms':>16}")
    with helper("provider") as port, toolwire(options.toolwire) as owner, sync_playwright() as playwright:
        owner.post("/connections/new/", provider="custom", base_url=f"http://127.0.0.1:{port}/v1").raise_for_status()
        # With no graphics card, Chromium would emulate one on the cores that the page needs.
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu"])
        for kb in options.kb:
            measure(browser, owner, kb * 1000)


if __name__ == "__main__":
    main()
