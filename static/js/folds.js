// A long history is folded. A fold opens in its place, so nothing that was typed around it is touched.
import { delegate } from "./events.js";
import { notify } from "./notices.js";
import { applyUpdates, send } from "./requests.js";

/**
 * @param {HTMLElement} control
 * @param {string | undefined} entry The number of the first entry to show.
 */
async function unfold(control, entry) {
  const fold = control.closest("[data-fold]");
  if (!(fold instanceof HTMLElement) || fold.ariaBusy) return;
  const url = `${fold.dataset.fold}${entry ? `&entry=${entry}` : ""}`;
  const form = fold.closest("form");
  fold.ariaBusy = "true";
  try {
    const response = await send(url, form ? { method: "POST", body: new FormData(form) } : {}, true);
    const text = await response.text();
    // An editor that was drawn again meanwhile may number its entries differently.
    if (fold.isConnected) await applyUpdates(text);
  } catch {
    notify("The server did not answer. Is Toolwire still running?", "error");
  } finally {
    fold.ariaBusy = null;
  }
}

delegate("click", "[data-unfold]", (/** @type {HTMLElement} */ button) => unfold(button, button.dataset.unfold));

delegate("keydown", "[data-unfold-at]", (/** @type {HTMLInputElement} */ field, /** @type {KeyboardEvent} */ event) => {
  if (event.key === "Enter" && field.reportValidity()) unfold(field, String(field.valueAsNumber));
});

// Typing an entry's number is no edit.
delegate("input", "[data-unfold-at]", (/** @type {Element} */ _, /** @type {Event} */ e) => e.stopPropagation(), true);
