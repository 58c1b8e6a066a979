// The models that a host listed: search them, and pick one for the lane.
import { delegate } from "./events.js";

/** @param {HTMLButtonElement} choice */
function pick(choice) {
  const model = document.getElementById("lane-model");
  if (!(model instanceof HTMLInputElement)) return;
  model.value = choice.value;
  model.dispatchEvent(new Event("input", { bubbles: true }));
  model.focus();
  choice.closest("[data-model-list]")?.remove();
}

delegate("input", "[data-model-list]", (/** @type {HTMLElement} */ list) => {
  const words = list.querySelector("input")?.value.toLowerCase().split(/\s+/) ?? [];
  for (const choice of list.querySelectorAll("button")) {
    choice.parentElement?.toggleAttribute("hidden", !words.every((word) => choice.value.toLowerCase().includes(word)));
  }
});

delegate("keydown", "[data-model-list] input", (/** @type {Element} */ search, /** @type {KeyboardEvent} */ event) => {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const first = search.parentElement?.querySelector("li:not([hidden]) > button");
  if (first instanceof HTMLButtonElement) pick(first);
});

delegate("click", "[data-model-list] button", pick);
