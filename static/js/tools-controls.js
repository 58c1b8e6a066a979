// Ties a control to the schema. What was typed stays in the control, right or wrong, until the stored value changes.
import { notify } from "./notices.js";
import { Mistake } from "./tools-values.js";

const shown = new WeakMap();
const errors = new WeakMap();
let errorCount = 0;

export const stamp = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export function controlsIn(element) {
  return Object.fromEntries([...element.querySelectorAll("[data-control]")].map((control) => [control.dataset.control, control]));
}

function setError(control, message) {
  errors.get(control)?.remove();
  control.ariaInvalid = message ? "true" : null;
  control.removeAttribute("aria-describedby");
  if (!message) return;
  const error = Object.assign(document.createElement("p"), { id: `param-error-${++errorCount}`, className: "field-error", role: "alert", textContent: message });
  control.setAttribute("aria-describedby", error.id);
  control.closest(".param").querySelector(".param-notes").prepend(error);
  errors.set(control, error);
}

export function showText(store, control, text) {
  if (shown.get(control) === text) return;
  shown.set(control, text);
  if (control === store.source) return;
  control.value = text;
  setError(control, "");
}

export function setHidden(element, isHidden, control = element) {
  element.hidden = isHidden;
  if (isHidden && control.ariaInvalid) {
    setError(control, "");
    shown.delete(control);
  }
}

/** Call `edit` with a copy of the schema on each input. After a Mistake, the value from before the typing is stored. */
export function bind(store, control, edit) {
  control.addEventListener("input", () => {
    setError(control, "");
    try {
      store.change(edit, control);
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      setError(control, error.message);
      store.change(() => {}, control);
    }
  });
}

/** Make one whole change, as a button does. Returns what `edit` returns, or nothing if it was refused. */
export function attempt(store, edit) {
  try {
    return store.change(edit);
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    notify(error.message, "error");
    return undefined;
  }
}

/** A notice with an Undo for the latest step. It is withdrawn when the schema changes again. */
export function offerUndo(store, message) {
  const notice = notify(message);
  const button = Object.assign(document.createElement("button"), { type: "button", className: "link-button tool-undo-offer", textContent: "Undo" });
  button.addEventListener("click", () => store.undo());
  notice.firstElementChild.after(button);
}

export function withdrawUndo() {
  for (const button of document.querySelectorAll(".tool-undo-offer")) button.closest(".notice").remove();
}
