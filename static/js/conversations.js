// Result boxes: one result for all lanes, and Ctrl+Enter to continue.
import { remember } from "./conversations-typed.js";
import { delegate } from "./events.js";
import { notify } from "./notices.js";

const fieldsOf = (box) => ["textarea", "[type=checkbox]", "[data-files]"].map((selector) => box.querySelector(selector));

function boxesFor(tool, lane) {
  return [...lane.querySelectorAll("[data-result]")].filter((box) => box.dataset.tool === tool);
}

/** Of a lane's calls to the same tool: the one with most arguments in common, then the one in the same place. */
function matchIn(lane, source) {
  const leaves = new Set(source.dataset.leaves.split(" "));
  const place = boxesFor(source.dataset.tool, source.closest("[data-lane]")).indexOf(source);
  const scored = boxesFor(source.dataset.tool, lane).map((box, index) => ({
    box,
    score: 2 * box.dataset.leaves.split(" ").filter((leaf) => leaves.has(leaf)).length + Number(index === place),
  }));
  return scored.sort((a, b) => b.score - a.score)[0]?.box;
}

delegate("click", "[data-give-to-all]", (button) => {
  const source = button.closest("[data-result]");
  const [{ value }, { checked }, { value: tokens }] = fieldsOf(source);
  const lanes = [...document.querySelectorAll("[data-lane]")].filter((lane) => !lane.contains(source));
  const matches = lanes.map((lane) => matchIn(lane, source)).filter(Boolean);
  for (const [text, error, files] of matches.map(fieldsOf)) {
    text.value = value;
    error.checked = checked;
    files.value = tokens;
    for (const field of [text, error, files]) remember(field);
  }
  const count = matches.length;
  notify(count ? `Given to ${count} other lane${count > 1 ? "s" : ""}.` : "No other lane is waiting on this tool.");
});

// Before the page's own shortcut, which would start the conversation again.
delegate("keydown", "[data-typed], #fork", (element, event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (!event.repeat) (element.form ?? element).requestSubmit();
}, true);

// The controls are about to give way to the next turn, and would take the keyboard's place in the page with them.
delegate("submit", "[data-next-turn]", (form) => form.closest(".lane-body").focus({ preventScroll: true }));
