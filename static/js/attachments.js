// Attaching files. They are uploaded once, and a form then holds a token for each.
import { remember } from "./conversations-typed.js";
import { delegate } from "./events.js";
import { notify } from "./notices.js";
import { applyUpdates, send } from "./requests.js";

const MEGABYTE = 1_000_000;
/** @type {WeakMap<Element, string>} The tokens that each list shows. */
const listed = new WeakMap();

/**
 * Post to an address of the session. Nothing if that failed, which the page then says.
 * @param {string} address
 * @param {FormData} body
 * @param {boolean} isSlow
 */
export async function post(address, body, isSlow) {
  try {
    const response = await send(address, { method: "POST", body }, isSlow);
    if (response.ok) return response;
    await applyUpdates(await response.text());
  } catch {
    notify("The server did not answer. Is Toolwire still running?", "error");
  }
  return undefined;
}

/**
 * @param {string} tokens
 * @param {File[]} files
 * @returns {Promise<{ files: string, html: string } | undefined>}
 */
async function upload(tokens, files) {
  const body = new FormData();
  body.set("files", tokens);
  for (const file of files) body.append("file", file);
  return (await post("files/", body, false))?.json();
}

/**
 * Draw a result box's files, with any that are added.
 * @param {HTMLInputElement} field
 * @param {File[]} files
 */
async function list(field, files = []) {
  const [holder, tokens] = [document.getElementById(`${field.id}-list`), field.value];
  if (!holder || (!files.length && (listed.get(holder) ?? "") === tokens)) return;
  listed.set(holder, tokens);
  const answer = tokens || files.length ? await upload(tokens, files) : { files: "", html: "" };
  if (!answer) return;
  if (field.value !== tokens) {
    // A file was added or removed meanwhile.
    if (files.length) await list(field, files);
    return;
  }
  holder.innerHTML = answer.html;
  listed.set(holder, answer.files);
  field.value = answer.files;
  remember(field);
}

/** @param {Element} inside */
const fieldOf = (inside) => inside.closest("[data-result]")?.querySelector("input[data-files]");

function listAll() {
  for (const field of document.querySelectorAll("input[data-files]"))
    if (field instanceof HTMLInputElement) list(field);
}

delegate("change", "[data-attach]", async (/** @type {HTMLInputElement} */ input) => {
  const [files, limit, field] = [[...(input.files ?? [])], Number(input.dataset.attach), fieldOf(input)];
  const button = input.closest(".attach")?.querySelector("button");
  input.value = "";
  const tooLarge = files.find((file) => file.size > limit * MEGABYTE);
  if (tooLarge) notify(`Nothing was attached: ${tooLarge.name} is over the limit of ${limit} MB.`, "error");
  if (tooLarge || !files.length) return;
  if (field instanceof HTMLInputElement) return list(field, files);
  const answer = await upload("", files);
  if (!answer || !button) return;
  if (!button.isConnected) notify("The history changed meanwhile. Attach the file again.", "error");
  button.setAttribute("hx-vals", JSON.stringify({ action: button.dataset.action, files: answer.files }));
  button.click();
});

delegate("click", "[data-detach]", (/** @type {HTMLElement} */ button) => {
  const field = fieldOf(button);
  if (!(field instanceof HTMLInputElement)) return;
  field.value = field.value
    .split(" ")
    .filter((token) => token !== button.dataset.detach)
    .join(" ");
  remember(field);
  const picker = button.closest("[data-result]")?.querySelector("[data-attach]");
  if (picker instanceof HTMLElement) picker.focus();
  list(field);
});

delegate("click", "[data-give-to-all]", listAll);
document.addEventListener("repainted", listAll);
listAll();
