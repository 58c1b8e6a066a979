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
  // A form that is not saved as it is typed holds a history that the server does not have.
  const form = fold.closest("form:not([data-autosave])");
  fold.ariaBusy = "true";
  try {
    const response = await send(
      url,
      form instanceof HTMLFormElement ? { method: "POST", body: new FormData(form) } : {},
      true,
    );
    const text = await response.text();
    // An editor that was drawn again meanwhile may number its entries differently.
    const isOutdated = Number(response.headers.get("X-Revision") ?? Infinity) < Number(document.body.dataset.revision);
    if (isOutdated && fold.isConnected && !form) setTimeout(unfold, 0, control, entry);
    else if (fold.isConnected) await applyUpdates(text);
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
