// In a list of tools, a click with Shift gives every listed box from the last one clicked the same state.
import { delegate } from "./events.js";

const ROW = ".tool-rows > li, .candidates > li";
/** @type {HTMLInputElement[]} */
let range = [];
/** @type {HTMLInputElement | null} */
let anchor = null;

/**
 * The boxes that were set along with this one, and itself. Only that one raises `input` and `change`.
 * @param {HTMLInputElement} box
 */
export function tickedWith(box) {
  return box === anchor ? range : [box];
}

/** @param {HTMLInputElement} box */
function rangeTo(box) {
  const rows = box.closest("ul")?.querySelectorAll(":scope > li:not([hidden])") ?? [];
  // One list may offer both to add and to remove, under two names.
  const boxes = [...rows].flatMap((row) => row.querySelector("input") ?? []).filter((each) => each.name === box.name);
  const [from, to] = [anchor ? boxes.indexOf(anchor) : -1, boxes.indexOf(box)];
  return from < 0 ? [box] : boxes.slice(Math.min(from, to), Math.max(from, to) + 1);
}

delegate("click", `:is(${ROW}) input`, (/** @type {HTMLInputElement} */ box, /** @type {MouseEvent} */ event) => {
  range = event.shiftKey ? rangeTo(box) : [box];
  anchor = box;
  for (const each of range) each.checked = box.checked;
});

// Browsers take Shift on a label as a wish to select its text, and then pass no click on to its box.
delegate("mousedown", `:is(${ROW}) label`, (/** @type {Element} */ _, /** @type {MouseEvent} */ event) => {
  if (event.shiftKey) event.preventDefault();
});

delegate("click", `:is(${ROW}) label`, (/** @type {HTMLLabelElement} */ label, /** @type {MouseEvent} */ event) => {
  if (!event.shiftKey || event.target === label.control) return;
  event.preventDefault();
  label.control?.focus();
  label.control?.dispatchEvent(new MouseEvent("click", { bubbles: true, shiftKey: true }));
});
