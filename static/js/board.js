// The lanes: a click opens the inspector, clocks tick, and growing text is followed until the reader scrolls away.
import { delegate } from "./events.js";
import { dockCoversPage, openPanel } from "./panels.js";

const NEAR_END_PX = 24;
const dock = document.getElementById("dock");
const positions = new WeakMap();
const clockStarts = new WeakMap();
let frameRequested = false;

export function inspectLane(lane) {
  const link = [...lane.querySelectorAll("[data-inspect]")].at(-1) ?? lane.querySelector("[data-settings]");
  if (link) openPanel(link.href);
}

delegate("click", "[data-lane]", (lane, { target }) => {
  if (target.closest("a, button, summary, form, label, input, textarea, select") || !getSelection().isCollapsed) return;
  const link = target.closest(".turn")?.querySelector("[data-inspect]");
  const frame = target.closest("[data-frame]")?.dataset.frame;
  if (link) openPanel(frame ? `${link.href}frames/?frame=${frame}` : link.href);
  else inspectLane(lane);
});

/** Lanes that do not all fit scroll, and the dock takes room from them. */
function revealInspectedLane() {
  const subject = /^(exchanges|lanes)\/\w+\//.exec(dock.firstElementChild?.dataset.address ?? "");
  const lane = subject && document.querySelector(`[data-lane] a[href*="${subject[0]}"]`)?.closest("[data-lane]");
  if (lane && !dockCoversPage()) lane.scrollIntoView({ block: "nearest", inline: "nearest" });
}

if (dock) {
  document.addEventListener("panel-changed", revealInspectedLane);
  new ResizeObserver(revealInspectedLane).observe(dock);
}

/** Where a box should be. Asked once a frame: a scroll listener would lay the page out a second time. */
function positionOf(box) {
  const [top, end] = [box.scrollTop, box.scrollHeight - box.clientHeight];
  const last = positions.get(box) ?? { top, end, isAway: false };
  const isAway = (last.isAway || top < last.top - 1) && Math.min(last.end, end) - top > NEAR_END_PX;
  return { top: isAway ? top : end, end, isAway };
}

function follow() {
  frameRequested = false;
  if (!getSelection().isCollapsed) return;
  const boxes = [...document.querySelectorAll('[data-state="streaming"] [data-follow]')];
  // All reads come before all writes, so that the page is laid out once.
  for (const box of boxes) positions.set(box, positionOf(box));
  for (const box of boxes) if (!positions.get(box).isAway) box.scrollTop = positions.get(box).top;
}

document.addEventListener("htmx:ws:after:message:incoming", () => {
  if (!frameRequested) requestAnimationFrame(follow);
  frameRequested = true;
});

// Some models think for a minute before their first byte. The clock shows that the lane is alive.
setInterval(() => {
  for (const clock of document.querySelectorAll("[data-clock]")) {
    if (!clockStarts.has(clock)) clockStarts.set(clock, performance.now());
    const seconds = Math.floor((performance.now() - clockStarts.get(clock)) / 1000);
    if (seconds > 0) clock.textContent = `${seconds} s`;
  }
}, 500);
