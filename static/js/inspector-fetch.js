// The inspector's reads. They change nothing, so they do not wait in the queue of edits.
import { notify } from "./notices.js";

export function toQuery(parameters) {
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== null && value !== ""));
}

/** Resolves to null if the view has closed, or if the request failed, which is then said. */
export async function read(url, parameters, signal) {
  try {
    const response = await fetch(`${url}?${toQuery(parameters)}`);
    const reply = response.ok ? await response.json() : null;
    if (signal.aborted) return null;
    if (!reply) notify(`The inspector could not load this (HTTP ${response.status}). Reload the page.`, "error");
    return reply;
  } catch {
    if (!signal.aborted) notify("The server did not answer. Is Toolwire still running?", "error");
    return null;
  }
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
