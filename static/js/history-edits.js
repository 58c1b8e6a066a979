// The form of a branch posts only the parts that were edited. The server has the others.

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
function isChanged(field) {
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

document.addEventListener("formdata", (event) => {
  if (!(event instanceof FormDataEvent && event.target instanceof HTMLFormElement)) return;
  for (const part of event.target.querySelectorAll(".history-part")) {
    const fields = [...part.querySelectorAll("input"), ...part.querySelectorAll("textarea")];
    if (fields.some(isChanged)) continue;
    for (const field of fields) event.formData.delete(field.name);
  }
});
