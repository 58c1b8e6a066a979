// A viewer who chooses to follow sees the run, the comparison, and the lane and frame that the presenter has open.
import { closePanel, openPanel } from "./panels.js";

const checkbox = document.querySelector("[data-follow-presenter]");
const storageKey = `following ${location.pathname}`;
let isMoving = false;
// The position that was last taken up. Until the presenter moves again, the viewer may look around.
let followed = null;

function presenterPosition() {
  return document.getElementById("audience").dataset.presenter ?? null;
}

async function moveTo(position) {
  const there = new URLSearchParams(position);
  const here = new URLSearchParams(location.search);
  if (there.get("run") !== here.get("run")) {
    location.replace(`${location.pathname}?${position}`);
    return;
  }
  for (const name of ["sheet", "dock"]) {
    if (!there.has(name)) closePanel(document.getElementById(name));
    else if (there.get(name) !== here.get(name)) await openPanel(location.pathname + there.get(name));
  }
}

// One move at a time: a follower on a slow line skips to the newest position.
async function follow() {
  if (isMoving) return;
  isMoving = true;
  while (checkbox.checked && presenterPosition() !== null && presenterPosition() !== followed) {
    followed = presenterPosition();
    await moveTo(followed);
  }
  isMoving = false;
}

if (checkbox) {
  checkbox.checked = sessionStorage.getItem(storageKey) !== null;
  checkbox.addEventListener("change", () => {
    if (checkbox.checked) sessionStorage.setItem(storageKey, "on");
    else sessionStorage.removeItem(storageKey);
    followed = null;
    follow();
  });
  const changes = { subtree: true, childList: true, attributeFilter: ["data-presenter"] };
  new MutationObserver(follow).observe(document.getElementById("audience").parentElement, changes);
  follow();
}
