// A viewer follows the presenter until they choose not to: the run, the comparison, and the lane and frame that are open.
// What a follower sees depends only on the latest position, so it does not matter when they joined.
import { setEnlarged } from "./dock-enlarge.js";
import { delegate } from "./events.js";
import { closePanel, dockCoversPage, openPanel, panelsIn, panelsRestored } from "./panels.js";

const checkbox = document.querySelector("[data-follow-presenter]");
const storageKey = `not following ${location.pathname}`;
let isMoving = false;
// The position that was last taken up. Until the presenter moves again, the viewer may look around.
let followed = null;

function presenterPosition() {
  return document.getElementById("audience").dataset.presenter ?? null;
}

function isFollowing() {
  return checkbox.checked && presenterPosition() !== null;
}

async function moveTo(there, isNewRound) {
  const here = () => new URLSearchParams(location.search);
  if (there.get("run") !== here().get("run")) {
    there.delete("round");
    location.replace(`${location.pathname}?${there}`);
    return;
  }
  // A phone has room for the panel in front only.
  const wanted = panelsIn(there).slice(dockCoversPage() ? -1 : 0);
  for (const name of ["sheet", "dock"]) if (!wanted.includes(name)) closePanel(document.getElementById(name));
  for (const name of wanted) if (there.get(name) !== here().get(name)) await openPanel(location.pathname + there.get(name));
  setEnlarged(there.has("enlarged"));
  if (isNewRound) scrollTo(0, 0);
}

// One move at a time: a follower on a slow line skips to the newest position.
async function follow() {
  document.documentElement.toggleAttribute("data-following", isFollowing());
  if (!isFollowing()) followed = null;
  if (isMoving) return;
  isMoving = true;
  // What the page's own address opens would otherwise land on top of the presenter's view.
  await panelsRestored;
  while (isFollowing() && presenterPosition() !== followed) {
    const [before, there] = [followed ?? "", presenterPosition()].map((position) => new URLSearchParams(position));
    followed = presenterPosition();
    await moveTo(there, there.get("round") !== before.get("round"));
  }
  isMoving = false;
}

if (checkbox) {
  checkbox.checked = sessionStorage.getItem(storageKey) === null;
  checkbox.addEventListener("change", () => {
    if (checkbox.checked) sessionStorage.removeItem(storageKey);
    else sessionStorage.setItem(storageKey, "on");
    follow();
  });
  // Whoever opens another run has stopped following. They would otherwise be sent straight back.
  delegate("click", "a[href]:not([data-panel])", (link, event) => {
    const isInThisTab = !event.ctrlKey && !event.metaKey && !event.shiftKey;
    if (isFollowing() && isInThisTab && link.pathname === location.pathname && !link.hash) checkbox.click();
  });
  const changes = { subtree: true, childList: true, attributeFilter: ["data-presenter"] };
  new MutationObserver(follow).observe(document.getElementById("audience").parentElement, changes);
  follow();
}
