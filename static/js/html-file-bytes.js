// Bytes laid out in the browser, in the server's styles. A file holds them once, and no markup for them.

const TOKEN = /("[^"\\\n]*(?:\\.[^"\\\n]*)*")(\s*:)?|(-?\b\d[\d.eE+-]*)|\b(true|false|null)\b/g;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const MAX_COLOURED_CHARACTERS = 2_000_000;
const MAX_HEX_BYTES = 16_384;
const HEX_WIDTH = 16;

/** @param {Uint8Array} bytes */
export function textOf(bytes) {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/**
 * Indent JSON token by token, since parsing would round numbers and drop repeated keys. Null if it is not JSON.
 * @param {string} text
 */
export function indent(text) {
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  let depth = 0;
  const lineBreak = () => `\n${"  ".repeat(Math.min(depth, 64))}`;
  const spaced = (text.match(JSON_TOKEN) ?? []).map((token) => {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    if (token === "{" || token === "[" || token === ",") return token + lineBreak();
    if (token === "}" || token === "]") return lineBreak() + token;
    return token === ":" ? ": " : token;
  });
  return spaced.join("");
}

/**
 * @param {Element} element
 * @param {string} untrusted
 */
export function showText(element, untrusted) {
  const text = untrusted.replace(/[^\t\n -\uffff]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));
  let position = 0;
  element.replaceChildren();
  for (const token of text.slice(0, MAX_COLOURED_CHARACTERS).matchAll(TOKEN)) {
    const [, string, colon, number, literal] = token;
    const kind = colon ? "key" : string ? "string" : number ? "number" : "literal";
    const textContent = string ?? number ?? literal;
    const span = Object.assign(document.createElement("span"), { className: `json-${kind}`, textContent });
    element.append(text.slice(position, token.index), span);
    position = token.index + textContent.length;
  }
  element.append(text.slice(position));
}

/** @param {Uint8Array} bytes */
function hexDump(bytes) {
  const rows = [];
  for (let start = 0; start < Math.min(bytes.length, MAX_HEX_BYTES); start += HEX_WIDTH) {
    const row = [...bytes.subarray(start, start + HEX_WIDTH)];
    const digits = row.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
    const letters = String.fromCharCode(...row).replace(/[^ -~]/g, ".");
    rows.push(`${start.toString(16).padStart(4, "0")}  ${digits.padEnd(3 * HEX_WIDTH - 1)}  ${letters}`);
  }
  if (bytes.length > MAX_HEX_BYTES) rows.push(`… cut at ${MAX_HEX_BYTES.toLocaleString("en")} bytes`);
  return rows.join("\n");
}

/**
 * Fill a `<pre>`, and return the view that it got: what is not JSON cannot be pretty.
 * @param {Element} box
 * @param {Uint8Array} bytes
 * @param {string} view
 * @param {{ payload?: Uint8Array, isBinary?: boolean }} frame
 */
export function showBytes(box, bytes, view, { payload = bytes, isBinary = false } = {}) {
  const code = box.firstElementChild ?? box;
  const pretty = view === "pretty" ? indent(textOf(payload)) : null;
  const shown = pretty ? view : view === "hex" || isBinary ? "hex" : "raw";
  if (shown === "hex") code.textContent = hexDump(bytes);
  else showText(code, pretty ?? textOf(bytes).replaceAll("\n", "↵\n"));
  box.setAttribute("data-view", shown);
  return shown;
}
