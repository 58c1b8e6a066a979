// The JSON view: a transparent text area over a painted copy of its text. Only the lines that changed are painted again.
import { JsonError, format, isObject, parse, toPointer } from "./tools-json.js";

const MAX_PAINTED_LINES = 5000;
const MAX_PAINTED_CHARACTERS = 300_000;
const TOKEN = /(?<key>"(?:[^"\\]|\\.)*"(?=\s*:))|(?<string>"(?:[^"\\]|\\.)*"?)|(?<number>-?\b\d[\d.eE+-]*)|(?<literal>\b(?:true|false|null)\b)/g;

const span = (className, textContent = "") => Object.assign(document.createElement("span"), { className, textContent });

function paintLine(text) {
  const line = span("source-line");
  let at = 0;
  for (const token of text.matchAll(TOKEN)) {
    const kind = Object.keys(token.groups).find((name) => token.groups[name]);
    line.append(text.slice(at, token.index), span(`json-${kind}`, token[0]));
    at = token.index + token[0].length;
  }
  line.append(text.slice(at));
  return line;
}

/** Where a tool's definition holds its schema. Nothing for a schema itself. */
function schemaKeyOf(value) {
  if (value.has("properties")) return undefined;
  const wrapped = ["function", "toolSpec"].map((key) => value.get(key)).find(isObject);
  const tool = wrapped ?? value;
  const key = ["parameters", "input_schema", "inputSchema", "parametersJsonSchema"].find((each) => isObject(tool.get(each)));
  return key ?? (typeof tool.get("name") === "string" && (wrapped || value.get("type") === "function") ? "parameters" : undefined);
}

export class Source {
  /** The JsonError of the text, while it has one. */
  error = null;
  #lines = [];
  #places = null;

  constructor(element, store) {
    Object.assign(this, { element, store, input: element.querySelector("textarea"), paint: element.querySelector("pre") });
    this.scroller = element.querySelector(".source-scroll");
    this.input.addEventListener("input", () => this.#read());
    this.input.addEventListener("keydown", (event) => this.#keepIndent(event));
  }

  /** Show the stored schema, unless it came from this text. */
  sync() {
    if (this.store.source === this.input) return;
    this.input.value = format(this.store.schema);
    this.#show(null);
  }

  type(text) {
    this.input.value = text;
    this.#read();
  }

  #read() {
    const text = this.input.value;
    try {
      const schema = text.trim() ? parse(text, this.store.maxNesting) : new Map();
      if (!isObject(schema)) throw new JsonError("A schema is an object, so it starts with {.", text.search(/\S/));
      const inside = schemaKeyOf(schema);
      if (inside) throw new JsonError(`This is a whole tool. Only what is in its "${inside}" goes here. Import takes whole tools.`, text.search(/\S/));
      this.#show(null);
      this.store.change((root) => {
        root.clear();
        schema.forEach((value, key) => root.set(key, value));
      }, this.input);
    } catch (error) {
      if (!(error instanceof JsonError)) throw error;
      this.#show(error);
      this.element.dispatchEvent(new Event("schema-broken", { bubbles: true }));
    }
  }

  #keepIndent(event) {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    const before = this.input.value.slice(0, this.input.selectionStart);
    const line = before.slice(before.lastIndexOf("\n") + 1);
    event.preventDefault();
    // Unlike setting the value, this keeps the browser's own undo.
    document.execCommand("insertText", false, `\n${/^ */.exec(line)[0]}${/[{[]\s*$/.test(line) ? "  " : ""}`);
  }

  #show(error) {
    this.error = error;
    this.#places = null;
    this.#repaint();
    this.element.querySelector(".source-error").hidden = !error;
    this.input.ariaInvalid = error ? "true" : null;
    const place = error && this.#placeOf(error.offset);
    this.element.querySelector("#tool-json-error").textContent = error ? `Line ${place.line + 1}, column ${place.column + 1}: ${error.message}` : "";
    if (error) this.#markError(place);
  }

  #repaint() {
    const text = this.input.value;
    const all = text.split("\n");
    const isPlain = all.length > MAX_PAINTED_LINES || text.length > MAX_PAINTED_CHARACTERS;
    this.element.toggleAttribute("data-plain", isPlain);
    const [old, lines] = [this.#lines, isPlain ? [] : all];
    const most = Math.min(old.length, lines.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === lines[head]) head += 1;
    while (tail < most - head && old.at(-1 - tail) === lines.at(-1 - tail)) tail += 1;
    const painted = [...this.paint.children];
    for (const line of painted.slice(head, old.length - tail)) line.remove();
    const fresh = document.createDocumentFragment();
    fresh.append(...lines.slice(head, lines.length - tail).map(paintLine));
    this.paint.insertBefore(fresh, painted[old.length - tail] ?? null);
    this.#lines = lines;
  }

  #placeOf(offset) {
    const lines = this.input.value.slice(0, offset).split("\n");
    return { line: lines.length - 1, column: lines.at(-1).length };
  }

  #markError({ line, column }) {
    const [element, text] = [this.paint.children[line], this.#lines[line]];
    if (!element) return;
    element.dataset.mark = "error";
    element.replaceChildren(text.slice(0, column), span("source-fault", text[column] ?? " "), text.slice(column + 1));
    // It no longer matches any text, so the next repaint replaces it.
    this.#lines[line] = null;
  }

  /** Mark the lines of the value at `path` and scroll to them. Returns its offsets. */
  highlight(path) {
    for (const line of this.paint.querySelectorAll("[data-mark=here]")) delete line.dataset.mark;
    if (this.error || !path.length || !this.input.value.trim()) return undefined;
    if (!this.#places) parse(this.input.value, this.store.maxNesting, (this.#places = new Map()));
    const offsets = this.#places.get(toPointer(path));
    if (!offsets) return undefined;
    const [first, last] = offsets.map((offset) => this.#placeOf(offset).line);
    const lines = [...this.paint.children].slice(first, last + 1);
    for (const line of lines) line.dataset.mark = "here";
    this.#scrollTo(lines[0]);
    return offsets;
  }

  #scrollTo(line) {
    const { scrollTop, clientHeight } = this.scroller;
    if (line && (line.offsetTop < scrollTop || line.offsetTop > scrollTop + clientHeight * 0.8)) this.scroller.scrollTop = line.offsetTop - clientHeight / 4;
  }

  /** Put the caret at the value at `path`, or at the error while there is one. */
  focusAt(path) {
    const offset = this.error?.offset ?? this.highlight(path)?.[0] ?? 0;
    this.input.setSelectionRange(offset, offset);
    const line = this.paint.children[this.#placeOf(offset).line];
    this.input.focus({ preventScroll: Boolean(line) });
    line?.scrollIntoView({ block: "center" });
  }
}
