// Answers the frame list, the scrubber and the replay from a file, as `inspector/seeking.py` does from the database.
import { answerAt, bytesOf, streamOf } from "./html-file-archive.js";
import { indent, showBytes, showText, textOf } from "./html-file-bytes.js";
import { applyTo, parse } from "./html-file-updates.js";

const ROWS_PER_PAGE = 50;
/** @type {Map<string, { cards: HTMLTemplateElement, count: number }>} */
const played = new Map();
let response = { exchange: "", bytes: new Uint8Array() };

/** @param {number} number */
const thousands = (number) => number.toLocaleString("en");
/** @param {number} ms */
const duration = (ms) => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`);

/** @param {string} exchange */
async function responseOf(exchange) {
  if (response.exchange !== exchange) response = { exchange, bytes: await bytesOf(exchange, "response_body") };
  return response.bytes;
}

/**
 * How many frames had arrived by then.
 * @param {string} exchange
 * @param {number} ms
 */
function countBy(exchange, ms) {
  return streamOf(exchange).frames.findLastIndex((frame) => (frame.ms ?? 0) <= ms) + 1;
}

/**
 * @param {string} exchange
 * @param {URLSearchParams} query
 */
export function namedFrame(exchange, query) {
  const { frames, parts } = streamOf(exchange);
  const carrier = parts[query.get("part") ?? ""]?.findLast(([offset]) => offset <= Number(query.get("offset")));
  if (carrier) return carrier[1];
  return query.has("frame") ? Math.max(Math.min(Number(query.get("frame")) || 0, frames.length - 1), 0) : null;
}

/**
 * @param {string} exchange
 * @param {URLSearchParams} query
 */
async function matchesOf(exchange, query) {
  const { frames, filters, findings } = streamOf(exchange);
  const [bytes, wanted] = [await responseOf(exchange), query.get("q")?.toLowerCase()];
  const ofKind = filters[query.get("filter") ?? ""] ?? [...frames.keys()];
  if (!wanted) return ofKind;
  return ofKind.filter((number) => {
    const { bytes: span, events } = frames[number];
    const found = findings[number] ? parse(findings[number]).content.textContent : "";
    return [textOf(bytes.subarray(...span)), ...events, found].join("\n").toLowerCase().includes(wanted);
  });
}

/**
 * @param {string} exchange
 * @param {number[]} matches
 * @param {number} number
 */
function pageOf(exchange, matches, number) {
  const { frames, filters } = streamOf(exchange);
  const shown = matches.slice(number * ROWS_PER_PAGE, (number + 1) * ROWS_PER_PAGE);
  const rows = shown.map((frame) => ({ frame, html: frames[frame].row }));
  return { number, rows, matches: matches.length, total: frames.length, hasFindings: filters.findings.length > 0 };
}

/**
 * @param {string} exchange
 * @param {number} number
 * @param {string} view
 */
async function detailOf(exchange, number, view) {
  const { frames, findings } = streamOf(exchange);
  const { name, ms, bytes, payload, isBinary, events } = frames[number];
  const [body, before] = [await responseOf(exchange), frames[number - 1]?.ms ?? null];
  const detail = parse(document.getElementById("blank-frame")?.innerHTML ?? "");
  const [heading, facts, box, , remark, eventsBox] = detail.content.querySelectorAll("h3, .clip, pre");
  const time = ms === null ? "" : `at ${duration(ms)}${before === null ? "" : ` (+${duration(ms - before)})`}`;
  heading.textContent = `Frame ${thousands(number + 1)}`;
  facts.textContent = [time, `${thousands(bytes[1] - bytes[0])} bytes`, name].filter(Boolean).join(", ");
  box.before(parse(findings[number] ?? "").content);
  const shown = showBytes(box, body.subarray(...bytes), view, { payload: body.subarray(...payload), isBinary });
  detail.content.getElementById(`frame-view-${shown}`)?.setAttribute("aria-current", "true");
  if (isBinary) detail.content.getElementById("frame-view-raw")?.remove();
  showText(eventsBox, events.map((event) => indent(event) ?? event).join("\n"));
  if (!events.length) {
    remark.textContent = "none: this frame adds nothing to the reply";
    remark.nextElementSibling?.remove();
  }
  return detail.innerHTML;
}

/**
 * The cards after so many frames. Going forward applies only the updates in between.
 * @param {string} exchange
 * @param {number} count
 */
function cardsAfter(exchange, count) {
  const known = played.get(exchange);
  const from =
    known && known.count <= count ? known : { cards: parse(`<div id="x${exchange}-cards"></div>`), count: 0 };
  const frames = streamOf(exchange).frames.slice(from.count, count);
  applyTo(from.cards.content, frames.map((frame) => frame.updates).join(""));
  played.set(exchange, { cards: from.cards, count });
  const cards = document.createElement("template");
  cards.content.append(...(from.cards.content.firstElementChild?.cloneNode(true).childNodes ?? []));
  // The lane's own cards stay in the page.
  for (const element of cards.content.querySelectorAll("[id]")) element.id = element.id.replace(/^x/, "m");
  return cards.innerHTML;
}

/**
 * @param {string} exchange
 * @param {number} count
 * @param {boolean} isReplay
 */
function momentOf(exchange, count, isReplay) {
  const { frames, waiting, last } = streamOf(exchange);
  if (!count) return waiting;
  const mark = parse(isReplay ? waiting : last).content.firstElementChild;
  const place = mark?.querySelector("[data-moment-place]");
  if (place) place.textContent = `at frame ${thousands(count)} of ${thousands(frames.length)}`;
  if (count < frames.length) return mark?.outerHTML + cardsAfter(exchange, count);
  // Only the end of a reply settles its last calls and findings.
  const end = parse(last);
  end.content.firstElementChild?.replaceWith(mark ?? "");
  return end.innerHTML;
}

/** @type {Record<string, (exchange: string, query: URLSearchParams) => Promise<object>>} */
export const seekers = {
  async "frames/rows/"(exchange, query) {
    return pageOf(exchange, await matchesOf(exchange, query), Number(query.get("page")));
  },

  async "frames/seek/"(exchange, query) {
    const { frames, filters } = streamOf(exchange);
    if (!frames.length) return { frame: null };
    const [matches, steps] = [await matchesOf(exchange, query), Number(query.get("steps"))];
    const start = namedFrame(exchange, query) ?? -1;
    let frame = start;
    if (steps > 0)
      frame =
        matches
          .filter((each) => each > start)
          .slice(0, steps)
          .at(-1) ?? start;
    if (steps < 0) frame = matches.filter((each) => each < start).slice(steps)[0] ?? start;
    if (query.has("finding")) frame = filters.findings.find((each) => each > start) ?? filters.findings[0] ?? start;
    if (query.has("ms")) frame = Math.max(frame, countBy(exchange, Number(query.get("ms"))) - 1);
    frame = Math.max(frame, 0);
    const position = matches.findLastIndex((each) => each < frame) + 1;
    return {
      frame,
      position: matches[position] === frame ? position : null,
      page: pageOf(exchange, matches, Math.floor(position / ROWS_PER_PAGE)),
      ms: frames[frame].ms,
      nextMs: frames[frame + 1]?.ms ?? null,
      detail: await detailOf(exchange, frame, query.get("view") ?? "raw"),
      moment: momentOf(exchange, frame + 1, false),
    };
  },

  async "timeline/replay/"(first, query) {
    /** @type {[number, number, number][]} */
    const slots = JSON.parse(answerAt(`exchanges/${first}/slots`) ?? "[]");
    /** @type {Record<string, string>} */
    const moments = {};
    for (const [id, start, end] of slots) {
      /** Past its end, the lane's own cards are right again. */
      const countAt = (/** @type {number} */ ms) => (ms >= end ? null : countBy(String(id), ms - start));
      const count = countAt(Number(query.get("ms")));
      if (query.has("since") && count === countAt(Number(query.get("since")))) continue;
      moments[id] = count === null ? "" : momentOf(String(id), count, true);
    }
    return { moments };
  },
};
