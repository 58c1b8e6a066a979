// Stands in for the server in a session's HTML file. The live page's modules get this `fetch`, `htmx` and `history`.
import { answerAt, bytesOf, streamOf, unpacked } from "./html-file-archive.js";
import { showBytes } from "./html-file-bytes.js";
import { namedFrame, seekers } from "./html-file-frames.js";
import { applyTo, parse } from "./html-file-updates.js";

// The opening of a finding's message tells which line it explains.
const NOTE_CHARACTERS = 150;

/**
 * @param {string} exchange
 * @param {string} tab
 * @param {URLSearchParams} query
 */
async function openTab(exchange, tab, query) {
  const address = `exchanges/${exchange}/${tab}`;
  const html = answerAt(`${address}?${query}`) ?? answerAt(address);
  if (html === null) return null;
  const panel = parse(html);
  panel.content.querySelector("[data-frames]")?.setAttribute("data-start", String(namedFrame(exchange, query) ?? ""));
  const box = panel.content.querySelector("[data-request]")?.closest("pre");
  if (box) showBytes(box, await bytesOf(exchange, "request_body"), box.dataset.view ?? "raw");
  const note = streamOf(exchange).notes[Number(query.get("finding") ?? -1)]?.slice(0, NOTE_CHARACTERS);
  for (const pane of note ? panel.content.querySelectorAll("pre") : []) {
    const lines = [...pane.querySelectorAll("[data-note]")];
    lines.find((line) => line.getAttribute("data-note")?.includes(note))?.setAttribute("aria-current", "true");
  }
  return panel.innerHTML;
}

/** @param {string | null} after */
function nextProblem(after) {
  const rows = [...document.querySelectorAll("#traffic [data-exchange][data-severity]:not([data-severity=''])")];
  const idOf = (/** @type {Element} */ row) => Number(row.getAttribute("data-exchange"));
  rows.sort((a, b) => idOf(a) - idOf(b));
  const row = rows.find((each) => idOf(each) > Number(after)) ?? rows[0];
  if (!row) return { id: null };
  const dock = row.querySelector(".traffic-problem")?.getAttribute("href") ?? `exchanges/${idOf(row)}/findings/`;
  return { id: idOf(row), dock };
}

/** @param {string} address Relative to the session. */
async function answer(address) {
  const [path, search] = address.split("?");
  const query = new URLSearchParams(search);
  const [, exchange, tab] = /^exchanges\/(\d+)\/(.*)/.exec(path) ?? [];
  if (path === "next-problem/") return JSON.stringify(nextProblem(query.get("after")));
  if (!exchange) return answerAt(address);
  if (Object.hasOwn(seekers, tab)) return JSON.stringify(await seekers[tab](exchange, query));
  return openTab(exchange, tab, query);
}

/** @param {string | URL} url A link has its address after `#`. */
export async function fetch(url) {
  await unpacked;
  const text = await answer(String(url).replace(/^[^#]*#|^\/s\/\w+\//, ""));
  return new Response(text, { status: text === null ? 404 : 200 });
}

export async function showPictures() {
  await unpacked;
  for (const picture of document.querySelectorAll("[data-picture]:not([src])")) {
    picture.setAttribute("src", answerAt(`pictures/${picture.getAttribute("data-picture")}`) ?? "");
  }
}

export const htmx = {
  /** @param {{ text: string }} reply */
  async swap({ text }) {
    applyTo(document, text);
    await showPictures();
  },
};

// A file's address names its page only. Some viewers allow no other change to it.
export const history = { replaceState() {} };
