"""Seeking in an exchange of 50,000 frames, in Chromium, beside a request that does no work.

    uv run python -m benchmarks.seeking

The exchange is one call of 300 KB. A seek lasts from moving the slider until the frame's row, its bytes and the
lane at that moment have been painted. The baseline fetches /healthz and waits for a paint in the same way.
"""

import os
import random
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import percentile, print_machine, toolwire
from tests.support.browser import find_chromium

FRAMES = 50_000
SEEKS = 100
TARGET_MS = 200
MEASURE = """async (numbers) => {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const changed = () => new Promise((resolve) => {
    new MutationObserver((_, observer) => resolve(observer.disconnect()))
      .observe(document.body, { childList: true, subtree: true, attributeFilter: ["aria-selected"] });
  });
  const text = (selector) => document.querySelector(selector)?.textContent.replaceAll(",", "");
  const shows = (number) => text('.frame-row[aria-selected="true"] .frame-number') === `${number}`
    && text("[data-detail] h3") === `Frame ${number}` && text(".moment-mark").includes(`frame ${number} of`);
  const slider = document.querySelector("[data-slider]");
  const times = { seeks: [], baseline: [], rows: 0 };
  for (const number of numbers) {
    let began = performance.now();
    await (await fetch("/healthz")).text();
    await painted();
    times.baseline.push(performance.now() - began);
    began = performance.now();
    slider.value = number;
    slider.dispatchEvent(new Event("input"));
    while (!shows(number)) await changed();
    await painted();
    times.seeks.push(performance.now() - began);
    times.rows = Math.max(times.rows, document.querySelectorAll(".frame-row").length);
  }
  return times;
}"""


def print_times(label, times):
    median, high = percentile(times, 0.5), percentile(times, 0.95)
    print(f"{label:22} median {median:4.0f} ms   p95 {high:4.0f} ms   worst {max(times):4.0f} ms")


def server_cpu_s(owner):
    """Linux only."""
    fields = Path(f"/proc/{owner.server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main():
    print_machine()
    numbers = [FRAMES, 1, *random.Random(0).sample(range(2, FRAMES), SEEKS - 2)]
    with toolwire() as owner, sync_playwright() as playwright:
        path = owner.server.run_python(f"from tests.inspector.stored import *; print(address(long_call({FRAMES})))")
        began = time.perf_counter()
        owner.http.get(f"{path}frames/rows/").raise_for_status()
        print(f"Indexing {FRAMES:,} frames, once, on opening: {(time.perf_counter() - began) * 1000:.0f} ms")
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{owner.server.url}{path}frames/")
        page.locator("[data-row]").first.wait_for()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        server_before = server_cpu_s(owner)
        times = page.evaluate(MEASURE, numbers)
        server_s = server_cpu_s(owner) - server_before
        metrics = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
    print_times("/healthz and a paint", times["baseline"])
    print_times(f"{SEEKS} seeks", times["seeks"])
    # Unlike the times above, these hardly change when the machine is busy.
    server_ms, page_ms = 1000 * server_s / SEEKS, 1000 * metrics["TaskDuration"] / SEEKS
    print(f"CPU for a seek and its baseline: {server_ms:.0f} ms in the server, {page_ms:.0f} ms in the page's thread")
    print(f"At most {times['rows']} rows were in the page.")
    return 0 if max(times["seeks"]) < TARGET_MS else f"A seek took longer than {TARGET_MS} ms."


if __name__ == "__main__":
    sys.exit(main())
