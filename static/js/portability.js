// Keeps the portability grid current. Its choices live in one form, and only the parts that changed are repainted.
import { delegate } from "./events.js";
import { closePanel, dockCoversPage, rememberAddress } from "./panels.js";
import { applyUpdates, send } from "./requests.js";

const PAUSE_MS = 200;
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const byId = (id) => document.getElementById(id);
const cellLink = (cell) => byId("grid-table")?.querySelector(`[data-cell="${CSS.escape(cell)}"]`);
let isRefreshing = false;
let isStale = false;
let shownCell = "";
let timer;

function reveal(change) {
  for (const side of ["authored", "sent"]) {
    const pane = byId(`grid-${side}`);
    if (!pane) continue;
    pane.querySelector("[data-revealed]")?.removeAttribute("data-revealed");
    const line = pane.querySelector(`[data-pointer="${CSS.escape(change?.dataset[side] || "-")}"]`);
    line?.toggleAttribute("data-revealed", true);
    pane.scrollTop = ((line ?? pane.querySelector("[data-mark]"))?.offsetTop ?? 0) - pane.clientHeight / 3;
  }
}

function showOpenCell(form) {
  const cell = form.elements.cell.value;
  const link = cellLink(cell);
  byId("grid-table").querySelector("[aria-current]")?.removeAttribute("aria-current");
  link?.setAttribute("aria-current", "true");
  if (link && cell !== shownCell && !isStale && !byId("grid-cell").hidden) {
    link.scrollIntoView({ block: "nearest", inline: "nearest" });
    reveal(byId("grid-cell").querySelector("[data-authored]"));
  }
  if (!isStale) shownCell = cell;
}

/** One request at a time: edits that land meanwhile are covered by one more. */
async function refresh() {
  const form = byId("grid-choices");
  isStale = isRefreshing;
  if (!form || isRefreshing) return;
  isRefreshing = true;
  try {
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    rememberAddress(byId("dock"), `portability/?${query}`);
    query.set("seen", byId("grid-table").dataset.digest);
    const text = await (await send(`${form.dataset.refresh}?${query}`)).text();
    if (form.isConnected) {
      await applyUpdates(text);
      showOpenCell(form);
    }
  } catch {
    // The page already says when the server is gone, and the next edit tries again.
  } finally {
    isRefreshing = false;
    if (isStale) refresh();
  }
}

function choose(name, value) {
  const control = byId("grid-choices").elements[name];
  if (control.type === "checkbox") control.checked = Boolean(value);
  else control.value = value;
  refresh();
}

async function locate(form) {
  const { value } = form.elements.error;
  const body = new URLSearchParams({ error: value });
  const text = await (await send(form.dataset.locate, { method: "POST", body }, true)).text();
  if (form.isConnected && form.elements.error.value === value) await applyUpdates(text);
}

delegate("change", "#grid-choices", refresh);
document.addEventListener("saved", refresh);

// The button that was pressed is about to go, so the focus moves to the way back.
document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.matches(".grid-fix") && ctx.response?.status === 200) byId("grid-undo")?.querySelector("form:last-child .link-button").focus();
});

document.addEventListener("panel-changed", ({ detail }) => {
  const form = detail.host.querySelector("#grid-choices");
  if (!form) return;
  shownCell = "";
  showOpenCell(form);
});

delegate("click", "#grid-table [data-cell]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  choose("cell", link.dataset.cell);
});

delegate("click", "[data-grid-set]", (button) => {
  if (button.dataset.gridSet === "cell") cellLink(shownCell)?.focus();
  choose(button.dataset.gridSet, button.value);
});

delegate("click", ".grid-changes [data-authored]", (change, event) => {
  if (event.target.matches("[data-reveal]")) event.preventDefault();
  reveal(change);
});

// On a narrow screen the dock covers the page, and would hide the form that these links open.
delegate("click", ".portability a[data-panel], #grid-located a", () => {
  if (dockCoversPage()) closePanel(byId("dock"));
});

delegate("keydown", "#grid-table [data-cell]", (link, event) => {
  if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down, across] = STEPS[event.key];
  const row = link.closest("tr");
  row.parentElement.rows[row.sectionRowIndex + down]?.cells[link.parentElement.cellIndex + across]?.querySelector("a")?.focus();
});

// The grid is one stop for Tab: the cell that was last visited.
delegate("focusin", "#grid-table [data-cell]", (link) => {
  for (const other of link.closest("tbody").querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
  link.tabIndex = 0;
});

delegate("input", "[data-locate]", (form) => {
  clearTimeout(timer);
  timer = setTimeout(locate, PAUSE_MS, form);
});
