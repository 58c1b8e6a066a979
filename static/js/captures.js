// The capture page: its samples.
import { delegate } from "./events.js";
import { setFile } from "./source.js";

const form = document.querySelector("form.capture");
if (form) {
  // The box may have been filled before this module loaded.
  const [file] = form.elements.file.files;
  if (file || form.elements.text.value) setFile(form, file);
}

delegate("click", "[data-sample]", (button) => {
  form.elements.text.value = document.getElementById(button.dataset.sample).content.textContent;
  setFile(form);
});

delegate("keydown", "form.capture", (_, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
