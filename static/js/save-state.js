// Says whether everything that was typed is stored, asks about conflicts, and leads to what is not saved.
import { announce, delegate } from "./events.js";
import { findField } from "./field-controls.js";
import { discard, edits, editsIn, keepOverTheirs } from "./field-edits.js";
import { showNotice } from "./notices.js";
import { openPanel } from "./panels.js";

/** @typedef {import("./field-edits.js").Edit} Edit */

const QUOTED_CHARACTERS = 120;
const LABELS = { saving: "Saving…", unsaved: "Not saved", saved: "Saved" };
/** @type {Map<Edit, HTMLElement>} */
const questions = new Map();

function showState() {
  const [label, link] = ["save-state", "show-unsaved"].map((id) => document.getElementById(id));
  const state = editsIn("waiting", "sending").length ? "saving" : edits.size ? "unsaved" : "saved";
  if (!label || !link || label.dataset.state === state) return;
  label.dataset.state = state;
  label.textContent = LABELS[state];
  link.hidden = state !== "unsaved";
}

/** @param {string} text */
const quote = (text) => `“${text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text}”`;

/** @param {Edit} edit */
function describe(edit) {
  if (edit.state === "gone") return `${edit.label} is not saved, because what it belongs to was removed or rearranged.`;
  const theirs = edit.outcome?.stored ?? "";
  if (edit.name === "tool-parameters") return "Another tab changed the same part of this tool’s schema.";
  const isBox = ["on", ""].includes(theirs) && ["on", ""].includes(edit.text);
  return `Another tab changed ${edit.label}${isBox ? "" : ` to ${quote(theirs)}`}. Yours is ${quote(edit.text)}.`;
}

/**
 * @param {string} textContent
 * @param {() => void} action
 */
function button(textContent, action) {
  const element = Object.assign(document.createElement("button"), { type: "button", className: "button", textContent });
  element.addEventListener("click", action);
  return element;
}

/** @param {Edit} edit */
function ask(edit) {
  const notice = Object.assign(document.createElement("div"), { className: "notice question", tabIndex: -1 });
  const actions = Object.assign(document.createElement("div"), { className: "actions" });
  notice.dataset.state = edit.state;
  notice.append(Object.assign(document.createElement("span"), { textContent: describe(edit) }));
  if (edit.state === "gone") {
    const text = Object.assign(document.createElement("textarea"), { readOnly: true, ariaLabel: "What you typed" });
    text.value = edit.text;
    notice.append(text);
    actions.append(button("Discard it", () => discard(edit)));
  } else {
    actions.append(button("Use the other tab’s", () => discard(edit)));
    actions.append(button("Keep my edit", () => keepOverTheirs(edit)));
  }
  notice.append(actions);
  showNotice(notice);
  return notice;
}

function showQuestions() {
  for (const [edit, notice] of questions) {
    // It stays while the edit is on its way again, since it is likely to come back.
    if (edits.has(edit) && edit.outcome?.state === "conflict" && ["waiting", "sending"].includes(edit.state)) continue;
    if (edits.has(edit) && notice.dataset.state === edit.state && notice.firstChild?.textContent === describe(edit))
      continue;
    notice.remove();
    questions.delete(edit);
  }
  for (const edit of editsIn("conflict", "gone")) if (!questions.has(edit)) questions.set(edit, ask(edit));
}

/** @param {Edit} edit */
export async function pointAt(edit) {
  const question = questions.get(edit);
  if (question) return question.focus();
  if (!findField(edit) && edit.panel) await openPanel(edit.panel);
  const field = findField(edit);
  if (!field) return;
  const dialog = document.querySelector("dialog[open]");
  if (dialog instanceof HTMLDialogElement && !dialog.contains(field.form)) dialog.close();
  field.visible.focus();
  announce("pointed-at", field);
}

document.addEventListener("edits-changed", () => {
  showState();
  showQuestions();
});
delegate("click", "#show-unsaved", () => [...edits].slice(0, 1).forEach(pointAt));
showState();
