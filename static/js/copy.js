// data-copy="SELECTOR" copies an element's text; data-copy-from="URL" copies a download, whole and exact.
import { delegate } from "./events.js";
import { notify } from "./notices.js";

const CONFIRM_MS = 1500;

async function textFor(button) {
  if (button.dataset.copyFrom) {
    const response = await fetch(button.dataset.copyFrom);
    if (!response.ok) throw new Error(response.statusText);
    return response.text();
  }
  const source = document.querySelector(button.dataset.copy);
  return source.value ?? source.textContent;
}

// The clipboard API exists only on HTTPS and localhost, and a team server may be neither.
function copyBySelection(text, near) {
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "visually-hidden" });
  near.after(field);
  field.select();
  document.execCommand("copy");
  field.remove();
  near.focus();
}

delegate("click", "[data-copy], [data-copy-from]", async (button) => {
  try {
    const text = await textFor(button);
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else copyBySelection(text, button);
  } catch {
    notify("Could not copy. Select the text and copy it by hand.", "error");
    return;
  }
  notify("Copied.");
  button.toggleAttribute("data-copied", true);
  setTimeout(() => button.removeAttribute("data-copied"), CONFIRM_MS);
});
