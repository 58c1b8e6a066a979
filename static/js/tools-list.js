// The sidebar's list of tools: search, switches, and the actions that it shares with the form's header.
import { announce, delegate } from "./events.js";
import { notify } from "./notices.js";
import { applyUpdates, send } from "./requests.js";
import { tickedWith } from "./tick-ranges.js";

const rows = () => [...document.querySelectorAll(".tool-row")];
const listedRows = () => rows().filter((row) => !row.hidden);
const openId = () => document.getElementById("tool-form")?.dataset.entry ?? "";

async function post(path, fields) {
  announce("flush-edits");
  try {
    const response = await send(document.getElementById("tools").dataset.url + path, { method: "POST", body: new URLSearchParams(fields) });
    await applyUpdates(await response.text());
    return response.ok;
  } catch {
    notify("The server did not answer. Is Toolwire still running?", "error");
    return false;
  }
}

async function switchTools(chosen, isOn) {
  const boxes = chosen.map((row) => row.querySelector("input"));
  for (const box of boxes) box.checked = isOn;
  const isSaved = await post("switch/", { ids: chosen.map((row) => row.dataset.tool).join(" "), ...(isOn && { enabled: "on" }) });
  if (!isSaved) for (const box of boxes) box.checked = box.defaultChecked;
}

/** Apply what the server does not know: the search, and which tool is open. */
export function refreshList() {
  const search = document.getElementById("tool-search");
  if (!search) return;
  const [words, open] = [search.value.toLowerCase().split(/\s+/), openId()];
  for (const row of rows()) {
    const isOpen = row.dataset.tool === open;
    row.toggleAttribute("hidden", !words.every((word) => row.dataset.search.includes(word)));
    if (isOpen !== row.hasAttribute("aria-current")) row.ariaCurrent = isOpen ? "true" : null;
  }
  document.getElementById("tools-no-match").toggleAttribute("hidden", !search.value || listedRows().length > 0);
}

delegate("input", "#tool-search", refreshList);
delegate("change", "[data-tool-switch]", (box) => switchTools(tickedWith(box).map((each) => each.closest(".tool-row")), box.checked));
delegate("click", "[data-tools-switch]", (button) => switchTools(listedRows(), button.dataset.toolsSwitch === "on"));
delegate("click", "[data-forget-deleted]", (button) => button.closest(".tools-undo").replaceChildren());

delegate("click", "[data-tool-action]", async (button) => {
  const { toolAction } = button.dataset;
  const isDone = await post(`${button.closest("[data-tool]").dataset.tool}/${toolAction}/`, { open: openId() });
  if (isDone && toolAction === "delete") document.querySelector(".tool-undo:last-child .link-button")?.focus();
});

delegate("keydown", "#tool-search, .tool-row", (element, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    const stops = [document.getElementById("tool-search"), ...listedRows()];
    const next = stops[stops.indexOf(element) + step];
    (next?.querySelector(event.target.type === "checkbox" ? "input" : "a") ?? next)?.focus();
  } else if (element.value && event.key === "Enter" && !event.ctrlKey && !event.metaKey) {
    listedRows()[0]?.querySelector("a").click();
  } else if (element.value && event.key === "Escape") {
    element.value = "";
    refreshList();
  } else {
    return;
  }
  event.preventDefault();
}, true);

const sidebar = document.getElementById("tools")?.parentElement;
// A morph removes `hidden` and `aria-current`, since the server's markup has neither.
if (sidebar) new MutationObserver(refreshList).observe(sidebar, { childList: true, subtree: true, attributeFilter: ["hidden", "aria-current"] });
