// The open tool form: its rows, its JSON view and the hidden fields that save both, kept in step through one store.
import { Field } from "./field-controls.js";
import { editAt, flush } from "./field-edits.js";
import { showEdits, typeIn } from "./field-forms.js";
import { withdrawUndo } from "./tools-controls.js";
import { compact, parse, toPath, valueAt } from "./tools-json.js";
import { enableReordering } from "./tools-reorder.js";
import { Row, rowAround } from "./tools-row.js";
import { definitionPaths, referenceTo } from "./tools-schema.js";
import { Source } from "./tools-source.js";
import { Store } from "./tools-store.js";
import { keepLineBreaks } from "./tools-values.js";

const UNFOLDED_ROWS = 50;
// By tool: its history, which is there again when the tool is reopened.
const earlier = new Map();

export class ToolForm {
  rowsDrawn = 0;
  findings = [];

  constructor(element) {
    this.element = element;
    this.panel = element.parentElement;
    showEdits();
    this.name = element.querySelector("#tool-name");
    this.description = element.querySelector("#tool-description");
    this.strict = element.querySelector("#tool-strict");
    for (const name of ["tool-name", "tool-description", "strict"]) this.#show(name);

    const { entry, maxNesting, pointer } = element.dataset;
    const schema = this.#value("tool-parameters");
    const last = earlier.get(entry);
    this.store = last && compact(last.schema) === compact(schema) ? last : new Store(schema, Number(maxNesting));
    this.store.endStep();
    earlier.set(entry, this.store);
    this.root = new Row(this, null, null, this.part("root"));
    this.source = new Source(this.part("source"), this.store);
    this.#listen();
    this.#sync();
    this.#readReport();
    this.#typeAgain(editAt(this.#field("tool-parameters"))?.held ?? {});
    if (pointer !== undefined) this.reveal(toPath(pointer));
  }

  #field(name) {
    return new Field(this.part("save"), name);
  }

  #value(name) {
    return parse(this.#field(name).text);
  }

  /** Show a field's text, which may have come from another tab. */
  #show(name) {
    if (name === "strict") {
      this.strict.checked = this.#field(name).text !== "";
    } else if (name !== "tool-parameters") {
      const control = name === "tool-name" ? this.name : this.description;
      if (control.value !== this.#value(name)) control.value = this.#value(name);
    } else if (compact(this.#value(name)) !== compact(this.store.schema)) {
      this.store.replace(this.#value(name));
      withdrawUndo();
      this.root.element.disabled = false;
      this.#sync();
    }
  }

  /** Put back what could not be saved when the form was last open. */
  #typeAgain({ json, mistakes = [] }) {
    for (const { path, control: name, text } of mistakes) {
      const control = this.root.nearest(path, true).row.controlNamed(name);
      if (!control) continue;
      control.value = text;
      control.dispatchEvent(new Event("input", { bubbles: true }));
      this.store.endStep();
    }
    if (json !== undefined) this.source.type(json);
  }

  #mistakes() {
    return [...this.root.element.querySelectorAll("[aria-invalid]")].map((control) => ({
      path: rowAround(control).path,
      control: control.dataset.control ?? control.closest("[data-for]").dataset.for,
      text: control.value,
    }));
  }

  /** Lead to what keeps the schema from being saved. */
  showMistake() {
    const [mistake] = this.#mistakes();
    if (mistake && !this.source.error) this.root.nearest(mistake.path, true).row.controlNamed(mistake.control).focus();
    else this.source.focusAt([]);
  }

  part(name) {
    return this.panel.querySelector(`[data-part="${name}"]`);
  }

  #listen() {
    const { panel, store } = this;
    store.onChange = () => {
      withdrawUndo();
      this.#sync();
      this.#saveSchema();
    };
    this.name.addEventListener("input", () => this.#save("tool-name", compact(this.name.value)));
    this.description.addEventListener("input", () => {
      this.#save("tool-description", compact(keepLineBreaks(this.description.value, this.#value("tool-description"))));
    });
    this.strict.addEventListener("input", () => this.#save("strict", this.strict.checked));
    panel.addEventListener("field-shown", ({ target }) => this.#show(target.name));
    panel.addEventListener("schema-broken", () => this.#saveSchema());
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
    if (key === "s") flush("failed");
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

  #saveSchema() {
    const isBroken = Boolean(this.source.error);
    // An edit in the rows would replace the text that is being mended.
    this.root.element.disabled = isBroken;
    const mistakes = this.#mistakes();
    const held = isBroken || mistakes.length ? { json: isBroken ? this.source.input.value : undefined, mistakes } : undefined;
    this.#save("tool-parameters", compact(this.store.schema), held);
  }

  #save(name, text, held) {
    const field = this.#field(name);
    const [control] = field.controls;
    if (name === "strict") control.checked = text;
    else control.value = text;
    typeIn(field, held);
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
