// The keys that work everywhere. They are listed in _shortcuts.html.
import { inspectLane } from "./board.js";
import { isEnlarged, setEnlarged, toggleEnlarged } from "./dock-enlarge.js";
import { isTyping } from "./events.js";
import { closeMenus } from "./menus.js";
import { closePanel } from "./panels.js";

function closeInnermost(event) {
  if (closeMenus()) return;
  if (isEnlarged()) return setEnlarged(false);
  const host = event.target.closest("[data-panel-host]") ?? document.querySelector("#dock:not(:empty)")
    ?? document.querySelector("#sheet:not(:empty)");
  if (host) closePanel(host);
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.repeat || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.ctrlKey || event.metaKey) {
    const button = document.getElementById({ Enter: "run", ".": "stop-all" }[event.key]);
    if (button) event.preventDefault();
    button?.click();
  } else if (event.key === "Escape") {
    closeInnermost(event);
  } else if (event.key === "?" && !isTyping(event)) {
    document.getElementById("shortcuts").showModal();
  } else if (/^f$/i.test(event.key) && !isTyping(event)) {
    toggleEnlarged();
  } else if (/^[1-8]$/.test(event.key) && !isTyping(event)) {
    const lane = document.querySelectorAll("[data-lane]")[event.key - 1];
    if (lane) inspectLane(lane);
  }
});
