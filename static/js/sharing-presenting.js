// Presenter mode: large type and no editor. On the owner's page it also tells viewers where the presenter is.
import { closePanel } from "./panels.js";
import { send } from "./requests.js";

// The page's address changes with no event, and looking this often also paces a dragged scrubber.
const LOOK_MS = 250;
// The server forgets a position that is not repeated.
const REPEAT_MS = 10_000;
const button = document.querySelector("[data-present]");
// Kept for the tab, so that the mode outlasts a reload and a visit to an earlier run.
const storageKey = `presenting ${location.pathname}`;
let told = { position: null, at: 0 };
let isTelling = false;
// Counts what the presenter has sent. It is part of the position, so it also calls back a viewer who is looking around.
let round = 0;
let lastRun = shownRun();

function shownRun() {
  return document.getElementById("question")?.dataset.run;
}

function isPresenting() {
  return document.documentElement.hasAttribute("data-presenting");
}

function setPresenting(isOn) {
  document.documentElement.toggleAttribute("data-presenting", isOn);
  button.setAttribute("aria-pressed", isOn);
  if (isOn) sessionStorage.setItem(storageKey, "on");
  else sessionStorage.removeItem(storageKey);
}

/** New answers are coming, and on a phone any panel would hide them. */
function beginRound() {
  if (!isPresenting()) return;
  round += 1;
  for (const name of ["sheet", "dock"]) closePanel(document.getElementById(name));
}

function currentPosition() {
  const query = new URLSearchParams(location.search);
  query.set("round", round);
  return String(query);
}

function post(position) {
  const body = new URLSearchParams(position === null ? {} : { position });
  return send(button.dataset.present, { method: "POST", body, keepalive: true }, true);
}

async function tellViewers() {
  const position = isPresenting() ? currentPosition() : null;
  const isDue = position !== told.position || (position !== null && Date.now() - told.at > REPEAT_MS);
  if (isTelling || !isDue) return;
  isTelling = true;
  told = { position, at: Date.now() };
  // The socket's banner already says when the server is down.
  await post(position).catch(() => {});
  isTelling = false;
}

if (button) {
  setPresenting(sessionStorage.getItem(storageKey) !== null);
  button.addEventListener("click", () => setPresenting(!isPresenting()));
}

if (button?.dataset.present) {
  setInterval(tellViewers, LOOK_MS);
  document.addEventListener("sent", beginRound);
  // A run may be started in another tab, where the presenter edits.
  document.addEventListener("repainted", () => {
    if (shownRun() !== lastRun) beginRound();
    lastRun = shownRun();
  });
  addEventListener("pagehide", () => isPresenting() && post(null));
}
