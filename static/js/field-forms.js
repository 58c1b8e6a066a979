// A form with data-autosave="URL" saves each field as it is typed in, and always shows what is not saved yet.
import { delegate } from "./events.js";
import { Field, fieldsOf, isBox, isControl, nameOf, savingForms } from "./field-controls.js";
import { discard, editAt, edits, editsIn, flush, keepInTab, leave, record, resume } from "./field-edits.js";

// The stored text that each control had when it was last looked at. Another means that it was drawn again.
const lastStored = new WeakMap();
/** @type {Map<Element, string>} */
const beforeTyping = new Map();
let mustLeave = false;

/**
 * @param {Field} field
 * @param {unknown} [held]
 */
export function typeIn(field, held) {
  const [control] = field.controls;
  if (!beforeTyping.has(control)) beforeTyping.set(control, field.stored);
  // The rows of a schema go back to their earlier values by themselves.
  const mayBeRefused = document.getElementById(`${field.name}-error`) && field.name !== "tool-parameters";
  const isAtOnce = isBox(control) || control instanceof HTMLSelectElement;
  record(field, { earlier: mayBeRefused ? beforeTyping.get(control) : undefined, held, isAtOnce });
}

/** Lay the unsaved edits over forms that have just been drawn. */
export function showEdits() {
  for (const field of savingForms().flatMap(fieldsOf)) {
    const [edit, [control], { stored }] = [editAt(field), field.controls, field];
    if (edit) {
      field.text = edit.text;
      field.showError(edit.outcome?.message ?? "");
    } else if (lastStored.has(control) && lastStored.get(control) !== stored) {
      field.text = stored;
      beforeTyping.delete(control);
      control.dispatchEvent(new Event("field-shown", { bubbles: true }));
    }
    lastStored.set(control, stored);
  }
}

/**
 * The fields that must be drawn, however long or old their texts are.
 * @param {HTMLFormElement} form
 */
export function openedIn(form) {
  const unsaved = [...edits].filter((edit) => edit.address === form.dataset.autosave);
  return [...form.querySelectorAll("textarea"), ...unsaved].map(({ name }) => name);
}

/**
 * Show how a line was read, such as 4096 for 4,096, once that cannot move text under the caret.
 * @param {Field} field
 */
function showAsStored(field) {
  const [control] = field.controls;
  lastStored.set(control, field.stored);
  const isLine = control instanceof HTMLInputElement && !isBox(control);
  if (isLine && !control.matches(":focus") && !editAt(field)) field.text = field.stored;
}

delegate("input", "form[data-autosave]", (/** @type {HTMLFormElement} */ form, /** @type {Event} */ { target }) => {
  if (isControl(target)) typeIn(new Field(form, nameOf(target)));
});

delegate("submit", "form[data-autosave]", (/** @type {Element} */ _, /** @type {Event} */ event) => {
  event.preventDefault();
  flush();
});

document.addEventListener("focusout", ({ target }) => {
  beforeTyping.clear();
  if (isControl(target) && target.form?.dataset.autosave) showAsStored(new Field(target.form, nameOf(target)));
});

// A button in such a form posts none of its fields.
document.addEventListener("formdata", (event) => {
  const form = event.target;
  if (!(event instanceof FormDataEvent && form instanceof HTMLFormElement && form.dataset.autosave)) return;
  for (const control of [...form.elements].filter(isControl)) event.formData.delete(control.name);
  event.formData.set("edit", "");
  for (const name of openedIn(form)) event.formData.append("opened", name);
});

document.addEventListener("field-saved", (event) => event instanceof CustomEvent && showAsStored(event.detail));
document.addEventListener("flush-edits", () => flush());
for (const name of ["updated", "panel-changed", "htmx:after:swap"]) document.addEventListener(name, showEdits);

// Whoever deletes a tool, a lane or a mock has no more use for what was typed in it.
document.addEventListener("answered", (event) => {
  const response = event instanceof CustomEvent && event.detail;
  const removed = response.ok && /^(.*\/)(?:delete|remove|clear)\/$/.exec(new URL(response.url).pathname)?.[1];
  for (const edit of removed ? edits : []) if (edit.address.startsWith(`${removed}save/`)) discard(edit);
});

document.addEventListener("access-ended", () => {
  mustLeave = true;
});

// An earlier run's page has the same path, and must leave the kept edits alone.
if (document.body.dataset.shows) {
  addEventListener("beforeunload", (event) => {
    const isBehindAnother = editsIn("sending").length > 0 && editsIn("waiting").length > 0;
    const isAtRisk = isBehindAnother || editsIn("failed", "invalid", "held", "conflict", "gone").length > 0;
    const isKept = leave();
    if (isAtRisk && !(mustLeave && isKept)) event.preventDefault();
  });
  addEventListener("pagehide", keepInTab);
  resume();
  // A browser that ignores `blocking="render"` lets the page be typed in before this script has arrived.
  for (const field of savingForms().flatMap(fieldsOf)) {
    // A one-line field drops the line breaks of its text.
    if (field.text !== field.stored && field.text !== field.stored.replaceAll("\n", "")) typeIn(field);
  }
  showEdits();
  flush();
}
