// The sheet, the dock and the dialog. What the first two show is kept in the page's address, so it survives a reload.
import { announce, delegate } from "./events.js";
import { notify } from "./notices.js";
import { applyUpdates, send } from "./requests.js";

const openers = new WeakMap();
let latestRequest = 0;

/** Load an address whose reply fills a panel. If several are under way, the last one asked for wins. */
export async function openPanel(url) {
  const request = ++latestRequest;
  announce("flush-edits");
  try {
    const text = await (await send(url)).text();
    if (request === latestRequest) await applyUpdates(text);
  } catch {
    notify("The server did not answer. Is Toolwire still running?", "error");
  }
}

export function closePanel(host) {
  announce("flush-edits");
  if (host.matches("dialog")) host.close();
  else host.replaceChildren();
}

/** Record what a panel now shows, as an address relative to the session. */
export function rememberAddress(host, address) {
  const url = new URL(location);
  if (address) url.searchParams.set(host.id, address);
  else url.searchParams.delete(host.id);
  history.replaceState(null, "", url);
}

/** On a narrow screen the page scrolls and the dock covers it, so a sheet could open out of sight. */
function bringIntoView(sheet) {
  const dock = document.getElementById("dock");
  if (getComputedStyle(dock).position !== "fixed") return;
  dock.replaceChildren();
  if (!sheet.contains(document.activeElement) || document.activeElement === sheet.firstElementChild) scrollTo(0, 0);
}

function onChange(host) {
  const panel = host.firstElementChild;
  const hasLostFocus = document.activeElement === document.body;
  if (panel && !openers.has(host)) openers.set(host, document.activeElement);
  if (host.matches("dialog")) {
    host.setAttribute("aria-label", panel?.querySelector("h2")?.textContent ?? "");
    if (!panel) host.close();
    else if (!host.open) host.showModal();
  } else if (panel && (hasLostFocus || document.activeElement === openers.get(host))) {
    panel.focus({ preventScroll: true });
  }
  if (panel && host.id === "sheet") bringIntoView(host);
  if (!panel) {
    if (hasLostFocus) openers.get(host)?.focus({ preventScroll: true });
    openers.delete(host);
  }
  rememberAddress(host, host.matches("dialog") ? "" : panel?.dataset.address);
  announce("panel-changed", { host });
}

delegate("click", "a[data-panel]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openPanel(link.href);
});

delegate("click", "[data-close]", (button) => closePanel(button.closest("dialog, [data-panel-host]")));
delegate("close", "dialog[data-panel-host]", (dialog) => dialog.open || dialog.replaceChildren(), true);
delegate("mousedown", "dialog", (dialog, event) => event.target === dialog && event.detail < 2 && dialog.close());

const hosts = [...document.querySelectorAll("[data-panel-host]")];
for (const host of hosts) new MutationObserver(() => onChange(host)).observe(host, { childList: true });

async function restorePanels(query) {
  for (const address of hosts.map((host) => query.get(host.id)).filter(Boolean)) {
    const url = new URL(address, location);
    // The address comes from a link that anyone may have written, so it must stay inside this session.
    if (url.origin === location.origin && url.pathname.startsWith(location.pathname)) await openPanel(url);
  }
}

restorePanels(new URLSearchParams(location.search));
