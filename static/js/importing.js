// Choosing among the tools of an import, and the hint over a worked example.
import { delegate } from "./events.js";
import { openPanel } from "./panels.js";
import { acceptDrops } from "./source.js";

const importForm = () => document.querySelector("form.import");
const boxesOf = (form, rows = "li") => [...form.querySelectorAll(`.candidates > ${rows} [name=chosen]`)];

function showCount(form) {
  const button = form.querySelector("[data-import]");
  if (!button) return;
  const count = boxesOf(form).filter((box) => box.checked).length;
  button.disabled = !count;
  button.textContent = `Import ${count.toLocaleString("en")} ${count === 1 ? "tool" : "tools"}`;
  const shown = boxesOf(form, "li:not([hidden])");
  const all = form.querySelector("[data-choose-all]");
  all.checked = shown.every((box) => box.checked);
  all.indeterminate = !all.checked && shown.some((box) => box.checked);
}

delegate("input", "form.import", (form, { target }) => {
  if (target.matches("[data-choose-all]")) {
    for (const box of boxesOf(form, "li:not([hidden])")) box.checked = target.checked;
  } else if (target.matches("[data-filter-candidates]")) {
    const wanted = target.value.trim().toLowerCase();
    for (const box of boxesOf(form)) box.closest("li").hidden = !box.parentElement.textContent.toLowerCase().includes(wanted);
  }
  showCount(form);
});

// Enter in a form's one-line field would submit it.
delegate("keydown", "[data-filter-candidates]", (_, event) => event.key === "Enter" && event.preventDefault());
document.addEventListener("source-previewed", ({ detail }) => showCount(detail.form));
document.addEventListener("panel-changed", ({ detail }) => detail.host.querySelector("form.import [name=text]")?.focus());

delegate("click", "[data-end-lesson]", (button) => {
  button.closest(".banner").remove();
  const url = new URL(location);
  url.searchParams.delete("example");
  history.replaceState(null, "", url);
});

if (document.body.matches(".workspace:not([data-readonly])")) {
  acceptDrops(async () => {
    if (!importForm()) await openPanel("tools-import/");
    return importForm();
  });
  const example = new URLSearchParams(location.search).get("example");
  if (/^[a-z-]+$/.test(example ?? "")) htmx.ajax("GET", `/examples/${example}/lesson/`, { swap: "none" });
}
