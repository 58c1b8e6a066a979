// JSON that loses nothing. JSON.parse would turn 1.0 into 1, round big integers and move a key such as "2" to the front,
// so here an object is a Map and a number keeps its text.

export class JsonNumber {
  constructor(text) {
    this.text = text;
  }
}

export class JsonError extends Error {
  constructor(message, offset) {
    super(message);
    this.offset = offset;
  }
}

const SPACE = /[ \t\r\n]*/y;
const STRING_PIECE = /[^"\\\x00-\x1f]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4}/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const LITERAL = /(?:true|false|null)\b/y;
const INLINE_WIDTH = 48;

export const isObject = (value) => value instanceof Map;
export const toPointer = (path) => path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
export const toPath = (pointer) => pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
export const startsWith = (path, prefix) => prefix.every((step, index) => String(step) === String(path[index])) && prefix.length <= path.length;

export function valueAt(value, path) {
  return path.reduce((held, step) => (isObject(held) ? held.get(step) : Array.isArray(held) && /^\d+$/.test(step) ? held[step] : undefined), value);
}

export function clone(value) {
  if (isObject(value)) return new Map([...value].map(([key, item]) => [key, clone(item)]));
  return Array.isArray(value) ? value.map(clone) : value;
}

export function depthOf(value) {
  if (!isObject(value) && !Array.isArray(value)) return 0;
  return 1 + [...value.values()].reduce((deepest, item) => Math.max(deepest, depthOf(item)), 0);
}

/** Throws a JsonError. `places`, if given, receives the start and end offset of each pointer's member. */
export function parse(text, maxNesting = 100, places = null) {
  let at = 0;

  function take(pattern) {
    pattern.lastIndex = at;
    const match = pattern.exec(text)?.[0];
    at += match?.length ?? 0;
    return match;
  }

  function skip(character) {
    take(SPACE);
    return text[at] === character && ++at > 0;
  }

  function expected(what) {
    const slip = { "'": " JSON needs double quotes.", "/": " JSON has no comments." }[text[at]] ?? "";
    return new JsonError(at < text.length ? `Expected ${what}.${slip}` : `The text ends early. Expected ${what}.`, at);
  }

  function readString() {
    const start = at++;
    while (take(STRING_PIECE));
    if (text[at] === "\\") throw new JsonError("This is not an escape. Write \\\\ for a backslash.", at);
    if (text[at] === "\t") throw new JsonError("Write \\t for a tab in a string.", at);
    if (text[at] !== '"') throw new JsonError("This string has no closing quote on its line.", start);
    return JSON.parse(text.slice(start, ++at));
  }

  function readMembers(closer, depth, readMember) {
    if (depth >= maxNesting) throw new JsonError(`This nests deeper than the limit of ${maxNesting} levels.`, at - 1);
    if (skip(closer)) return;
    for (;;) {
      readMember();
      if (skip(closer)) return;
      if (!skip(",")) throw expected(`a comma or ${closer}`);
      const comma = at - 1;
      if (skip(closer)) throw new JsonError(`Remove this comma before ${closer}.`, comma);
    }
  }

  function readObject(pointer, depth) {
    const object = new Map();
    readMembers("}", depth, () => {
      const start = at;
      if (text[at] !== '"') throw expected("a key in quotes");
      const key = readString();
      if (object.has(key)) throw new JsonError("This key is already in this object.", start);
      if (!skip(":")) throw expected("a colon");
      object.set(key, readPlaced(places && pointer + toPointer([key]), depth + 1, start));
    });
    return object;
  }

  function readValue(pointer, depth) {
    if (skip("{")) return readObject(pointer, depth);
    if (skip("[")) {
      const array = [];
      readMembers("]", depth, () => array.push(readPlaced(`${pointer}/${array.length}`, depth + 1, at)));
      return array;
    }
    if (text[at] === '"') return readString();
    const number = take(NUMBER);
    if (number && /[.eE]/.test(number) && !Number.isFinite(Number(number))) throw new JsonError("This number is too large.", at - number.length);
    if (number) return new JsonNumber(number);
    const literal = take(LITERAL);
    if (literal) return JSON.parse(literal);
    throw expected("a value");
  }

  function readPlaced(pointer, depth, start) {
    const value = readValue(pointer, depth);
    places?.set(pointer, [start, at]);
    return value;
  }

  const value = readPlaced("", 0, 0);
  take(SPACE);
  if (at < text.length) throw expected("nothing after the end");
  return value;
}

/** On one line. */
export function compact(value) {
  if (isObject(value)) return `{${[...value].map(([key, item]) => `${JSON.stringify(key)}: ${compact(item)}`).join(", ")}}`;
  if (Array.isArray(value)) return `[${value.map(compact).join(", ")}]`;
  return value instanceof JsonNumber ? value.text : JSON.stringify(value);
}

/** Indented, with short lists of scalars on one line. */
export function format(value, indent = "") {
  const inner = `${indent}  `;
  if (isObject(value) && value.size) {
    return `{\n${[...value].map(([key, item]) => `${inner}${JSON.stringify(key)}: ${format(item, inner)}`).join(",\n")}\n${indent}}`;
  }
  if (Array.isArray(value) && (value.some((item) => isObject(item) || Array.isArray(item)) || compact(value).length > INLINE_WIDTH)) {
    return `[\n${value.map((item) => inner + format(item, inner)).join(",\n")}\n${indent}]`;
  }
  return compact(value);
}
