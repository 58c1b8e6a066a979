// Writes leave in the order in which they were made, and reads wait for them: Run never overtakes an edit.
import { announce } from "./events.js";
import { notify } from "./notices.js";

const tab = Math.random().toString(36).slice(2, 14);
let lastWrite = Promise.resolve();

function headers() {
  const { csrf, revision } = document.body.dataset;
  return { "HX-Request": "true", "X-CSRFToken": csrf, ...(revision && { "X-Tab": tab, "X-Revision": revision }) };
}

/** `fetch`, after the writes before it. Later requests do not wait for one that `isSlow`. */
export function send(url, options = {}, isSlow = false) {
  const response = lastWrite.then(() => fetch(url, { ...options, headers: { ...options.headers, ...headers() } }));
  if (options.method === "POST" && !isSlow) {
    lastWrite = response.then((reply) => reply.ok && announce("saved")).catch(() => {});
  }
  return response;
}

/** Apply a reply that consists of `<hx-partial>` updates. */
export function applyUpdates(text) {
  return htmx.swap({ sourceElement: document.body, target: document.body, swap: "none", text });
}

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  announce("flush-edits");
  ctx.fetch = (url, options) => send(url, options, ctx.sourceElement.hasAttribute("data-slow"));
});

document.addEventListener("htmx:error", ({ detail }) => {
  if (detail.ctx?.request) notify("The server did not answer. Is Toolwire still running?", "error");
});
