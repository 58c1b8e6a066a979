// The editor of a history posts only the parts that were edited. The server has the others.

// A part stays here when its edit is undone, since the server may have saved that edit.
const edited = new WeakSet();

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
function isChanged(field) {
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

document.addEventListener("formdata", (event) => {
  if (!(event instanceof FormDataEvent && event.target instanceof HTMLFormElement)) return;
  for (const part of event.target.querySelectorAll(".history-part")) {
    const fields = [...part.querySelectorAll("input"), ...part.querySelectorAll("textarea")];
    if (fields.some(isChanged)) edited.add(part);
    if (edited.has(part)) continue;
    for (const field of fields) event.formData.delete(field.name);
  }
});
