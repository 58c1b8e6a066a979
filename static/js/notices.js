// Notices go away by themselves, unless they report an error.
import { delegate } from "./events.js";

const SHOWN_MS = 8000;
const notices = document.getElementById("notices");
const overDialog = Object.assign(document.createElement("div"), { className: "notices", role: "status" });
const known = new WeakSet();

export function notify(message, tone = "info") {
  const notice = document.getElementById("notice-template").content.firstElementChild.cloneNode(true);
  notice.dataset.tone = tone;
  notice.firstElementChild.textContent = message;
  showNotice(notice);
  return notice;
}

/** A modal dialog covers the rest of the page and makes it inert, so notices move into it for the while. */
function placeNotices() {
  const panel = document.querySelector("dialog[open] > .panel");
  if (panel && overDialog.parentElement !== panel) panel.append(overDialog);
  const [from, to] = panel ? [notices, overDialog] : [overDialog, notices];
  if (from.children.length) to.append(...from.children);
}

export function showNotice(notice) {
  notices.append(notice);
}

new MutationObserver((changes) => {
  for (const notice of changes.flatMap((change) => [...change.addedNodes]).filter((node) => node.dataset && !known.has(node))) {
    known.add(notice);
    if (notice.matches(".question")) continue;
    for (const other of [...notices.children, ...overDialog.children]) {
      if (other !== notice && other.textContent === notice.textContent) other.remove();
    }
    if (notice.dataset.tone !== "error") setTimeout(() => notice.remove(), SHOWN_MS);
  }
  placeNotices();
}).observe(notices, { childList: true });

document.addEventListener("panel-changed", placeNotices);
delegate("click", "[data-dismiss]", (button) => button.closest(".notice").remove());
