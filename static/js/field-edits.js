// Everything that was typed and is not stored yet. An edit outlives its form, a failed save, a sign-in and a reload.
import { announce } from "./events.js";
import { findField } from "./field-controls.js";
import { applyUpdates, inTurn, request } from "./requests.js";

/**
 * @typedef {object} Edit
 * @property {string} address Where its form is saved.
 * @property {string} name
 * @property {string} label
 * @property {string} panel The address of the panel that shows it, if one does.
 * @property {string} text
 * @property {string} was The stored text that it is an edit of.
 * @property {string} [earlier] The stored text from before this bout of typing, which comes back if the edit is refused.
 * @property {string[]} unconfirmed Texts that were sent with no answer, and so may be stored.
 * @property {"waiting" | "sending" | "failed" | "invalid" | "held" | "conflict" | "gone"} state
 * @property {unknown} [held] What its form shows beyond `text`, and could not turn into a value.
 * @property {Outcome} [outcome]
 *
 * @typedef {{ state: string, stored: string, message: string, kept: string }} Outcome
 * @typedef {{ address: string, name: string }} Place
 */

const PAUSE_MS = 200;
const RETRY_MS = 3000;
const MAX_UNCONFIRMED = 50;
const NOT_FOUND = 404;
const STORAGE_KEY = `edits ${location.pathname}`;
let timer = 0;
let retryTimer = 0;
let isLeaving = false;

/** @type {Set<Edit>} */
export const edits = new Set();

/** @param {Place} place */
export const editAt = ({ address, name }) => [...edits].find((edit) => edit.address === address && edit.name === name);

/** @param {...Edit["state"]} states */
export const editsIn = (...states) => [...edits].filter((edit) => states.includes(edit.state));

/**
 * @param {import("./field-controls.js").Field} field
 * @param {{ earlier?: string, held?: unknown, isAtOnce?: boolean }} options
 */
export function record(field, { earlier, held, isAtOnce }) {
  const { address, name, label, text } = field;
  const panel = field.form.closest("[data-address]")?.getAttribute("data-address") ?? "";
  const edit = editAt(field) ?? { address, name, label, panel, was: field.stored, earlier, unconfirmed: [] };
  edits.add(Object.assign(edit, { text, held, state: /** @type {const} */ ("waiting") }));
  announce("edits-changed");
  clearTimeout(timer);
  if (isAtOnce) flush();
  else timer = setTimeout(flush, PAUSE_MS);
}

/**
 * Send the edits that are waiting, and those in the other states that are named.
 * @param {...Edit["state"]} states
 */
export function flush(...states) {
  clearTimeout(timer);
  for (const edit of editsIn(...states)) edit.state = "waiting";
  for (const address of new Set(editsIn("waiting").map((edit) => edit.address))) inTurn(() => save(address));
}

/** @param {Edit} edit */
export function discard(edit) {
  edits.delete(edit);
  const field = findField(edit);
  if (field && edit.outcome?.state === "conflict") field.stored = edit.outcome.stored;
  if (field) field.text = field.stored;
  field?.showError("");
  announce("edits-changed");
}

/** @param {Edit} edit */
export function keepOverTheirs(edit) {
  if (edit.state !== "conflict" || !edit.outcome) return;
  Object.assign(edit, { was: edit.outcome.stored, earlier: undefined, text: edit.outcome.kept });
  const field = findField(edit);
  if (field) field.text = edit.text;
  edit.state = "waiting";
  flush();
}

/** @param {string} address */
async function save(address) {
  const batch = editsIn("waiting").filter((edit) => edit.address === address);
  if (!batch.length) return;
  const sent = new Map(batch.map((edit) => [edit, edit.text]));
  for (const edit of batch) edit.state = "sending";
  announce("edits-changed");
  try {
    const response = await request(address, { method: "POST", body: bodyOf(batch), keepalive: isLeaving });
    if (response.ok) {
      const { fields, updates } = await response.json();
      for (const [name, outcome] of Object.entries(fields)) settle({ address, name }, outcome, sent);
      await applyUpdates(updates);
    } else {
      fail(sent, response.status);
      if (response.status !== NOT_FOUND) await applyUpdates(await response.text());
    }
  } catch {
    fail(sent, 0);
  }
  announce("edits-changed");
  if (batch.some((edit) => edit.state === "waiting" && edit.text === sent.get(edit))) await save(address);
}

/** @param {Edit[]} batch */
function bodyOf(batch) {
  const body = new URLSearchParams();
  for (const { name, text, was, earlier } of batch) {
    body.append("edit", name);
    body.append(name, text);
    body.append(`was:${name}`, was);
    if (earlier !== undefined && earlier !== was) body.append(`earlier:${name}`, earlier);
  }
  for (const input of findField(batch[0])?.form.querySelectorAll("input") ?? []) {
    if (input.type === "hidden") body.append(input.name, input.value);
  }
  return body;
}

/**
 * @param {Place} place
 * @param {Outcome} outcome
 * @param {Map<Edit, string>} sent
 */
function settle(place, outcome, sent) {
  const [edit, field] = [editAt(place), findField(place)];
  const { state, stored } = outcome;
  if (field && state !== "conflict" && state !== "gone") field.stored = stored;
  if (!edit) {
    if (field) field.text = stored;
    return;
  }
  const isLatest = edit.state === "sending";
  edit.outcome = outcome;
  if (state === "conflict" && edit.unconfirmed.includes(stored)) {
    Object.assign(edit, { was: stored, state: "waiting" });
  } else if (state === "conflict" || state === "gone") {
    if (isLatest) edit.state = state;
  } else if (state === "merged" && (!isLatest || edit.held)) {
    // The field does not show the other tab's change yet, so the next save has to merge it again.
    Object.assign(edit, { was: sent.get(edit), state: isLatest ? "held" : "waiting" });
  } else {
    edit.was = stored;
    if (isLatest && (state === "invalid" || edit.held)) edit.state = state === "invalid" ? state : "held";
    else if (isLatest) edits.delete(edit);
    if (state === "merged") announce("other-tab-shown");
    if (state === "merged" && field) field.text = stored;
  }
  edit.unconfirmed = [];
  field?.showError(outcome.message);
  if (field && !edits.has(edit)) announce("field-saved", field);
}

/**
 * @param {Map<Edit, string>} sent
 * @param {number} status 0 if there was no answer.
 */
function fail(sent, status) {
  for (const [edit, text] of sent) {
    // An answer is lost when a failure begins, so the oldest are the ones to keep.
    edit.unconfirmed = [...new Set([...edit.unconfirmed, text])].slice(0, MAX_UNCONFIRMED);
    if (edit.state === "sending") edit.state = status === NOT_FOUND ? "gone" : "failed";
  }
  clearTimeout(retryTimer);
  const mayPass = status === 0 || status === 401 || status >= 500;
  if (mayPass) retryTimer = setTimeout(flush, RETRY_MS, "failed");
}

/** Send what can still be sent as the page goes, and keep everything for the tab's next visit. */
export function leave() {
  isLeaving = true;
  flush();
  setTimeout(() => {
    isLeaving = false;
  });
  return keepInTab();
}

/** Whether there was room. */
export function keepInTab() {
  try {
    if (edits.size) sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...edits]));
    else sessionStorage.removeItem(STORAGE_KEY);
    return true;
  } catch {
    return false;
  }
}

export function resume() {
  /** @type {Edit[]} */
  const kept = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  sessionStorage.removeItem(STORAGE_KEY);
  for (const edit of kept) edits.add({ ...edit, state: "waiting" });
}
