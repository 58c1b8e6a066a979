// A recording's page: a click on a row opens the inspector, which marks its row, and P goes to the next problem.
import { delegate, isTyping } from "./events.js";
import { notify } from "./notices.js";
import { openPanel } from "./panels.js";
import { send } from "./requests.js";

function inspectedId() {
  const address = document.querySelector("#dock > [data-address]")?.getAttribute("data-address");
  return /^exchanges\/(\d+)\//.exec(address ?? "")?.[1];
}

function markInspected() {
  const row = document.getElementById(`t${inspectedId()}`);
  for (const other of document.querySelectorAll("#traffic [aria-current]")) other.ariaCurrent = null;
  if (row) row.ariaCurrent = "true";
  return row;
}

async function goToNextProblem() {
  const query = new URLSearchParams(location.search);
  query.set("after", inspectedId() ?? "");
  const response = await send(`next-problem/?${query}`).catch(() => null);
  if (!response?.ok) return notify("The server did not answer. Is Toolwire still running?", "error");
  const { id, dock, page } = await response.json();
  if (id === null) notify("None of these calls has a problem.");
  else if (document.getElementById(`t${id}`)) await openPanel(dock);
  else location.search = `${page}&${new URLSearchParams({ dock })}`;
}

if (document.getElementById("traffic")) {
  delegate("click", "#next-problem", goToNextProblem);
  delegate("click", "tr[data-exchange]", (/** @type {HTMLElement} */ row, /** @type {Event} */ { target }) => {
    const isOnLink = target instanceof Element && target.closest("a");
    if (!isOnLink && getSelection()?.isCollapsed) openPanel(`exchanges/${row.dataset.exchange}/`);
  });
  document.addEventListener("panel-changed", () => markInspected()?.scrollIntoView({ block: "nearest" }));
  // A repaint knows nothing of the mark.
  for (const name of ["htmx:ws:after:message:incoming", "htmx:after:swap"])
    document.addEventListener(name, markInspected);
  document.addEventListener("keydown", (event) => {
    const isForOthers = event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
    if (event.key.toLowerCase() === "p" && !event.repeat && !isForOthers && !isTyping(event)) goToNextProblem();
  });
}
