// Edits to a schema, in place. Each touches only the keywords that it is about, and leaves key order alone.
import { isObject, startsWith, valueAt } from "./tools-json.js";
import {
  DEFINITIONS, KEYWORDS_OF, UNIONS, coreOf, coreSteps, holderOf, isNull, isNullable, kindOf, listAt, pathOfReference, referenceTo, typesOf,
} from "./tools-schema.js";
import { fits } from "./tools-values.js";

const HOLDS_DATA = ["enum", "const", "default", "example", "examples"];
const HOLDS_NAMES = ["properties", "patternProperties", "dependentSchemas", "dependencies", ...DEFINITIONS];
const SHAPE = new Set(["type", "$ref", "enum", "const", ...UNIONS, ...[...KEYWORDS_OF.values()].flat()]);

export const schemaOf = (type) => new Map([["type", type]]);

function refill(map, entries) {
  map.clear();
  for (const [key, value] of entries) map.set(key, value);
}

export function insertKey(map, position, key, value) {
  refill(map, [...map].toSpliced(position, 0, [key, value]));
}

function renameKey(map, from, to) {
  refill(map, [...map].map(([key, value]) => [key === from ? to : key, value]));
}

export function freeName(map, stem) {
  let name = stem;
  for (let number = 2; map.has(name); number += 1) name = `${stem}_${number}`;
  return name;
}

/** The node at a path, as an object that can take keywords. `true`, or a missing `items`, becomes `{}`. */
export function editableAt(root, path) {
  if (!isObject(valueAt(root, path))) {
    const holder = valueAt(root, path.slice(0, -1));
    if (isObject(holder)) holder.set(path.at(-1), new Map());
    else holder[path.at(-1)] = new Map();
  }
  return valueAt(root, path);
}

/** `undefined` removes the keyword. */
export function setKeyword(node, keyword, value) {
  if (value === undefined) holderOf(node, keyword).delete(keyword);
  else holderOf(node, keyword).set(keyword, value);
}

export function setRequired(object, name, isRequired) {
  const names = listAt(object, "required");
  if (names.includes(name) === isRequired) return;
  const changed = isRequired ? [...names, name] : names.filter((each) => each !== name);
  if (changed.length) object.set("required", changed);
  else object.delete("required");
}

/** Give every local reference the path that `redirect` returns for it, if it returns one. */
function retarget(schema, redirect) {
  const update = (holder, key) => {
    const path = pathOfReference(holder.get(key));
    const moved = path && redirect(path);
    if (moved) holder.set(key, referenceTo(moved));
  };
  if (Array.isArray(schema)) schema.forEach((each) => retarget(each, redirect));
  if (!isObject(schema)) return;
  update(schema, "$ref");
  const mapping = valueAt(schema, ["discriminator", "mapping"]);
  if (isObject(mapping)) for (const key of mapping.keys()) update(mapping, key);
  for (const [keyword, value] of schema) {
    if (!HOLDS_DATA.includes(keyword)) retarget(HOLDS_NAMES.includes(keyword) && isObject(value) ? [...value.values()] : value, redirect);
  }
}

/** Follow a property's new name in the lists that require it, also in branches that do not declare it themselves. */
function renameMentions(object, from, to) {
  const renamed = (names) => (Array.isArray(names) && names.includes(from) ? [...new Set(names.map((name) => (name === from ? to : name)))] : names);
  for (const keyword of ["required", "propertyOrdering"]) if (object.has(keyword)) object.set(keyword, renamed(object.get(keyword)));
  for (const map of ["dependentRequired", "dependentSchemas", "dependencies"].map((keyword) => object.get(keyword)).filter(isObject)) {
    refill(map, [...map].map(([name, names]) => [name === from && !map.has(to) ? to : name, renamed(names)]));
  }
  for (const branch of [...UNIONS, "if", "then", "else", "not"].flatMap((keyword) => object.get(keyword)).filter(isObject)) {
    if (valueAt(branch, ["properties", from]) === undefined) renameMentions(branch, from, to);
  }
}

/** Rename a property or a definition. `path` leads to the map that holds it. */
export function renameMember(root, path, from, to) {
  if (from === to) return;
  renameKey(valueAt(root, path), from, to);
  if (path.at(-1) === "properties") renameMentions(valueAt(root, path.slice(0, -1)), from, to);
  retarget(root, (target) => startsWith(target, [...path, from]) && target.with(path.length, to));
}

export function moveMember(root, path, from, to) {
  const members = valueAt(root, path);
  const moved = (list) => list.toSpliced(from, 1).toSpliced(to, 0, list[from]);
  if (isObject(members)) return refill(members, moved([...members]));
  const order = moved([...members.keys()]);
  moved(members).forEach((member, index) => (members[index] = member));
  retarget(root, (target) => {
    const index = startsWith(target, path) ? order.indexOf(Number(target[path.length])) : -1;
    return index >= 0 && target.with(path.length, index);
  });
}

