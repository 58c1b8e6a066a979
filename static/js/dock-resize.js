import { delegate } from "./events.js";

const STEP_PERCENT = 5;

function resize(handle, percent) {
  const height = Math.round(Math.min(handle.ariaValueMax, Math.max(handle.ariaValueMin, percent)));
  handle.ariaValueNow = height;
  handle.parentElement.style.setProperty("--dock-height", `${height}%`);
}

delegate("pointerdown", "[data-resize-dock]", (handle, event) => {
  event.preventDefault();
  handle.setPointerCapture(event.pointerId);
});

delegate("pointermove", "[data-resize-dock]", (handle, event) => {
  if (!handle.hasPointerCapture(event.pointerId)) return;
  const stage = handle.parentElement.getBoundingClientRect();
  resize(handle, (100 * (stage.bottom - event.clientY)) / stage.height);
});

delegate("keydown", "[data-resize-dock]", (handle, event) => {
  const step = { ArrowUp: STEP_PERCENT, ArrowDown: -STEP_PERCENT }[event.key];
  if (!step) return;
  event.preventDefault();
  resize(handle, Number(handle.ariaValueNow) + step);
});
