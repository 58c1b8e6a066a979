// The open tool form: its rows, its JSON view and the hidden form that saves both, kept in step through one store.
import { withdrawUndo } from "./tools-controls.js";
import { compact, parse, toPath, valueAt } from "./tools-json.js";
import { enableReordering } from "./tools-reorder.js";
import { Row, rowAround } from "./tools-row.js";
import { definitionPaths, referenceTo } from "./tools-schema.js";
import { Source } from "./tools-source.js";
import { Store } from "./tools-store.js";
import { keepLineBreaks } from "./tools-values.js";

const UNFOLDED_ROWS = 50;
// By tool: its history, and JSON that does not parse yet. Both are there again when the tool is reopened.
const earlier = new Map();

export class ToolForm {
  rowsDrawn = 0;
  findings = [];

  constructor(element) {
    this.element = element;
    this.panel = element.parentElement;
    this.authored = parse(this.panel.querySelector("#tool-authored").textContent);
    this.name = element.querySelector("#tool-name");
    this.description = element.querySelector("#tool-description");
    this.name.value = this.authored.get("name");
    this.description.value = this.authored.get("description");
    this.nameAsShown = this.name.value;

    const { entry, maxNesting, pointer } = element.dataset;
    const schema = this.authored.get("parameters");
    const last = earlier.get(entry);
    const resumes = last && compact(last.store.schema) === compact(schema);
    this.store = resumes ? last.store : new Store(schema, Number(maxNesting));
    this.store.endStep();
    this.memory = { store: this.store };
    earlier.set(entry, this.memory);
    this.root = new Row(this, null, null, this.part("root"));
    this.source = new Source(this.part("source"), this.store);
    this.#listen();
    this.#sync();
    this.#readReport();
    if (resumes && last.brokenText) this.source.type(last.brokenText);
    if (pointer !== undefined) this.reveal(toPath(pointer));
  }

  part(name) {
    return this.panel.querySelector(`[data-part="${name}"]`);
  }

  #listen() {
    const { panel, store } = this;
    store.onChange = () => {
      withdrawUndo();
      this.#sync();
      this.#save();
    };
    for (const field of [this.name, this.description]) field.addEventListener("input", () => this.#save());
    panel.addEventListener("schema-broken", () => this.#save());
    panel.addEventListener("focusout", ({ target }) => target === store.source && store.endStep());
    panel.addEventListener("focusin", () => this.#followFocus());
    panel.addEventListener("click", (event) => this.#onClick(event));
    panel.addEventListener("keydown", (event) => this.#onKey(event));
    enableReordering(this.root.element);
    new MutationObserver(() => this.#readReport()).observe(this.part("report"), { childList: true });
  }

  #onClick(event) {
    const { action, reveal } = event.target.closest("[data-action], [data-reveal]")?.dataset ?? {};
    if (reveal !== undefined) {
      event.preventDefault();
      this.reveal(toPath(reveal));
    } else if (action === "undo" || action === "redo") {
      this.store[action]();
    } else if (action === "first-problem") {
      this.reveal(toPath(this.findings.find((finding) => finding.dataset.severity !== "info").dataset.pointer ?? ""));
    } else if (action === "discard" || (action === "format" && !this.source.error)) {
      this.store.endStep();
      this.store.onChange();
      this.source.focusAt([]);
    } else if (action) {
      this.source.focusAt([]);
    }
  }

  #onKey(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    const key = event.key.toLowerCase();
    if (key === "s") this.#save();
    else if (key === "z" && !this.source.error && !event.target.matches("textarea, input:not([type=checkbox])")) this.store[event.shiftKey ? "redo" : "undo"]();
    else return;
    event.preventDefault();
  }

  #sync() {
    const hadFocus = this.panel.contains(document.activeElement);
    this.references = definitionPaths(this.store.schema).map((path) => `ref:${referenceTo(path)}`);
    this.draw(this.root);
    this.root.element.toggleAttribute("data-empty", this.rowsDrawn === 1);
    this.source.sync();
    for (const [action, steps] of [["undo", this.store.past], ["redo", this.store.future]]) {
      this.panel.querySelector(`[data-action=${action}]`).ariaDisabled = String(!steps.length);
    }
    if (hadFocus && document.activeElement === document.body) this.panel.focus({ preventScroll: true });
    this.#followFocus();
  }

  draw(row) {
    this.rowsDrawn = 0;
    row.sync();
    this.#placeFindings();
  }

  /** New rows start unfolded until enough are drawn, so that a huge schema opens at once. */
  mayUnfold() {
    return this.rowsDrawn < UNFOLDED_ROWS;
  }

  #followFocus() {
    const row = rowAround(document.activeElement);
    if (row || !this.element.contains(document.activeElement) || this.name === document.activeElement) this.source.highlight(row?.path ?? []);
  }

  #save() {
    const isBroken = Boolean(this.source.error);
    // An edit in the rows would replace the text that is being mended.
    this.root.element.disabled = isBroken;
    this.memory.brokenText = isBroken && this.source.input.value;
    const form = this.part("save");
    const name = this.name.value === this.nameAsShown ? this.authored.get("name") : this.name.value;
    form.elements["tool-name"].value = compact(name);
    form.elements["tool-description"].value = compact(keepLineBreaks(this.description.value, this.authored.get("description")));
    form.elements["tool-parameters"].value = compact(this.store.schema);
    form.elements["held-back"].value = this.element.querySelector("[aria-invalid]") ? "1" : "";
    form.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #readReport() {
    for (const finding of this.findings) finding.remove();
    this.findings = [...this.part("report").querySelectorAll(".finding")];
    this.#placeFindings();
  }

  #placeFindings() {
    for (const finding of this.findings) {
      const { pointer } = finding.dataset;
      const path = toPath(pointer ?? "");
      // After a rename or a deletion it is out of date, and waits where it is for the next report.
      if (this.element.contains(finding) && valueAt(this.store.schema, path) === undefined) continue;
      const list = pointer === undefined ? this.part("name-findings") : this.root.nearest(path, false).row.notes.lastElementChild;
      if (finding.parentElement !== list) list.append(finding);
    }
  }

  /** Focus the control nearest to `path`, or its place in the JSON view if the form has none. */
  reveal(path) {
    if (this.source.error) return this.source.focusAt([]);
    const { row, steps } = this.root.nearest(path, true);
    const control = path.length ? row.controlFor(steps) : this.name;
    if (!control && valueAt(this.store.schema, path) !== undefined) return this.source.focusAt(path);
    const target = control ?? row.firstControl;
    target.focus({ preventScroll: true, focusVisible: true });
    if (target.matches("input")) target.select();
    target.scrollIntoView({ block: "center" });
  }
}
