// The rarer controls of a row, made when they are first asked for.
import { attempt, bind, controlsIn, setHidden, showText, stamp } from "./tools-controls.js";
import { extractDefinition, schemaOf, setKeyword, setNullable } from "./tools-edits.js";
import { compact, isObject, toPointer } from "./tools-json.js";
import { DEFINITIONS, KEYWORDS_OF, UNIONS, coreOf, coreSteps, isNullable, keywordOf, kindOf, typesOf } from "./tools-schema.js";
import { readCount, readNumber, readValue, showValue } from "./tools-values.js";

const TEXT = { read: (text) => text, show: (value) => (typeof value === "string" ? value : compact(value)) };
const VALUE = { read: readValue, show: showValue };
const NUMBER = { read: readNumber, show: compact };
const COUNT = { read: readCount, show: compact };
const OTHER_KEYS = { read: (text) => (text === "schema" ? schemaOf("string") : text === "true"), show: (value) => (isObject(value) ? "schema" : compact(value)) };
const SPELLINGS = new Map(Object.entries({
  $ref: TEXT, default: VALUE, const: VALUE, format: TEXT, pattern: TEXT, minLength: COUNT, maxLength: COUNT,
  minimum: NUMBER, maximum: NUMBER, exclusiveMinimum: NUMBER, exclusiveMaximum: NUMBER, multipleOf: NUMBER,
  minItems: COUNT, maxItems: COUNT, uniqueItems: { read: () => true }, additionalProperties: OTHER_KEYS, minProperties: COUNT, maxProperties: COUNT,
}));
const IN_GROUPS = ["type", "properties", "required", "items", "prefixItems", ...UNIONS, ...DEFINITIONS];

export const hasDetailControl = (keyword) => SPELLINGS.has(keyword);

/** The keywords of a row that its line and its nested rows do not show, each with its steps from the row. */
export function extraKeywords(row) {
  const { node } = row;
  if (!isObject(node)) return [];
  const steps = coreSteps(node);
  const own = [...node.keys()].map((keyword) => [keyword]);
  const inner = steps.length ? [...coreOf(node).keys()].map((keyword) => [...steps, keyword]) : [];
  const onLine = row.group ? [...IN_GROUPS, "description", "enum", "$ref"] : IN_GROUPS;
  return [...own, ...inner].filter((each) => !onLine.includes(each.at(-1)));
}

export class Details {
  constructor(row) {
    this.row = row;
    this.element = stamp("param-details-template");
    this.controls = controlsIn(this.element);
    this.fields = new Map([...this.element.querySelectorAll("[data-for]")].map((field) => [field.dataset.for, field.querySelector("input, select")]));
    for (const [keyword, control] of this.fields) {
      Object.assign(control, { autocomplete: "off", spellcheck: false, title: keyword });
      bind(row.store, control, (root) => {
        const node = row.editableIn(root);
        const isSet = control.type === "checkbox" ? control.checked : control.value !== "";
        setKeyword(node, keyword, isSet ? SPELLINGS.get(keyword).read(control.value, node) : undefined);
      });
    }
    const { nullable, up, down, copy, extract } = this.controls;
    bind(row.store, nullable, (root) => setNullable(row.editableIn(root), nullable.checked));
    up.addEventListener("click", () => row.group.move(row, -1));
    down.addEventListener("click", () => row.group.move(row, 1));
    copy.addEventListener("click", () => row.group.add(row));
    extract.addEventListener("click", () => this.#extract());
  }

  #extract() {
    const { row } = this;
    const stem = row.label.replace(/(?:^|[\W_]+)(\w?)/g, (_, letter) => letter.toUpperCase()) || "Definition";
    const path = attempt(row.store, (root) => extractDefinition(root, row.path, stem));
    if (path) row.form.reveal(path);
  }

  #offered() {
    const { node, group } = this.row;
    const types = group ? typesOf(node) : ["object"];
    const isScalar = !types.includes("object") && !types.includes("array") && !kindOf(node).startsWith("ref:");
    return [...types.flatMap((type) => KEYWORDS_OF.get(type) ?? []), group && "default", isScalar && "const", kindOf(node) === "any" && group && "$ref"];
  }

  sync() {
    const { node, store, group } = this.row;
    const offered = this.#offered();
    for (const [keyword, control] of this.fields) {
      const value = keywordOf(node, keyword);
      setHidden(control.closest("label"), value === undefined && !offered.includes(keyword) && control !== store.source, control);
      if (control.type === "checkbox") control.checked = value === true;
      else showText(store, control, value === undefined ? "" : SPELLINGS.get(keyword).show(value, node));
    }
    const { nullable, up, down, copy, extract } = this.controls;
    nullable.checked = isNullable(node);
    nullable.closest("label").hidden = !group;
    for (const button of [up, down, copy]) button.hidden = !group?.isList;
    extract.hidden = !group || DEFINITIONS.includes(group.keyword) || kindOf(node).startsWith("ref:");
    this.#showOthers();
  }

  #showOthers() {
    const others = extraKeywords(this.row).filter((steps) => !hasDetailControl(steps.at(-1)));
    const hint = this.element.querySelector(".param-others");
    hint.hidden = !others.length;
    hint.lastElementChild.replaceChildren(...others.map((steps) => {
      const link = Object.assign(document.createElement("a"), { href: "#tool-json", className: "mono", textContent: steps.at(-1) });
      link.dataset.reveal = toPointer([...this.row.path, ...steps]);
      return link;
    }));
  }
}
