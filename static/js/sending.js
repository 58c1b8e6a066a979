// A control with data-sends makes a request to a provider. It saves first, and sends only what the page shows.
import { announce } from "./events.js";
import { editsIn, flush } from "./field-edits.js";
import { notify } from "./notices.js";
import { shownRevision } from "./other-tabs.js";
import { inTurn, request } from "./requests.js";
import { pointAt } from "./save-state.js";

let changesShown = 0;

/** @param {import("./field-edits.js").Edit} edit */
function reasonFor({ state, label }) {
  return `${label} ${state === "invalid" || state === "held" ? "has an error" : "is not saved"}`;
}

/** @param {string} reason */
function refuse(reason) {
  notify(`Nothing was sent, because ${reason}.`, "error").dataset.untilSent = "";
  return new Response(null, { status: 204 });
}

/**
 * @param {string} url
 * @param {RequestInit} options
 */
async function saveAndSend(url, options) {
  const seen = changesShown;
  // What was refused may be right by now, such as a name that another tool has given up.
  flush("failed", "invalid");
  const response = await inTurn(async () => {
    // What was typed after the press belongs to the next one.
    const [unsaved] = editsIn("failed", "invalid", "held", "conflict", "gone");
    if (unsaved) return unsaved;
    if (changesShown !== seen) return refuse("the session has just changed. Check it and try again");
    const revision = shownRevision();
    const headers = { ...options.headers, ...(revision && { "X-Shown-Revision": String(revision) }) };
    for (const notice of document.querySelectorAll("[data-until-sent]")) notice.remove();
    const answer = await request(url, { ...options, headers });
    if (answer.ok && !answer.headers.has("X-Unsaved")) announce("sent");
    return answer;
  });
  if (response instanceof Response) return response;
  pointAt(response);
  return refuse(reasonFor(response));
}

document.addEventListener("other-tab-shown", () => {
  changesShown += 1;
});

document.addEventListener("htmx:before:request", (event) => {
  const { ctx } = event instanceof CustomEvent && event.detail;
  if (ctx.sourceElement.hasAttribute("data-sends")) ctx.fetch = saveAndSend;
});
