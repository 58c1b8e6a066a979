// The capture page: its samples, and drops anywhere on it.
import { delegate } from "./events.js";
import { acceptDrops, setFile } from "./source.js";

const form = document.querySelector("form.capture");
if (form) acceptDrops(() => form);

delegate("click", "[data-sample]", (button) => {
  form.elements.text.value = document.getElementById(button.dataset.sample).content.textContent;
  setFile(form);
});

delegate("keydown", "form.capture", (_, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
