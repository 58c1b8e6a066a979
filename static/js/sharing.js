import { delegate } from "./events.js";
import "./sharing-following.js";
import "./sharing-presenting.js";

delegate("focusin", "#share-link", (field) => field.select());

// A new link replaces the dialog's content, and with it whatever had the focus.
document.addEventListener("panel-changed", ({ detail: { host } }) => host.querySelector("#share-link")?.focus());
