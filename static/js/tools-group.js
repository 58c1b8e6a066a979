// The rows under one keyword: an object's properties, a union's options, an array's item, the definitions.
import { attempt, controlsIn, offerUndo, stamp } from "./tools-controls.js";
import { freeName, insertKey, moveMember, removeMember, schemaOf } from "./tools-edits.js";
import { clone, isObject, valueAt } from "./tools-json.js";
import { DEFINITIONS, UNIONS, coreOf, coreSteps, typesOf } from "./tools-schema.js";

const PAGE_ROWS = 100;
const DEFINITION = { noun: "definition", stem: "Definition", title: "Definitions", type: "object" };
const WORDS = {
  properties: { noun: "property", stem: "parameter" },
  prefixItems: { noun: "position" },
  items: { noun: "position", label: "each item" },
  additionalProperties: { label: "other keys" },
  anyOf: { noun: "option", title: "Any of" },
  oneOf: { noun: "option", title: "One of" },
  allOf: { noun: "part", title: "All of", type: "object" },
  $defs: DEFINITION,
  definitions: DEFINITION,
};

/** The keywords under which a node has rows, or could be given some. */
export function groupKeywords(node, isRoot) {
  const [core, types] = [coreOf(node), typesOf(node)];
  const holds = (keyword, test, isOffered) => (core.has(keyword) ? test(core.get(keyword)) : isOffered) && keyword;
  return [
    holds("properties", isObject, isRoot || types.includes("object")),
    holds("additionalProperties", isObject),
    holds("prefixItems", Array.isArray),
    holds("items", () => true, types.includes("array") && !core.has("prefixItems")),
    ...UNIONS.map((keyword) => holds(keyword, Array.isArray)),
    holds("$defs", isObject, isRoot && !core.has("definitions")),
    holds("definitions", isObject),
  ].filter(Boolean);
}

export class Group {
  rows = [];
  limit = PAGE_ROWS;

  constructor(owner, keyword, makeRow) {
    Object.assign(this, { owner, keyword, makeRow, store: owner.store, words: WORDS[keyword] });
    this.isNamed = keyword === "properties" || DEFINITIONS.includes(keyword);
    this.element = stamp("param-group-template");
    this.element.dataset.keyword = keyword;
    this.list = this.element.querySelector("ul");
    this.controls = controlsIn(this.element);
    this.controls.add.lastElementChild.textContent = `Add ${keyword === "properties" && !owner.group ? "parameter" : this.words.noun}`;
    this.controls.add.addEventListener("click", () => this.add());
    this.controls.rest.addEventListener("click", () => this.rowFor(this.keys[this.limit]).focus());
  }

  get path() {
    return [...this.owner.path, ...coreSteps(this.owner.node), this.keyword];
  }

  get members() {
    return coreOf(this.owner.node).get(this.keyword);
  }

  get isList() {
    return this.isNamed || Array.isArray(this.members);
  }

  /** Names or indexes. A keyword that holds a single schema has the one key null. */
  get keys() {
    return this.isList ? [...(this.members?.keys() ?? [])] : [null];
  }

  sync() {
    const { keys, isList } = this;
    const known = new Map(this.rows.map((row) => [row.key, row]));
    const rows = keys.slice(0, this.limit).map((key) => known.get(key) ?? this.makeRow(this, key));
    const kept = new Set(rows);
    for (const row of this.rows) if (!kept.has(row)) row.element.remove();
    this.rows = rows;
    let next = this.list.firstElementChild;
    for (const row of rows) {
      if (row.element === next) next = next.nextElementSibling;
      else this.list.insertBefore(row.element, next);
      row.sync();
    }
    const title = this.element.firstElementChild;
    title.textContent = this.words.title ?? "";
    title.hidden = !this.words.title || !keys.length || this.owner.controls.type?.value === this.keyword;
    this.controls.add.hidden = !isList;
    this.controls.rest.hidden = keys.length <= this.limit;
    this.controls.rest.textContent = `Show more (${keys.length - this.limit} left)`;
  }

  /** The row of a key, drawn now if it was beyond those shown. */
  rowFor(key) {
    const index = this.keys.findIndex((each) => String(each) === String(key));
    if (index >= this.limit) {
      this.limit = index + PAGE_ROWS;
      this.sync();
    }
    return this.rows[index];
  }

  /** Add a new member at the end, or a copy after `original`. */
  add(original) {
    const position = original ? this.keys.indexOf(original.key) + 1 : this.keys.length;
    const node = original ? clone(original.node) : schemaOf(this.words.type ?? "string");
    const key = attempt(this.store, (root) => {
      const core = coreOf(this.owner.editableIn(root));
      if (!this.isNamed) {
        core.get(this.keyword).splice(position, 0, node);
        return position;
      }
      if (!core.size) core.set("type", "object");
      if (!core.has(this.keyword)) core.set(this.keyword, new Map());
      const name = freeName(core.get(this.keyword), original?.key ?? this.words.stem);
      insertKey(core.get(this.keyword), position, name, node);
      return name;
    });
    if (key !== undefined) this.rowFor(key)?.focus();
  }

  remove(row) {
    const { label } = row;
    const [path, index] = [this.path, this.rows.indexOf(row)];
    if (!this.isNamed) this.rows.slice(index + 1).forEach((each) => (each.key -= 1));
    this.rows.splice(index, 1);
    row.element.remove();
    this.store.change((root) => removeMember(root, path, row.key));
    const neighbour = this.rows[index] ?? this.rows.at(-1);
    if (this.element.isConnected) (neighbour?.controls.delete ?? this.controls.add).focus();
    else this.owner.focus();
    offerUndo(this.store, `Deleted ${label}.`);
  }

  move(row, distance) {
    const from = this.rows.indexOf(row);
    const to = from + distance;
    if (!this.isList || !distance || to < 0 || to >= this.keys.length) return;
    const [path, focused] = [this.path, document.activeElement];
    this.rowFor(this.keys[to]);
    this.rows = this.rows.toSpliced(from, 1).toSpliced(to, 0, row);
    if (!this.isNamed) this.rows.forEach((each, index) => (each.key = index));
    this.store.change((root) => moveMember(root, path, from, to));
    focused.focus();
  }

  labelOf(key) {
    return this.isNamed ? key : key === null ? this.words.label : `${this.words.noun} ${key + 1}`;
  }

  nodeOf(key) {
    return valueAt(this.members, key === null ? [] : [key]);
  }
}
