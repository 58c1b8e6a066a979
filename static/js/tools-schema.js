// How the form reads a schema. A "node" is one schema. Its "core" is the node itself, or the other branch when the node
// is only "this or null", which is how Pydantic and Zod spell an optional value.
import { compact, isObject, toPath, toPointer, valueAt } from "./tools-json.js";

export const UNIONS = ["anyOf", "oneOf", "allOf"];
export const DEFINITIONS = ["$defs", "definitions"];

const NUMERIC = ["format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
/** The keywords that the form offers for each type. */
export const KEYWORDS_OF = new Map(Object.entries({
  string: ["format", "pattern", "minLength", "maxLength"],
  integer: NUMERIC,
  number: NUMERIC,
  boolean: [],
  object: ["properties", "required", "additionalProperties", "minProperties", "maxProperties"],
  array: ["items", "prefixItems", "minItems", "maxItems", "uniqueItems"],
}));

export const isNull = (node) => isObject(node) && node.size === 1 && node.get("type") === "null";
export const listAt = (node, keyword) => (Array.isArray(node.get(keyword)) ? node.get(keyword) : []);

export function coreSteps(node) {
  if (!isObject(node) || ["type", "$ref", "properties"].some((keyword) => node.has(keyword))) return [];
  for (const keyword of ["anyOf", "oneOf"]) {
    const branches = listAt(node, keyword);
    const index = branches.findIndex((branch) => !isNull(branch));
    if (branches.length === 2 && branches.some(isNull) && isObject(branches[index])) return [keyword, index];
  }
  return [];
}

export const coreOf = (node) => (isObject(node) ? valueAt(node, coreSteps(node)) : new Map());

/** The schema that holds a keyword, or should hold it. */
export function holderOf(node, keyword) {
  const core = coreOf(node);
  if (!isObject(node)) return core;
  return node.has(keyword) || (!core.has(keyword) && ["description", "default"].includes(keyword)) ? node : core;
}

export const keywordOf = (node, keyword) => holderOf(node, keyword).get(keyword);

/** The types that a node names or implies, without null. */
export function typesOf(node) {
  const core = coreOf(node);
  if (core.has("type")) return [core.get("type")].flat().filter((type) => typeof type === "string" && type !== "null");
  return core.has("properties") ? ["object"] : core.has("items") || core.has("prefixItems") ? ["array"] : [];
}

/** What the type menu shows: a type, a union's keyword, "ref:" and a reference, or a word for anything else. */
export function kindOf(node) {
  if (!isObject(node)) return node === false ? "nothing" : node === true || node === undefined ? "any" : "not a schema";
  const core = coreOf(node);
  if (typeof core.get("$ref") === "string") return `ref:${core.get("$ref")}`;
  if (typesOf(node).length) return typesOf(node).join(" | ");
  if (core.has("type")) return compact(core.get("type")).replaceAll('"', "");
  return UNIONS.find((keyword) => core.has(keyword)) ?? "any";
}

export function isNullable(node) {
  if (!isObject(node)) return false;
  if (node.has("type")) return [node.get("type")].flat().includes("null");
  return [...listAt(node, "anyOf"), ...listAt(node, "oneOf")].some(isNull);
}

export function referenceTo(path) {
  return `#${toPointer(path).replace(/[\x00-\x20"#%<>[\\\]^`{|}]/g, encodeURIComponent)}`;
}

/** The path that a reference names inside this schema, if it names one. */
export function pathOfReference(reference) {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  try {
    return toPath(decodeURIComponent(reference.slice(1)));
  } catch {
    return toPath(reference.slice(1));
  }
}

export function definitionPaths(root) {
  return DEFINITIONS.filter((keyword) => isObject(root.get(keyword))).flatMap((keyword) => [...root.get(keyword).keys()].map((name) => [keyword, name]));
}
