// The second half of a double click would send, add or delete twice, or act on whatever has moved under the pointer.
import { delegate } from "./events.js";

const ACTS_ONCE = "button[hx-post], form button:not([type=button]), [data-tool-action], [data-control=delete], [data-close]";

delegate("click", ACTS_ONCE, (button, event) => {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
