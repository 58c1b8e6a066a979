// A form with data-autosave="URL" is posted as it is typed in. The header says whether everything is stored.
import { delegate } from "./events.js";
import { applyUpdates, send } from "./requests.js";

const PAUSE_MS = 200;
const RETRY_MS = 3000;
const UNAVAILABLE = 503;
const edited = new Set();
const failed = new Set();
const invalid = new Set();
let inFlight = 0;
let timer;

function showState() {
  const label = document.getElementById("save-state");
  for (const form of invalid) if (!form.isConnected) invalid.delete(form);
  const state = edited.size || inFlight ? "saving" : failed.size || invalid.size ? "unsaved" : "saved";
  if (!label || label.dataset.state === state) return;
  label.dataset.state = state;
  label.textContent = { saving: "Saving…", unsaved: "Not saved", saved: "Saved" }[state];
}

async function save(form, keepalive) {
  inFlight += 1;
  failed.delete(form);
  try {
    const body = new URLSearchParams(new FormData(form));
    const response = await send(form.dataset.autosave, { method: "POST", body, keepalive });
    if (!response.ok) failed.add(form);
    if (response.status === UNAVAILABLE) setTimeout(retry, RETRY_MS);
    if (response.headers.has("X-Unsaved")) invalid.add(form);
    else invalid.delete(form);
    await applyUpdates(await response.text());
  } catch {
    failed.add(form);
    setTimeout(retry, RETRY_MS);
  } finally {
    inFlight -= 1;
    showState();
  }
}

function flush({ keepalive = false } = {}) {
  clearTimeout(timer);
  const forms = [...edited];
  edited.clear();
  for (const form of forms) save(form, keepalive);
}

function retry() {
  for (const form of failed) edited.add(form);
  flush();
}

delegate("input", "form[data-autosave]", (form, event) => {
  edited.add(form);
  showState();
  clearTimeout(timer);
  if (event.target.matches("select, [type=checkbox], [type=radio]")) flush();
  else timer = setTimeout(flush, PAUSE_MS);
});

delegate("submit", "form[data-autosave]", (form, event) => {
  event.preventDefault();
  flush();
});

delegate("click", "[data-overwrite]", (button) => {
  document.body.dataset.revision = button.dataset.overwrite;
  document.getElementById("banner").replaceChildren();
  retry();
});

delegate("click", "[data-reload]", () => {
  failed.clear();
  location.reload();
});

document.addEventListener("flush-edits", () => flush());
document.addEventListener("panel-changed", showState);
addEventListener("beforeunload", (event) => {
  flush({ keepalive: true });
  if (failed.size) event.preventDefault();
});

// A browser that ignores `blocking="render"` lets the page be typed in before this script has arrived.
for (const field of document.querySelectorAll("form[data-autosave] :is(textarea, input:not([type]))")) {
  if (field.value !== field.defaultValue) field.dispatchEvent(new Event("input", { bubbles: true }));
}
