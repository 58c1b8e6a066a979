// Notices go away by themselves, unless they report an error.
import { delegate } from "./events.js";

const SHOWN_MS = 8000;
const notices = document.getElementById("notices");

export function notify(message, tone = "info") {
  const notice = document.getElementById("notice-template").content.firstElementChild.cloneNode(true);
  notice.dataset.tone = tone;
  notice.firstElementChild.textContent = message;
  notices.append(notice);
}

new MutationObserver((changes) => {
  for (const notice of changes.flatMap((change) => [...change.addedNodes]).filter((node) => node.dataset)) {
    for (const other of [...notices.children]) {
      if (other !== notice && other.textContent === notice.textContent) other.remove();
    }
    if (notice.dataset.tone !== "error") setTimeout(() => notice.remove(), SHOWN_MS);
  }
}).observe(notices, { childList: true });

delegate("click", "[data-dismiss]", (button) => button.closest(".notice").remove());
