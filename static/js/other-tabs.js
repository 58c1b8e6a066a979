// Shows what other tabs change. An element with data-shows says in data-revision how new its content is.
import { announce } from "./events.js";
import { openedIn } from "./field-forms.js";
import { applyUpdates, inTurn, request } from "./requests.js";

// Typing in another tab makes five revisions a second, and a long list of tools takes a while to draw.
const PAUSE_MS = 100;
const RETRY_MS = 3000;
let latest = Number(document.body.dataset.revision);
let isCatchingUp = false;

const editors = () => [...document.querySelectorAll("[data-shows]")].filter((each) => each instanceof HTMLElement);

/** @param {HTMLElement} editor */
const revisionOf = (editor) => Number(editor.dataset.revision);

const staleEditors = () => editors().filter((editor) => revisionOf(editor) < latest);

/** The oldest that any part of the page shows. Nothing on a page that shows an earlier run. */
export const shownRevision = () => (editors().length ? Math.min(...editors().map(revisionOf)) : undefined);

async function redraw() {
  const stale = staleEditors();
  if (!stale.length) return;
  const body = new URLSearchParams(stale.map((editor) => ["shows", editor.dataset.shows ?? ""]));
  const prompt = document.getElementById("prompt");
  if (prompt instanceof HTMLFormElement) {
    for (const key of new FormData(prompt).getAll("shown")) body.append("shown", String(key));
    for (const name of openedIn(prompt)) body.append("opened", name);
  }
  if ("socketDown" in document.body.dataset) body.set("lanes", "");
  const response = await request("redraw/", { method: "POST", body });
  if (!response.ok) throw new Error(response.statusText);
  const text = await response.text();
  // A panel that was closed meanwhile must not be opened, and the one in its place must not be closed.
  if (stale.some((editor) => !editor.isConnected)) return;
  await applyUpdates(text);
  for (const editor of stale) editor.dataset.revision = response.headers.get("X-Revision") ?? "";
  announce("other-tab-shown");
  announce("saved");
}

/** @param {number} [revision] */
async function catchUp(revision = 0) {
  latest = Math.max(latest, revision);
  if (isCatchingUp || document.hidden || !staleEditors().length) return;
  isCatchingUp = true;
  // In its turn, so that a save of this tab's is never painted over with what came before it.
  const pause = await inTurn(redraw).then(
    () => PAUSE_MS,
    () => RETRY_MS,
  );
  setTimeout(() => {
    isCatchingUp = false;
    catchUp();
  }, pause);
}

document.addEventListener("answered", (event) => {
  const { headers } = event instanceof CustomEvent && event.detail;
  const revision = Number(headers.get("X-Revision"));
  for (const editor of headers.has("X-Edited") ? editors() : []) {
    if (revisionOf(editor) === revision - 1) editor.dataset.revision = String(revision);
  }
  catchUp(revision);
});

for (const name of ["panel-changed", "visibilitychange"]) document.addEventListener(name, () => catchUp());

const heading = document.getElementById("session-heading");
if (heading) {
  new MutationObserver(() => {
    document.title = `${heading.textContent} · Toolwire`;
    catchUp(Number(heading.dataset.latest ?? 0));
  }).observe(heading, { attributes: true, characterData: true, childList: true, subtree: true });
}
