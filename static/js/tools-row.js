// One schema as a row of the form. Rows outlive edits and only update their controls, so typing keeps its focus and text.
// A reference is never unfolded in place, so a recursive schema costs no more than its text.
import { bind, controlsIn, offerUndo, setHidden, showText, stamp } from "./tools-controls.js";
import { Details, extraKeywords, hasDetailControl } from "./tools-details.js";
import { editableAt, renameMember, setKeyword, setKind, setRequired } from "./tools-edits.js";
import { Group, groupKeywords } from "./tools-group.js";
import { isObject, startsWith, valueAt } from "./tools-json.js";
import { KEYWORDS_OF, UNIONS, coreOf, coreSteps, isNullable, keywordOf, kindOf, listAt, pathOfReference, typesOf } from "./tools-schema.js";
import { Mistake, keepLineBreaks, readList, showList } from "./tools-values.js";

const KIND_LABELS = new Map([["anyOf", "any of"], ["oneOf", "one of"], ["allOf", "all of"]]);
const KINDS = [...KEYWORDS_OF.keys(), "any", ...UNIONS];
const FEW_REFERENCES = 6;
const rowsByElement = new WeakMap();

export const rowAround = (element) => rowsByElement.get(element.closest(".param"));

function kindLabel(kind) {
  if (!kind.startsWith("ref:")) return KIND_LABELS.get(kind) ?? kind;
  const path = pathOfReference(kind.slice(4));
  return `→ ${path ? path.at(-1) ?? "whole schema" : kind.slice(4)}`;
}

export class Row {
  groups = new Map();
  details = null;
  #menu = "";
  #keyBeforeTyping;

  /** The root has no group, and brings its own element. */
  constructor(form, group, key, element = stamp("param-template")) {
    Object.assign(this, { form, group, key, element, store: form.store, controls: controlsIn(element) });
    this.notes = element.querySelector(".param-notes");
    this.nested = element.querySelector(".param-groups");
    this.isOpen = !group || form.mayUnfold();
    rowsByElement.set(element, this);
    this.controls.more.addEventListener("click", () => this.showDetails(this.controls.more.ariaExpanded !== "true"));
    if (group) this.#bindLine();
  }

  get path() {
    return this.group ? [...this.group.path, ...(this.key === null ? [] : [this.key])] : [];
  }

  get label() {
    return this.group.labelOf(this.key);
  }

  editableIn(root) {
    return editableAt(root, this.path);
  }

  #bindLine() {
    const { store, group, controls } = this;
    bind(store, controls.name, (root) => this.#rename(root));
    let removed = [];
    bind(store, controls.type, (root) => {
      removed = setKind(this.editableIn(root), controls.type.value);
      this.isOpen = true;
    });
    controls.type.addEventListener("focus", () => this.#syncKind(kindOf(this.node)));
    controls.type.addEventListener("change", () => removed.length && offerUndo(store, `The new type has no ${removed.join(", ")}.`));
    bind(store, controls.description, (root) => {
      const node = this.editableIn(root);
      setKeyword(node, "description", keepLineBreaks(controls.description.value, keywordOf(node, "description")) || undefined);
    });
    bind(store, controls.enum, (root) => {
      const node = this.editableIn(root);
      const values = readList(controls.enum.value, node);
      // With null among the types, an enum that lacks it would forbid it again.
      if (values && node.has("type") && isNullable(node) && !values.includes(null)) values.push(null);
      setKeyword(node, "enum", values);
    });
    bind(store, controls.required, (root) => setRequired(valueAt(root, group.path.slice(0, -1)), this.key, controls.required.checked));
    controls.delete.addEventListener("click", () => group.remove(this));
    controls.fold.addEventListener("click", () => this.unfold(!this.isOpen));
    controls.definition.addEventListener("click", (event) => {
      event.preventDefault();
      this.form.reveal(pathOfReference(keywordOf(this.node, "$ref")));
    });
  }

  #rename(root) {
    const { name } = this.controls;
    if (this.store.source !== name) this.#keyBeforeTyping = this.key;
    const [from, to] = [this.#keyBeforeTyping, name.value === this.#keyBeforeTyping ? name.value : name.value.trim()];
    this.key = from;
    if (to === from) return;
    if (!to) throw new Mistake(`A name is needed. It is still saved as ${from}.`);
    if (valueAt(root, this.group.path).has(to)) throw new Mistake(`${to} is already here. This one is still saved as ${from}.`);
    renameMember(root, this.group.path, from, to);
    this.key = to;
  }

  sync() {
    this.node = this.group ? this.group.nodeOf(this.key) : this.store.schema;
    this.form.rowsDrawn += 1;
    const keywords = groupKeywords(this.node, !this.group);
    if (this.group) this.#syncLine(keywords.length > 0);
    const extras = [...(isNullable(this.node) ? ["nullable"] : []), ...extraKeywords(this).map((steps) => steps.at(-1))];
    const { more } = this.controls;
    more.title = extras.length ? `Also set: ${extras.join(", ")}` : "Default, bounds and more";
    const count = extras.length ? String(extras.length) : "";
    if (more.dataset.count !== count) more.dataset.count = count;
    this.details?.sync();
    this.#syncGroups(keywords);
  }

  #syncLine(hasGroups) {
    const { node, store, group, controls, label } = this;
    const kind = kindOf(node);
    this.element.ariaLabel = label;
    controls.name.hidden = !group.isNamed;
    controls.label.hidden = group.isNamed;
    if (group.isNamed) showText(store, controls.name, label);
    else controls.label.textContent = label;
    controls.name.title = label;
    this.#syncKind(kind);
    const description = keywordOf(node, "description");
    showText(store, controls.description, typeof description === "string" ? description : "");
    // A keyword would turn `false` into a schema that allows everything.
    controls.description.disabled = controls.more.disabled = !isObject(node) && kind !== "any";
    const values = keywordOf(node, "enum");
    const takesEnum = kind === "any" || typesOf(node).some((type) => ["string", "integer", "number"].includes(type));
    setHidden(controls.enum, values === undefined && !takesEnum && controls.enum !== store.source);
    showText(store, controls.enum, showList(values, node));
    const target = pathOfReference(keywordOf(node, "$ref"));
    controls.definition.hidden = !controls.enum.hidden || !target || valueAt(store.schema, target) === undefined;
    controls.description.parentElement.toggleAttribute("data-wide", controls.enum.hidden && controls.definition.hidden);
    controls.required.hidden = group.keyword !== "properties";
    controls.required.checked = listAt(coreOf(group.owner.node), "required").includes(this.key);
    controls.grip.hidden = controls.delete.hidden = !group.isList;
    controls.fold.hidden = !hasGroups;
    controls.fold.ariaExpanded = String(this.isOpen);
  }

