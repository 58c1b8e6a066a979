// A lane as it stood at one frame. It stands in its turn on the board, or in the dock when that turn is out of sight.
// The board is repainted by the server, which knows nothing of it, so it is put back whenever it is lost.
const moments = new Map();
// Here the dock covers the board.
const narrow = matchMedia("(max-width: 800px)");

/** Return whether it had to be moved. */
function place(view, exchange) {
  const cards = document.getElementById(`x${exchange}-cards`);
  if (cards && !narrow.matches && !document.querySelector("#sheet:not(:empty), [data-enlarged]")) {
    if (view.nextElementSibling === cards) return false;
    cards.before(view);
  } else {
    const slot = document.querySelector("[data-moment-slot]");
    if (view.parentElement === slot) return false;
    slot?.append(view);
  }
  return true;
}

function placeAll() {
  for (const [exchange, view] of moments) if (place(view, exchange)) reveal(view);
}

/** Scroll each buffer to its end, and the lane to what the frame wrote. The page itself stays still. */
function reveal(view) {
  for (const box of view.querySelectorAll(".arguments")) box.scrollTop = box.scrollHeight;
  const lane = view.closest(".lane-body");
  // In a replay, a turn that has not begun must not pull the lane away from the one that is playing.
  if (!lane || view.children.length === 1) return;
  const target = view.querySelector(".arguments:has([aria-current])") ?? view.lastElementChild;
  const [inner, outer] = [target.getBoundingClientRect(), lane.getBoundingClientRect()];
  if (inner.bottom > outer.bottom) lane.scrollTop += inner.bottom - outer.bottom + 8;
  else if (inner.bottom < outer.top + 48) lane.scrollTop += inner.top - outer.top - 80;
}

/** Replace an element's content, keeping the focus and the open disclosures that have ids. */
export function refill(element, html) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  const opened = [...element.querySelectorAll("details[open][id]")].map((details) => details.id);
  element.innerHTML = html;
  for (const id of opened) document.getElementById(id)?.toggleAttribute("open", true);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

export function showMoment(exchange, html, frame = null) {
  // No repaint holds a figure, so none is ever morphed into this one.
  const view = moments.get(exchange) ?? Object.assign(document.createElement("figure"), { className: "moment" });
  moments.set(exchange, view);
  view.dataset.exchange = exchange;
  refill(view, html);
  for (const span of view.querySelectorAll(`span[data-frame="${frame}"]`)) span.setAttribute("aria-current", "true");
  place(view, exchange);
  reveal(view);
}

export function removeMoment(exchange) {
  moments.get(exchange)?.remove();
  moments.delete(exchange);
}

export function removeMoments() {
  for (const exchange of moments.keys()) removeMoment(exchange);
}

const lanes = document.getElementById("lanes");
if (lanes) new MutationObserver(placeAll).observe(lanes, { childList: true, subtree: true });
narrow.addEventListener("change", placeAll);
document.addEventListener("panel-changed", placeAll);
document.addEventListener("enlarged-changed", placeAll);
