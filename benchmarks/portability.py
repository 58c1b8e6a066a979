"""The portability grid with 200 tools and every provider, in Chromium, beside a request that does no work.

    uv run python -m benchmarks.portability

An edit lasts from the moment it is saved until the changed cell has been painted. The baseline fetches /healthz and
waits for a paint in the same way.
"""

import json

from playwright.sync_api import sync_playwright

from benchmarks.harness import percentile, print_machine, toolwire
from tests.importing.samples import mcp_tool
from tests.support.browser import find_chromium

TOOLS = 200
ROUNDS = 20
# Each view's value in the address, and what the edited cell reads before and after.
VIEWS = {"As written": ("", ("accepted", "refused")), "As translated": ("translated", ("exact", "lossy"))}
MEASURE = """async ([rounds, plain, lossy, view, verdicts]) => {
  const entry = document.querySelector("script[type=module]").src;
  const { send } = await import(new URL("requests.js", entry));
  const { openPanel } = await import(new URL("panels.js", entry));
  const times = { "/healthz and a paint": [], "Opening the grid": [], "Opening a cell": [], "An edit": [] };
  async function time(name, start, isDone = () => true) {
    const began = performance.now();
    await start();
    while (!isDone()) await new Promise((resolve) => setTimeout(resolve));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    times[name].push(performance.now() - began);
  }
  async function post(url, fields) {
    return (await send(url, { method: "POST", body: new URLSearchParams(fields) }, true)).text();
  }
  const cell = () => document.querySelector('[data-cell$=".gemini-openapi"]');
  for (let round = 0; round < rounds; round++) {
    await time("/healthz and a paint", async () => (await fetch("/healthz")).text());
    await time("Opening the grid", () => openPanel(`portability/?scope=all&view=${view}`));
    await time("Opening a cell", () => cell().click(), () => cell().ariaCurrent);
    const [text, verdict] = round % 2 ? [plain, verdicts[0]] : [lossy, verdicts[1]];
    const [, digest] = (await post("tools-import/preview/", { text })).match(/name="digest" value="(\\w+)"/);
    await post("tools-import/add/", { text, digest, chosen: 0, on_clash: "replace" });
    await time("An edit", () => document.dispatchEvent(new Event("saved")), () => cell().textContent === verdict);
  }
  return times;
}"""


def main():
    print_machine()
    tools = [mcp_tool(f"tool_{number}", page={"type": "integer", "maximum": number}) for number in range(TOOLS)]
    edits = [json.dumps(mcp_tool("tool_0", **extra)) for extra in ({}, {"n": {"type": "number", "multipleOf": 5}})]
    with toolwire() as owner, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.set_default_timeout(120_000)
        page.goto(owner.server.url)
        page.get_by_role("link", name="Import", exact=True).click()
        page.get_by_label("Choose a file").set_input_files(
            {"name": "tools.json", "mimeType": "application/json", "buffer": json.dumps(tools).encode()}
        )
        page.get_by_role("button", name=f"Import {TOOLS} tools").click()
        page.locator("#grid-table table").wait_for()
        for title, (view, verdicts) in VIEWS.items():
            print(title)
            for label, times in page.evaluate(MEASURE, [ROUNDS, *edits, view, verdicts]).items():
                print(f"  {label:22} median {percentile(times, 0.5):4.0f} ms   worst {max(times):4.0f} ms")


if __name__ == "__main__":
    main()