  #syncKind(kind) {
    const { type } = this.controls;
    // Many definitions in every row's menu would make a large schema slow to open, so they wait for the focus.
    const references = this.form.references.slice(0, document.activeElement === type ? Infinity : FEW_REFERENCES);
    const kinds = [...new Set([...KINDS, ...references, kind])];
    const labels = kinds.map((each) => kindLabel(each) + (each === kind && kind !== "null" && isNullable(this.node) ? "?" : ""));
    if (this.#menu !== String([kinds, labels])) type.replaceChildren(...kinds.map((each, index) => new Option(labels[index], each)));
    this.#menu = String([kinds, labels]);
    type.value = kind;
    type.title = kindLabel(kind) + (isNullable(this.node) ? ", or null" : "");
  }

  #syncGroups(keywords) {
    this.nested.hidden = !this.isOpen;
    for (const [keyword, group] of this.groups) {
      if (keywords.includes(keyword)) continue;
      group.element.remove();
      this.groups.delete(keyword);
    }
    keywords.forEach((keyword, index) => {
      if (!this.groups.has(keyword)) {
        if (!this.isOpen) return;
        const group = new Group(this, keyword, (parent, key) => new Row(this.form, parent, key));
        this.groups.set(keyword, group);
        this.nested.insertBefore(group.element, this.nested.children[index] ?? null);
      }
      this.groups.get(keyword).sync();
    });
  }

  unfold(isOpen) {
    this.isOpen = isOpen;
    this.form.draw(this);
  }

  showDetails(isShown) {
    if (!this.details) {
      this.details = new Details(this);
      this.notes.after(this.details.element);
      this.details.sync();
    }
    this.details.element.hidden = !isShown;
    this.controls.more.ariaExpanded = String(isShown);
  }

  /** One on its line, or else one among its details. */
  controlNamed(name) {
    if (name in this.controls) return this.controls[name];
    this.showDetails(true);
    return this.details.fields.get(name);
  }

  get firstControl() {
    return !this.group ? this.groups.get("properties")?.controls.add ?? this.controls.more : this.group.isNamed ? this.controls.name : this.controls.type;
  }

  focus() {
    this.firstControl.focus();
    this.firstControl.select?.();
  }

  /** The deepest row that holds `steps`, and the steps that remain. With `unfolds`, rows open on the way. */
  nearest(steps, unfolds) {
    const core = coreSteps(this.node);
    const inside = startsWith(steps, core) ? steps.slice(core.length) : steps;
    if (unfolds && !this.isOpen && groupKeywords(this.node).includes(inside[0])) this.unfold(true);
    const group = this.isOpen && startsWith(steps, core) ? this.groups.get(inside[0]) : undefined;
    const [key, rest] = group?.isList ? [inside[1], inside.slice(2)] : [null, inside.slice(1)];
    const child = key === undefined ? undefined : unfolds ? group?.rowFor(key) : group?.rows.find((row) => String(row.key) === String(key));
    return child ? child.nearest(rest, unfolds) : { row: this, steps: inside };
  }

  /** The control for the keyword that `steps` begin with, brought into view. Nothing if the form has none. */
  controlFor([keyword, index]) {
    const { controls, node } = this;
    if (keyword === undefined) return isObject(node) || typeof node === "boolean" ? this.firstControl : undefined;
    if (keyword === "required") {
      this.unfold(true);
      const name = listAt(coreOf(node), "required")[index];
      return name === undefined ? undefined : this.groups.get("properties")?.rowFor(name)?.controls.required;
    }
    if (this.group && ["type", "$ref", ...UNIONS].includes(keyword)) return controls.type;
    if (this.group && ["description", "enum"].includes(keyword)) return controls[keyword].hidden ? controls.type : controls[keyword];
    if (!hasDetailControl(keyword)) return this.groups.get(keyword)?.rows[0]?.firstControl ?? this.groups.get(keyword)?.controls.add;
    this.showDetails(true);
    const control = this.details.fields.get(keyword);
    return control.closest("[hidden]") ? undefined : control;
  }
}
