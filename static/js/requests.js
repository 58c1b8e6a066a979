// Writes leave in the order in which they were made, and reads wait for them: Run never overtakes an edit.
import { announce } from "./events.js";
import { notify } from "./notices.js";

let lastWrite = Promise.resolve();

/** Signing in, in any tab, gives the cookie a new token. */
const csrfToken = () => /(?:^|; )toolwire_csrf=(\w+)/.exec(document.cookie)?.[1] ?? document.body.dataset.csrf;

/** `fetch` at once, for a task that has its turn. */
export async function request(url, options = {}) {
  const headers = { ...options.headers, "HX-Request": "true", "X-CSRFToken": csrfToken() };
  const response = await fetch(url, { ...options, headers });
  announce("answered", response);
  if (response.headers.has("X-Edited")) announce("saved");
  return response;
}

/**
 * Run a task after the writes before it. Later requests wait until it has ended.
 * @template T
 * @param {() => T | Promise<T>} task
 */
export function inTurn(task) {
  const result = lastWrite.then(task);
  lastWrite = result.catch(() => {});
  return result;
}

/** `fetch`, after the writes before it. Later requests do not wait for one that `isSlow`. */
export function send(url, options = {}, isSlow = false) {
  const task = () => request(url, options);
  return options.method === "POST" && !isSlow ? inTurn(task) : lastWrite.then(task);
}

/** Apply a reply that consists of `<hx-partial>` updates. */
export async function applyUpdates(text) {
  await htmx.swap({ sourceElement: document.body, target: document.body, swap: "none", text });
  announce("updated");
}

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  announce("flush-edits");
  if (ctx.sourceElement.hasAttribute("data-sends")) return;
  ctx.fetch = (url, options) => send(url, options, ctx.sourceElement.hasAttribute("data-slow"));
});

// The socket can remove a button before the reply to its command comes, and htmx would then drop that reply.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.request.method === "POST" && ctx.swap === "none") ctx.target = document.body;
});

document.addEventListener("htmx:error", ({ detail }) => {
  if (detail.ctx?.request) notify("The server did not answer. Is Toolwire still running?", "error");
});
