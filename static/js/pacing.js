// A browser hands over all the messages that came together in one task, as when eight lanes end. This breaks it up.

const SLICE_MS = 10;
/** @type {number | null} */
let sliceBegan = null;

function endSlice() {
  sliceBegan = null;
}

document.addEventListener("htmx:ws:before:message:incoming", (event) => {
  // A hidden tab has nobody to keep waiting, and its timers are slowed.
  if (document.hidden || !(event instanceof CustomEvent)) return;
  if (sliceBegan === null) {
    sliceBegan = performance.now();
    setTimeout(endSlice);
  } else if (performance.now() - sliceBegan > SLICE_MS) {
    event.detail.waitUntil(new Promise((resume) => setTimeout(resume)));
  }
});
