// Keeps the mark beside each tool current. Any saved edit may change one, since the marks also depend on the lanes.
import { send } from "./requests.js";

// Typing saves five times a second, and the marks need not keep up with that.
const PAUSE_MS = 300;
let isAsking = false;
let isStale = false;
let timer = 0;

/** @typedef {{ tone: string, label: string, address: string }} Mark */

/** @param {Record<string, Mark>} marks */
function paint(marks) {
  const icons = document.querySelector("template#tool-mark-icons");
  if (!(icons instanceof HTMLTemplateElement)) return;
  for (const link of document.querySelectorAll(".tool-mark")) {
    const mark = marks[link.parentElement?.dataset.tool ?? ""];
    if (!mark || !(link instanceof HTMLAnchorElement)) continue;
    if (link.title === mark.label && link.dataset.tone === mark.tone && link.getAttribute("href") === mark.address)
      continue;
    const icon = icons.content.querySelector(`[data-for="${mark.tone}"] > svg`);
    if (icon) link.replaceChildren(icon.cloneNode(true));
    link.dataset.tone = mark.tone;
    link.title = mark.label;
    link.href = mark.address;
  }
}

/** One request at a time: edits that land meanwhile are covered by one more. */
async function refresh() {
  const url = document.getElementById("tools")?.dataset.url;
  isStale = isAsking;
  if (!url || isAsking) return;
  isAsking = true;
  try {
    const response = await send(`${url}marks/`);
    if (response.ok) paint(await response.json());
  } catch {
    // The page already says when the server is gone, and the next edit tries again.
  } finally {
    isAsking = false;
    if (isStale) refresh();
  }
}

function refreshSoon() {
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS);
}

document.addEventListener("saved", refreshSoon);
// A long list can take more than the pause to be drawn.
document.addEventListener("htmx:after:swap", (event) => {
  if (event.target instanceof Element && event.target.matches("#tools, #tool-rows, .sidebar")) refreshSoon();
});
refresh();
