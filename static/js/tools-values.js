// Values as people type them: bare words for strings, JSON for the rest. What is shown always reads back the same.
import { JsonError, JsonNumber, compact, parse } from "./tools-json.js";
import { isNullable, typesOf } from "./tools-schema.js";

/** What was typed cannot be stored. The message goes beside the field. */
export class Mistake extends Error {}

const QUOTED = /^"(?:[^"\\]|\\.)*"/;

export function fits(value, types) {
  if (value instanceof JsonNumber) return types.includes("number") || (types.includes("integer") && Number.isInteger(Number(value.text)));
  return types.includes(value === null ? "null" : value instanceof Map ? "object" : Array.isArray(value) ? "array" : typeof value);
}

export function readValue(text, node) {
  const types = typesOf(node);
  const takesText = !types.length || types.includes("string");
  try {
    const value = parse(text);
    if (!types.length || fits(value, types) || (value === null && isNullable(node))) return value;
    if (types.includes("string")) return text;
    throw new Mistake(`${text} is not of type ${types.join(" or ")}.`);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    if (text.startsWith('"')) throw new Mistake(error.message);
    if (takesText) return text;
    throw new Mistake(`${text} is not of type ${types.join(" or ")}.`);
  }
}

export function showValue(value, node) {
  const types = typesOf(node);
  const isPlain = typeof value === "string" && /^[^\s"[{,](?:[^\x00-\x1f",]*[^\s",])?$/.test(value) && !/[\x00-\x1f]/.test(value);
  return isPlain && (!types.length || types.includes("string")) && readValue(value, node) === value ? value : compact(value);
}

/** The length of the first item: up to a comma that is outside its quotes or brackets. */
function itemLength(text) {
  const isJson = /^["[{]/.test(text);
  let depth = 0;
  for (let at = 0; at < text.length; at += 1) {
    if (text[at] === "," && depth <= 0) return at;
    if (!isJson) continue;
    if (text[at] === '"') at += (QUOTED.exec(text.slice(at))?.[0].length ?? text.length) - 1;
    else depth += Number("[{".includes(text[at])) - Number("]}".includes(text[at]));
  }
  return text.length;
}

/** A list may be pasted in its brackets, as JSON or Python has it, unless its values are lists themselves. */
function withoutBrackets(text, node) {
  if (!text.startsWith("[") || typesOf(node).includes("array")) return text;
  if (itemLength(text) < text.length) return text;
  if (!text.endsWith("]")) throw new Mistake("The list has no closing ].");
  return text.slice(1, -1).trim();
}

export function readList(text, node) {
  const values = [];
  for (let rest = withoutBrackets(text.trim(), node); rest; ) {
    const length = itemLength(rest);
    if (length) values.push(readValue(rest.slice(0, length).trim().replace(/^'([^'"\\]*)'$/, '"$1"'), node));
    rest = rest.slice(length + 1).trimStart();
  }
  return values.length ? values : undefined;
}

export function showList(values, node) {
  if (!Array.isArray(values)) return "";
  const text = values.map((value) => (/^'.*'$/.test(value) ? compact(value) : showValue(value, node))).join(", ");
  return values.length === 1 && Array.isArray(values[0]) && !typesOf(node).includes("array") ? `[${text}]` : text;
}

export function readNumber(text) {
  const number = text.trim().replace(/^\+/, "").replace(/^(-?)\./, "$10.").replace(/\.$/, "").replace(/^(-?)0+(?=\d)/, "$1");
  if (!/^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(number) || !Number.isFinite(Number(number))) throw new Mistake("Write a number, such as 10 or 0.5.");
  return new JsonNumber(number);
}

export function readCount(text) {
  if (!/^\d+$/.test(text.trim())) throw new Mistake("Write a whole number, 0 or more.");
  return readNumber(text);
}

/** A text area turns every line break into LF. This gives the text its own back, outside the part that was changed. */
export function keepLineBreaks(typed, original) {
  if (typeof original !== "string" || !original.includes("\r")) return typed;
  const before = original.match(/\r\n|[^]/g);
  const isSame = (piece, character) => character === (piece[0] === "\r" ? "\n" : piece);
  const most = Math.min(before.length, typed.length);
  let [head, tail] = [0, 0];
  while (head < most && isSame(before[head], typed[head])) head += 1;
  while (tail < most - head && isSame(before.at(-1 - tail), typed.at(-1 - tail))) tail += 1;
  const middle = typed.slice(head, typed.length - tail).replaceAll("\n", original.includes("\r\n") ? "\r\n" : "\n");
  return before.slice(0, head).join("") + middle + before.slice(before.length - tail).join("");
}
