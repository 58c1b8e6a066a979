// The inspector in the dock: starts what its tab needs, keeps it current while bytes arrive, and ties it to the lanes.
import { delegate, isTyping } from "./events.js";
import { pause } from "./inspector-fetch.js";
import { Scrubber } from "./inspector-frames.js";
import { removeMoments } from "./inspector-moment.js";
import { Replay } from "./inspector-replay.js";
import { openPanel } from "./panels.js";
import { applyUpdates } from "./requests.js";

const REFRESH_MS = 400;
const isLive = () => document.querySelector("#inspector-head[data-live]") !== null;
let closing = new AbortController();
let player = null;
// The link that loads a tab is replaced with it, and the keyboard should stay where it was.
let usedLink = null;

function hasSelectionIn(element) {
  const selection = getSelection();
  return !selection.isCollapsed && element.contains(selection.anchorNode);
}

async function keepUp(panel, signal) {
  while (isLive()) {
    await pause(REFRESH_MS);
    if (signal.aborted) return;
    if (hasSelectionIn(panel) && !(player instanceof Scrubber)) continue;
    const headers = { "HX-Request": "true", "X-Refresh": "true" };
    const response = await fetch(new URL(panel.dataset.address, location), { headers }).catch(() => null);
    const text = response?.ok && (await response.text().catch(() => null));
    if (signal.aborted || response?.status === 404) return;
    if (!text) continue;
    await applyUpdates(text);
    player?.refresh();
  }
}

function showFocusedFields(panel) {
  for (const line of panel.querySelectorAll(".line[aria-current]")) {
    const pane = line.closest(".panel-body");
    if (pane.scrollHeight === pane.clientHeight) line.scrollIntoView({ block: "center" });
    else pane.scrollTop += line.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
  }
}

document.addEventListener("panel-changed", ({ detail: { host } }) => {
  if (host.id !== "dock") return;
  closing.abort();
  closing = new AbortController();
  removeMoments();
  const [frames, replay] = [host.querySelector("[data-frames]"), host.querySelector("[data-replay]")];
  player = (frames && new Scrubber(frames, closing.signal, isLive)) || (replay && new Replay(replay, closing.signal));
  if (!host.querySelector("#inspector-head")) return;
  if (usedLink) document.getElementById(usedLink)?.focus({ preventScroll: true });
  usedLink = null;
  showFocusedFields(host);
  keepUp(host.firstElementChild, closing.signal);
});

delegate("keydown", "#dock a[data-panel][id]", (link, event) => {
  if (event.key === "Enter") usedLink = link.id;
});

/** How many characters of a buffer come before a point. The server counts code points. */
function offsetAt(buffer, { clientX, clientY }) {
  const position = document.caretPositionFromPoint?.(clientX, clientY);
  const range = position ? new Range() : document.caretRangeFromPoint(clientX, clientY);
  if (position) range.setEnd(position.offsetNode, position.offset);
  // A caret goes to the nearer edge of a character, which for its right half is the next one's place.
  const character = range.cloneRange();
  if (range.endOffset > 0) character.setStart(range.endContainer, range.endOffset - 1);
  const isRightHalf = range.endOffset > 0 && [...character.getClientRects()].some(
    (box) => clientX >= box.left && clientX < box.right && clientY >= box.top && clientY <= box.bottom,
  );
  range.setStart(buffer, 0);
  return [...range.toString()].length - Number(isRightHalf);
}

function openFrame(exchange, place) {
  if (player instanceof Scrubber && player.exchange === exchange) player.goTo(place);
  else openPanel(`exchanges/${exchange}/frames/?${new URLSearchParams(place)}`);
}

// These come before the board's own handler, which would load the inspector afresh.
delegate("click", ".moment", (moment, event) => {
  if (event.target.closest("a, summary")) return;
  event.stopPropagation();
  const frame = event.target.closest("[data-frame]")?.dataset.frame;
  if (event.target.closest("[data-leave-moment]")) player?.leave();
  else if (frame && getSelection().isCollapsed) openFrame(moment.dataset.exchange, { frame });
}, true);

delegate("click", ".cards .arguments :is([data-frame], .page)", (piece, event) => {
  const buffer = piece.closest(".arguments");
  const [, exchange, part] = buffer.id.match(/^x(\d+)-(\d+)-text$/) ?? [];
  if (!exchange || !getSelection().isCollapsed) return;
  event.stopPropagation();
  openFrame(exchange, piece.dataset.frame ? { frame: piece.dataset.frame } : { part, offset: offsetAt(buffer, event) });
}, true);

document.addEventListener("keydown", (event) => {
  const isForOthers = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isTyping(event);
  if (!player || isForOthers || event.target.closest("dialog, .sheet, .sidebar, .menu")) return;
  if (event.key !== " ") player.onKey?.(event);
  else if (!event.target.closest("button, summary, [type=checkbox], [type=radio]")) {
    event.preventDefault();
    if (!event.repeat) player.togglePlay();
  }
});
