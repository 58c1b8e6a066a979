// A file that is dropped on any page, or a paste outside a text box, goes to the place that reads such things.
import { post } from "./attachments.js";
import { carry, takeCarried } from "./carrying.js";
import { isTyping } from "./events.js";
import { notify } from "./notices.js";
import { openPanel } from "./panels.js";
import { give, LARGEST_UPLOAD } from "./source.js";

/** @type {Record<string, string>} */
const FORMS = {
  tools: "form.import",
  cases: "form.case-source",
  traffic: "form.capture",
  session: "form:has(#session-file)",
};
// A visitor who cannot make sessions has no such link, and nowhere to put anything.
const address = document.querySelector("[data-drops]")?.getAttribute("data-drops");

/** @param {string} place */
const formOf = (place) => document.querySelector(FORMS[place]);

/**
 * @param {string} place
 * @param {File | string} given
 */
function deliver(place, given) {
  const [form, input] = [formOf(place), document.getElementById("session-file")];
  if (!(form instanceof HTMLFormElement)) return;
  if (place === "session" && input instanceof HTMLInputElement) {
    const files = new DataTransfer();
    files.items.add(typeof given === "string" ? new File([given], "the pasted text") : given);
    input.files = files.files;
    form.requestSubmit();
  } else {
    give(form, given);
  }
}

/** @param {File | string} given */
async function take(given) {
  const body = new FormData();
  body.set("file", new Blob([given]).slice(0, LARGEST_UPLOAD), typeof given === "string" ? "paste" : given.name);
  body.set("open", Object.keys(FORMS).find(formOf) ?? "");
  if (typeof given === "string") body.set("pasted", "");
  if (document.body.matches(".workspace[data-shows]")) body.set("editing", "");
  const answer = await (await post(address ?? "", body, true))?.json();
  if (!answer) return;
  if (!answer.place) {
    notify("That paste is not tools, cases, a session or a model’s traffic, so nothing was done with it.");
  } else if (answer.page && !formOf(answer.place)) {
    await carry({ place: answer.place, given }, answer.page);
  } else {
    if (answer.sheet) await openPanel(answer.sheet);
    deliver(answer.place, given);
  }
}

/** @param {DragEvent} event */
const hasFile = (event) => event.dataTransfer?.types.includes("Files");

function listen() {
  document.addEventListener("dragover", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    document.body.toggleAttribute("data-dropping", true);
  });
  document.addEventListener(
    "dragleave",
    (event) => event.relatedTarget || document.body.removeAttribute("data-dropping"),
  );
  document.addEventListener("drop", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    document.body.removeAttribute("data-dropping");
    const [file, ...others] = event.dataTransfer?.files ?? [];
    if (others.length) notify(`One file is read at a time, so only ${file.name} was taken.`);
    if (file) take(file);
  });
  document.addEventListener("paste", (event) => {
    if (event.defaultPrevented || isTyping(event) || document.querySelector("dialog[open]")) return;
    const given = event.clipboardData?.getData("text") || event.clipboardData?.files[0];
    if (given) take(given);
  });
}

async function receive() {
  const carried = await takeCarried();
  if (!carried) return;
  // A sheet opens a moment after its page.
  while (!formOf(carried.place))
    await new Promise((resolve) => document.addEventListener("panel-changed", resolve, { once: true }));
  deliver(carried.place, carried.given);
}

if (address) {
  listen();
  receive();
}
