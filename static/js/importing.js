// Choosing among the tools of an import, and the hint over a worked example.
import { delegate } from "./events.js";
import { tickedWith } from "./tick-ranges.js";

// By form: what was chosen, under each control's data-choice. The preview is drawn anew whenever the text changes.
const choices = new WeakMap();
const boxesOf = (form, rows = "li") => [...form.querySelectorAll(`.candidates > ${rows} [name=chosen]`)];

function showCount(form) {
  const button = form.querySelector("[data-import]");
  if (!button) return;
  const wanted = form.querySelector("[data-filter-candidates]")?.value.trim().toLowerCase() ?? "";
  for (const box of boxesOf(form)) {
    // A box that is disabled is not posted, so only what is listed is imported.
    box.disabled = box.closest("li").hidden = !box.parentElement.textContent.toLowerCase().includes(wanted);
  }
  const count = boxesOf(form).filter((box) => box.checked && !box.disabled).length;
  button.disabled = !count;
  button.textContent = `Import ${count.toLocaleString("en")} ${count === 1 ? "tool" : "tools"}`;
  const shown = boxesOf(form, "li:not([hidden])");
  const all = form.querySelector("[data-choose-all]");
  all.checked = shown.every((box) => box.checked);
  all.indeterminate = !all.checked && shown.some((box) => box.checked);
}

function keepChoices(form, controls) {
  if (!choices.has(form)) choices.set(form, new Map());
  for (const control of controls) choices.get(form).set(control.dataset.choice, control.type === "checkbox" ? control.checked : control.value);
}

function restoreChoices(form) {
  for (const control of form.querySelectorAll("[data-choice]")) {
    const choice = choices.get(form)?.get(control.dataset.choice);
    if (choice === undefined) continue;
    if (control.type === "search") control.value = choice;
    else control.checked = control.type === "radio" ? control.value === choice : choice;
  }
  showCount(form);
}

delegate("input", "form.import", (form, { target }) => {
  if (target.matches("[data-choose-all]")) {
    const listed = boxesOf(form, "li:not([hidden])");
    for (const box of listed) box.checked = target.checked;
    keepChoices(form, listed);
  } else if (target.matches("[data-choice]")) {
    keepChoices(form, tickedWith(target));
  }
  showCount(form);
});

// Enter in a form's one-line field would submit it.
delegate("keydown", "[data-filter-candidates]", (_, event) => event.key === "Enter" && event.preventDefault());
document.addEventListener("source-previewed", ({ detail }) => restoreChoices(detail.form));
document.addEventListener("panel-changed", ({ detail }) => detail.host.querySelector("form.import [name=text]")?.focus());

delegate("click", "[data-end-lesson]", (button) => {
  button.closest(".banner").remove();
  const url = new URL(location);
  url.searchParams.delete("example");
  history.replaceState(null, "", url);
});

if (document.body.matches(".workspace:not([data-readonly])")) {
  const example = new URLSearchParams(location.search).get("example");
  if (/^[a-z-]+$/.test(example ?? "")) htmx.ajax("GET", `/examples/${example}/lesson/`, { swap: "none" });
}
