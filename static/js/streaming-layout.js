// Text that streams in at a steady pace is laid out as it comes, and cards.css leaves it so. When much would have to be
// laid out at once, `data-lazy-layout` confines that to what is in view, until the replies have ended.

const MAX_PAGES_IN_FRAME = 40;
/** @type {number | null} */
let pagesInFrame = null;

function isStreaming() {
  return document.querySelector('[data-turn-state="streaming"]') !== null;
}

function makeLazy() {
  document.body.toggleAttribute("data-lazy-layout", isStreaming());
}

function endFrame() {
  pagesInFrame = null;
  if (!isStreaming()) document.body.removeAttribute("data-lazy-layout");
}

document.addEventListener("htmx:ws:after:message:incoming", (event) => {
  if (!(event instanceof CustomEvent)) return;
  if (pagesInFrame === null) requestAnimationFrame(endFrame);
  pagesInFrame = (pagesInFrame ?? 0) + event.detail.message.data.split('class="page"').length - 1;
  if (pagesInFrame > MAX_PAGES_IN_FRAME) makeLazy();
});

// These may change the lanes' width, or hide the lanes and show them again.
addEventListener("resize", makeLazy);
document.addEventListener("panel-changed", makeLazy);
document.addEventListener("enlarged-changed", makeLazy);
