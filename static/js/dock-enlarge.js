// The dock can take the whole page. It gives the page back as soon as something happens behind it.
import { announce, delegate } from "./events.js";
import { dockCoversPage, panelsRestored, remember } from "./panels.js";

const root = document.documentElement;
const dock = document.getElementById("dock");
const wasEnlarged = new URLSearchParams(location.search).has("enlarged");

/** Whether the dock has been enlarged on a screen where that makes a difference. */
export function isEnlarged() {
  return root.hasAttribute("data-enlarged") && !dockCoversPage();
}

/** @param {boolean} isWanted */
export function setEnlarged(isWanted) {
  const [panel, button] = [dock?.firstElementChild, document.getElementById("enlarge-dock")];
  const isOn = isWanted && panel instanceof HTMLElement;
  remember("enlarged", isOn ? "1" : "");
  if (isOn === root.hasAttribute("data-enlarged")) return;
  // The focus must not stay on something that is about to be hidden.
  if (isOn && !document.activeElement?.closest("#dock, #enlarge-dock, .topbar")) panel.focus();
  root.toggleAttribute("data-enlarged", isOn);
  button?.setAttribute("aria-pressed", String(isOn));
  announce("enlarged-changed");
}

export function toggleEnlarged() {
  if (dock && !dockCoversPage()) setEnlarged(!isEnlarged());
}

if (dock) {
  delegate("click", "#enlarge-dock", toggleEnlarged);
  document.addEventListener("sent", () => setEnlarged(false));
  // Before the focus moves, since a hidden sheet or opener could not take it.
  document.addEventListener("panel-changing", (event) => {
    const { host } = event instanceof CustomEvent && event.detail;
    const panel = host.firstElementChild;
    if (host === dock ? !panel : host.id === "sheet" && panel) setEnlarged(false);
  });
  panelsRestored.then(() => wasEnlarged && setEnlarged(true));
}
