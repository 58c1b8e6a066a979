// Starts the tool form when it arrives in the sheet.
import { closePanel } from "./panels.js";
import { withdrawUndo } from "./tools-controls.js";
import { ToolForm } from "./tools-form.js";
import { refreshList } from "./tools-list.js";
import "./tools-marks.js";

let form = null;

document.addEventListener("panel-changed", () => {
  const element = document.getElementById("tool-form");
  if (element === (form?.element ?? null)) return;
  withdrawUndo();
  if (element) uncover();
  form = element && new ToolForm(element);
  refreshList();
  document.querySelector(".tool-row[aria-current]")?.scrollIntoView({ block: "nearest", container: "nearest" });
});

document.addEventListener("pointed-at", ({ detail }) => detail.name === "tool-parameters" && form?.showMistake());

/** A link to a field may sit in the dialog, or in a dock that fills a narrow screen. */
function uncover() {
  const [dialog, dock] = ["dialog", "dock"].map((id) => document.getElementById(id));
  if (dialog.open) closePanel(dialog);
  if (getComputedStyle(dock).position === "fixed") closePanel(dock);
}
