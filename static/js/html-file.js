// The entry of a session's HTML file: the live page's own behaviours, and going from one of its pages to another.
import "./board.js";
import "./copy.js";
import "./dock-enlarge.js";
import "./dock-resize.js";
import { delegate } from "./events.js";
import "./folds.js";
import { showPictures } from "./html-file-server.js";
import "./inspector.js";
import { closePanel, openPanel } from "./panels.js";
import "./traffic.js";

const firstExchange = () => document.querySelector("[data-lane] [data-inspect]")?.getAttribute("href");

function offerReplay() {
  document.getElementById("replay-streams")?.toggleAttribute("hidden", !firstExchange());
}

async function showAddress() {
  for (const host of document.querySelectorAll("[data-panel-host]")) closePanel(host);
  await openPanel(location.hash || "#");
  offerReplay();
}

addEventListener("hashchange", showAddress);
// A link to the page that is shown changes no address, but should still uncover it.
delegate("click", 'a[href^="#"]:not([data-panel])', (/** @type {HTMLAnchorElement} */ link) => {
  if (link.hash === location.hash) showAddress();
});

delegate("click", "#replay-streams", async () => {
  closePanel(document.getElementById("sheet"));
  await openPanel(`${firstExchange()}timeline/`);
  document.querySelector("[data-replay] [data-play]")?.dispatchEvent(new MouseEvent("click"));
});

delegate(
  "toggle",
  "details[open]",
  async (/** @type {Element} */ details) => {
    const lazy = details.querySelector("[data-load]");
    if (lazy) lazy.outerHTML = await (await fetch(lazy.getAttribute("data-load") ?? "")).text();
  },
  true,
);

document.addEventListener("keydown", ({ key }) => {
  const open = [...document.querySelectorAll("#sheet:not(:empty), #dock:not(:empty)")];
  const host = open.find((each) => each.contains(document.activeElement)) ?? open.at(-1);
  if (key === "Escape" && host && !document.querySelector("dialog[open]")) closePanel(host);
});

showPictures();
if (location.hash) showAddress();
else offerReplay();
