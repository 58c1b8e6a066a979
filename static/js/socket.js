// Says when the live connection is down, and announces `repainted` when the board has changed by more than a delta.
import { announce } from "./events.js";

const ACCESS_ENDED = 4403;
// A reconnection that succeeds at once is not worth a banner.
const GRACE_MS = 700;
const banner = document.getElementById("socket-state");
let timer = null;

function show(message) {
  banner.textContent = message;
  banner.hidden = false;
}

document.addEventListener("htmx:ws:close", ({ detail }) => {
  // The server's own page says why.
  if (detail.code === ACCESS_ENDED) {
    announce("access-ended");
    location.reload();
  } else {
    document.body.dataset.socketDown = "";
    timer ??= setTimeout(show, GRACE_MS, "The live connection is down. Reconnecting…");
  }
});

document.addEventListener("htmx:ws:after:message:incoming", ({ detail }) => {
  clearTimeout(timer);
  timer = null;
  banner.hidden = true;
  delete document.body.dataset.socketDown;
  if (/hx-target="#lanes?[-"]/.test(detail.message.data)) announce("repainted");
});

// A page restored from the back-forward cache has lost its socket, and may show stale inputs.
addEventListener("pageshow", (event) => event.persisted && location.reload());