export function removeMember(root, path, key) {
  const [members, owner] = [valueAt(root, path), valueAt(root, path.slice(0, -1))];
  if (isObject(members)) members.delete(key);
  else members.splice(key, 1);
  if (path.at(-1) === "properties") setRequired(owner, key, false);
  else if (!(members.size ?? members.length)) owner.delete(path.at(-1));
}

/** Put one keyword in the place of those that give a node its shape, which `wrap` receives as a schema. */
function wrapShape(node, keyword, wrap) {
  const position = Math.max(0, [...node.keys()].findIndex((key) => SHAPE.has(key)));
  const shape = new Map([...node].filter(([key]) => SHAPE.has(key)));
  for (const key of shape.keys()) node.delete(key);
  insertKey(node, position, keyword, wrap(shape));
}

export function setNullable(node, wanted) {
  if (isNullable(node) === wanted) return;
  const union = ["anyOf", "oneOf"].find((keyword) => Array.isArray(node.get(keyword)));
  if (node.has("type") && !(wanted && ["const", "$ref", ...UNIONS].some((keyword) => node.has(keyword)))) {
    const toggled = (list, item) => [...list.filter((each) => each !== item), ...(wanted ? [item] : [])];
    const types = toggled([node.get("type")].flat(), "null");
    node.set("type", types.length > 1 ? types : types[0] ?? "string");
    if (Array.isArray(node.get("enum"))) node.set("enum", toggled(node.get("enum"), null));
  } else if (wanted && union && !node.has("type")) {
    node.get(union).push(schemaOf("null"));
  } else if (wanted) {
    wrapShape(node, "anyOf", (shape) => [shape, schemaOf("null")]);
  } else {
    const rest = node.get(union).filter((branch) => !isNull(branch));
    const canMerge = rest.length === 1 && isObject(rest[0]) && [...rest[0].keys()].every((key) => key === union || !node.has(key));
    if (canMerge) refill(node, [...node].flatMap((entry) => (entry[0] === union ? [...rest[0]] : [entry])));
    else node.set(union, rest);
  }
}

function makeUnion(node, keyword) {
  const [core, [wrapper, index]] = [coreOf(node), coreSteps(node)];
  const other = schemaOf(keyword === "allOf" ? "object" : typesOf(node).includes("string") ? "number" : "string");
  if (UNIONS.includes(kindOf(node))) {
    renameKey(core, kindOf(node), keyword);
  } else if (wrapper && keyword !== "allOf") {
    node.get(wrapper).splice(index + 1, 0, other);
    renameKey(node, wrapper, keyword);
  } else {
    wrapShape(core, keyword, (shape) => [shape, other]);
  }
}

/** Change what the type menu shows. Returns the keywords that belonged to the old type only, and so were removed. */
export function setKind(node, kind) {
  const [core, old, wasNullable] = [coreOf(node), kindOf(node), isNullable(node)];
  if (kind === old) return [];
  if (UNIONS.includes(kind)) {
    makeUnion(node, kind);
    return [];
  }
  const kept = KEYWORDS_OF.get(kind) ?? [];
  const stale = [...typesOf(node).flatMap((type) => KEYWORDS_OF.get(type) ?? []), ...UNIONS.filter((each) => each === old)];
  if (kind !== "any" && listAt(core, "enum").some((value) => !fits(value, [kind, "null"]))) stale.push("enum");
  const isTyped = KEYWORDS_OF.has(kind);
  stale.push(...["default", "const"].filter((keyword) => isTyped && core.has(keyword) && !fits(core.get(keyword), [kind, "null"])));
  const removed = stale.filter((keyword) => !kept.includes(keyword) && core.delete(keyword));
  if (isTyped && node !== core && node.has("default") && !fits(node.get("default"), [kind, "null"]) && node.delete("default")) removed.push("default");
  const [keyword, other] = kind.startsWith("ref:") ? ["$ref", "type"] : ["type", "$ref"];
  if (core.has(keyword)) core.delete(other);
  else if (core.has(other)) renameKey(core, other, keyword);
  else insertKey(core, 0, keyword, null);
  if (kind === "any") core.delete("type");
  else core.set(keyword, kind.replace(/^ref:/, ""));
  if (kind === "object" && !core.has("properties")) core.set("properties", new Map());
  if (kind === "array" && !core.has("items")) core.set("items", schemaOf("string"));
  if (wasNullable && kind !== "any") setNullable(node, true);
  return removed;
}

/** Move a node's shape into the root's definitions, refer to it from there, and return the definition's path. */
export function extractDefinition(root, path, stem) {
  const keyword = DEFINITIONS.find((each) => isObject(root.get(each))) ?? "$defs";
  const definitions = editableAt(root, [keyword]);
  const node = editableAt(root, path);
  const [from, to] = [[...path, ...coreSteps(node)], [keyword, freeName(definitions, stem)]];
  wrapShape(coreOf(node), "$ref", (shape) => {
    definitions.set(to[1], shape);
    return referenceTo(to);
  });
  retarget(root, (target) => startsWith(target, from) && SHAPE.has(target[from.length]) && [...to, ...target.slice(from.length)]);
  return to;
}
