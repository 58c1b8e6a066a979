// What is typed in a lane is not on the server until it is sent, so the tab keeps it through repaints and reloads.
import { delegate } from "./events.js";

const keyOf = (field) => `typed:${location.pathname}${field.id}`;
const propertyOf = (field) => (field.type === "checkbox" ? "checked" : "value");
// Also here, because storage may be full or switched off.
const typed = new Map();

function recall(key) {
  try {
    return typed.get(key) ?? JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

export const wasTyped = (field) => recall(keyOf(field)) !== null;

function isBrokenJson(text) {
  if (!/^\s*[{[]/.test(text)) return false;
  try {
    JSON.parse(text);
    return false;
  } catch {
    return true;
  }
}

function checkJson(field) {
  const note = field.parentElement.querySelector("[data-json-note]");
  if (!note) return;
  const text = isBrokenJson(field.value) ? "Not valid JSON, so it is sent as text." : "";
  if (note.textContent !== text) note.textContent = text;
}

export function remember(field) {
  const value = field[propertyOf(field)];
  typed.set(keyOf(field), value);
  checkJson(field);
  try {
    sessionStorage.setItem(keyOf(field), JSON.stringify(value));
  } catch {
    // It then lasts until the next reload.
  }
}

function restore() {
  for (const field of document.querySelectorAll("[data-typed]")) {
    const value = recall(keyOf(field));
    if (value !== null && field[propertyOf(field)] !== value) field[propertyOf(field)] = value;
    checkJson(field);
  }
}

delegate("input", "[data-typed]", remember);
document.addEventListener("repainted", restore);
restore();
