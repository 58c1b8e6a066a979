// What a session's HTML file holds: answers by address, and the session file with the bytes that crossed the wire.

/**
 * @typedef {[number, number]} Span
 * @typedef {{ row: string, name: string, ms: number | null, bytes: Span, payload: Span, isBinary: boolean,
 *   events: string[], updates: string }} Frame
 * @typedef {{ number: number, frames: Frame[], filters: Record<string, number[]>, findings: Record<number, string>,
 *   parts: Record<string, Span[]>, notes: string[], waiting: string, last: string }} Stream
 * @typedef {{ text?: string, base64?: string, shared?: number }} Body
 * @typedef {{ id: number, request_body: Body, response_body: Body }} FileExchange
 */

/** @type {{ lines: string[], texts: number[][], answers: Record<string, number[]> }} */
let archive;
/** @type {{ runs: { exchanges: FileExchange[] }[], shared: number[][], pieces: Body[] } | undefined} */
let session;
/** @type {Map<string, Stream>} */
const streams = new Map();

/** @param {string} id */
const contentOf = (id) => document.getElementById(id)?.textContent ?? "";
/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

async function unpack() {
  const packed = new Blob([fromBase64(contentOf("archive"))]).stream();
  archive = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Nothing below can be used before this resolves. */
export const unpacked = unpack();

/** @param {string} address */
export function answerAt(address) {
  if (!Object.hasOwn(archive.answers, address)) return null;
  return archive.answers[address].map((text) => archive.texts[text].map((at) => archive.lines[at]).join("\n")).join("");
}

/**
 * @param {string} exchange
 * @returns {Stream}
 */
export function streamOf(exchange) {
  const stream = streams.get(exchange) ?? JSON.parse(answerAt(`exchanges/${exchange}/stream`) ?? "");
  streams.set(exchange, stream);
  return stream;
}

/**
 * @param {string} exchange
 * @param {"request_body" | "response_body"} field
 */
export async function bytesOf(exchange, field) {
  session ??= JSON.parse(contentOf("toolwire-session"));
  const { number } = streamOf(exchange);
  const body = session?.runs.flatMap((run) => run.exchanges).find(({ id }) => id === number)?.[field] ?? {};
  const pieces = body.shared === undefined ? [body] : session?.shared[body.shared].map((at) => session?.pieces[at]);
  const blob = new Blob(pieces?.map((piece) => piece?.text ?? fromBase64(piece?.base64 ?? "")));
  return new Uint8Array(await blob.arrayBuffer());
}
