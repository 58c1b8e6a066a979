// A result box that holds an MCP result shows it as text and images. To fill one, set its value and raise `input`.
import { post } from "./attachments.js";
import { wasTyped } from "./conversations-typed.js";
import { delegate } from "./events.js";
import { send } from "./requests.js";

const BOX = "[data-result] > textarea";
const PAUSE_MS = 300;
// A longer text is not posted for a keystroke, only when the box is left.
const LONG_CHARACTERS = 20_000;
/** @type {WeakMap<Element, string>} The text that each preview shows. */
const previewed = new WeakMap();
/** @type {Map<string, string | undefined>} By address. Undefined while it loads. */
const prefills = new Map();
/** @type {WeakSet<Element>} */
const beingTyped = new WeakSet();
let timer = 0;

/** Only the server knows what is one. This spares it what plainly is not. */
const mayBeMcp = (/** @type {string} */ text) => /^\s*\{/.test(text) && /"(structuredC|c)ontent"/.test(text);

/** @param {HTMLTextAreaElement} box */
async function preview(box) {
  const [holder, text] = [document.getElementById(`${box.id}-preview`), box.value];
  if (!holder || previewed.get(holder) === text) return;
  previewed.set(holder, text);
  // Laying out a megabyte of Base64 is slow, so a long text gives way at once.
  const isCovered = mayBeMcp(text) && text.length > LONG_CHARACTERS && !beingTyped.has(box);
  const wasInBox = box.matches(":focus") || holder.contains(document.activeElement);
  if (isCovered) holder.innerHTML = '<p class="muted" tabindex="-1" data-reading>Reading the result…</p>';
  if (isCovered && wasInBox) holder.querySelector("p")?.focus();
  const body = new FormData();
  body.set("text", text);
  const html = (mayBeMcp(text) && (await (await post("results/preview/", body, true))?.text())) || "";
  if (previewed.get(holder) !== text) return;
  const hadFocus = box.matches(":focus") || holder.contains(document.activeElement);
  holder.innerHTML = html;
  const toggle = holder.querySelector("button");
  if (toggle && beingTyped.has(box)) toggle.ariaExpanded = "true";
  else if (hadFocus) (toggle ?? box).focus();
}

/**
 * A long prefilled text is not part of the lane's markup. Until it has loaded the box is not posted, and so keeps it.
 * @param {HTMLTextAreaElement} box
 */
function fill(box) {
  const address = box.dataset.textAddress;
  if (!address) return;
  const text = prefills.get(address);
  if (!prefills.has(address)) load(address);
  if (text !== undefined && !wasTyped(box) && box.value !== text) box.value = text;
  box.disabled = text === undefined && !wasTyped(box);
}

/** @param {string} address */
async function load(address) {
  prefills.set(address, undefined);
  try {
    const response = await send(address);
    if (!response.ok) return;
    prefills.set(address, await response.text());
    refresh();
  } catch {
    // The next repaint asks again.
    prefills.delete(address);
  }
}

function refresh() {
  for (const box of document.querySelectorAll(BOX)) {
    if (!(box instanceof HTMLTextAreaElement)) continue;
    fill(box);
    if (!(beingTyped.has(box) && box.matches(":focus"))) preview(box);
  }
}

delegate("input", BOX, (/** @type {HTMLTextAreaElement} */ box, /** @type {Event} */ event) => {
  const isKeystroke =
    event instanceof InputEvent && !/^insertFrom/.test(event.inputType) && (event.data ?? "").length < 20;
  clearTimeout(timer);
  box.disabled = false;
  if (!isKeystroke) {
    beingTyped.delete(box);
    preview(box);
    return;
  }
  beingTyped.add(box);
  if (box.value.length <= LONG_CHARACTERS) timer = setTimeout(preview, PAUSE_MS, box);
});

delegate("focusout", BOX, preview);

delegate("click", "[data-shows-json]", (/** @type {HTMLElement} */ toggle) => {
  toggle.ariaExpanded = String(toggle.ariaExpanded !== "true");
});

// As in the box itself. The page's own shortcut would start the conversation again.
delegate(
  "keydown",
  ".result-preview, [data-result] .attach",
  (/** @type {HTMLElement} */ inside, /** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) inside.closest("[data-result]")?.querySelector("textarea")?.form?.requestSubmit();
  },
  true,
);

delegate("click", "[data-give-to-all]", refresh);
document.addEventListener("repainted", refresh);
refresh();
