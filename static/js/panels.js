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

/** Keep a value in the page's address. What changed last comes last, which tells which panel is in front. */
export function remember(name, value) {
  const url = new URL(location);
  if ((url.searchParams.get(name) ?? "") === (value ?? "")) return;
  url.searchParams.delete(name);
  if (value) url.searchParams.append(name, value);
  history.replaceState(null, "", url);
}

/** Record what a panel now shows, as an address relative to the session. */
export function rememberAddress(host, address) {
  remember(host.id, address);
}

/** Whether the screen is so narrow that the dock covers the page. */
export function dockCoversPage() {
  return getComputedStyle(document.getElementById("dock")).position === "fixed";
}

/** The names of the panels in a query, with the one in front last. */
export function panelsIn(query) {
  return [...new Set(query.keys())].filter((name) => query.get(name) && hosts.some((host) => host.id === name));
}

/** On a narrow screen the page scrolls and the dock covers it, so a sheet could open out of sight. */
function bringIntoView(sheet) {
  if (!dockCoversPage()) return;
  document.getElementById("dock").replaceChildren();
  if (!sheet.contains(document.activeElement) || document.activeElement === sheet.firstElementChild) scrollTo(0, 0);
}

function onChange(host) {
  const panel = host.firstElementChild;
  const hasLostFocus = document.activeElement === document.body;
  announce("panel-changing", { host });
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
  for (const name of panelsIn(query)) {
    const url = new URL(query.get(name), location);
    // The address comes from a link that anyone may have written, so it must stay inside this session.
    if (url.origin === location.origin && url.pathname.startsWith(location.pathname)) await openPanel(url);
  }
}

export const panelsRestored = restorePanels(new URLSearchParams(location.search));
