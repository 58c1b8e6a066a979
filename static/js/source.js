// The box that takes a paste or a file. Its form, marked data-source="URL", is previewed as it changes.
import { announce, delegate } from "./events.js";
import { notify } from "./notices.js";
import { applyUpdates, send } from "./requests.js";

const PAUSE_MS = 150;
// A text box freezes the page on more than this, so a larger paste is held as a file.
const LARGEST_TEXT = 500_000;
// Enough for the server to see that a file is past its limit, unless the form gives another in data-largest.
export const LARGEST_UPLOAD = 50_000_001;
let timer;
let pending;

const startOf = (file, size) => (file.size > size ? new File([file.slice(0, size)], file.name) : file);

function previewBody(form) {
  const [body, [file]] = [new FormData(form), form.elements.file.files];
  if (file) body.set("file", startOf(file, LARGEST_UPLOAD));
  return body;
}

async function preview(form) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const pane = form.querySelector("[data-source-preview]");
  pane.ariaBusy = "true";
  try {
    const response = await send(form.dataset.source, { method: "POST", body: previewBody(form), signal }, true);
    const text = await response.text();
    if (form.isConnected) await applyUpdates(text);
    announce("source-previewed", { form });
  } catch {
    if (!signal.aborted) notify("That could not be sent. Is Toolwire running, and is the file still there?", "error");
  }
  if (!signal.aborted) pane.ariaBusy = "false";
}

/** Put a file in the box, or with none, go back to the text, which was kept. */
export function setFile(form, file) {
  const files = new DataTransfer();
  if (file) files.items.add(startOf(file, Number(form.dataset.largest ?? LARGEST_UPLOAD)));
  form.elements.file.files = files.files;
  form.elements.text.hidden = Boolean(file);
  form.querySelector(".source-file").hidden = !file;
  form.querySelector("[data-file-name]").textContent = file ? `${file.name} (${file.size.toLocaleString("en")} bytes)` : "";
  clearTimeout(timer);
  preview(form);
}

/** Put a file in the box, or a paste after what is typed there. */
export function give(form, given) {
  if (typeof given !== "string") return setFile(form, given);
  if (given.length > LARGEST_TEXT) return setFile(form, new File([given], "Pasted text"));
  form.elements.text.value = [form.elements.text.value.trimEnd(), given].filter(Boolean).join("\n");
  setFile(form);
}

delegate("input", "[data-source] [name=text]", (box) => {
  clearTimeout(timer);
  timer = setTimeout(preview, PAUSE_MS, box.form);
});

delegate("paste", "[data-source] [name=text]", (box, event) => {
  const text = event.clipboardData.getData("text");
  const file = text.length > LARGEST_TEXT ? new File([text], "Pasted text") : !text && event.clipboardData.files[0];
  if (!file) return;
  event.preventDefault();
  setFile(box.form, file);
});

delegate("change", "[data-source] [name=file]", (input) => setFile(input.form, input.files[0]));

delegate("click", "[data-remove-file]", ({ form }) => {
  setFile(form);
  form.elements.text.focus();
});

delegate("click", "[data-source] [data-line]", ({ form, dataset }) => {
  const box = form.elements.text;
  const lines = box.value.split("\n", Number(dataset.line));
  const before = [...lines.pop()].slice(0, dataset.column - 1).join("");
  const offset = [...lines, before].join("\n").length;
  // Focus scrolls to the caret only when it is a point.
  box.setSelectionRange(offset, offset);
  box.focus();
  box.setSelectionRange(offset, offset + 1);
});
