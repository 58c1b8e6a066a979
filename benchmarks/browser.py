"""Eight lanes of large arguments in Chromium: the longest task, and the bytes sent to the page.

python -m benchmarks.browser
"""

from playwright.sync_api import sync_playwright

from benchmarks.harness import helper, print_machine, toolwire
from tests.support.browser import find_chromium

LANES = 8
DELTA_BYTES = 8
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


def measure(browser, owner, port, size):
    count = size // DELTA_BYTES
    model = f"count={count},rate={DELTAS_PER_S},size={DELTA_BYTES}"
    [session] = owner.make_sessions(f"http://127.0.0.1:{port}/v1", [[model] * LANES])
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.add_init_script(PROBE)
    page.goto(f"{owner.server.url}/s/{session}/")
    page.wait_for_timeout(1000)
    page.evaluate("tasks.length = received = 0")
    owner.run(session)
    page.evaluate(f"finished({LANES})")
    tasks, received = page.evaluate("[tasks, received]")
    page.close()
    longest = f"{max(tasks):.0f} ms" if tasks else "under 50 ms"
    ratio = received / (LANES * size)
    print(f"{size // 1000:4} KB a lane: longest task {longest}; {received / 1e6:.2f} MB sent, {ratio:.1f} per byte")


if __name__ == "__main__":
    print_machine()
    with helper("provider") as port, toolwire() as owner, sync_playwright() as playwright:
        # With no graphics card, Chromium would emulate one on the cores that the page needs.
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu"])
        # The smallest size is the baseline. A worst case varies, so the largest runs three times.
        for size in (2_000, 50_000, 100_000, 200_000, 200_000, 200_000):
            measure(browser, owner, port, size)
