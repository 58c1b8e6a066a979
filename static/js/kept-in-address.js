// A search form with data-kept-in-address writes itself into the page's address, so Back and a reload keep it.
import { delegate } from "./events.js";

const PAGING = ["page", "until"];

delegate("input", "form[data-kept-in-address]", (/** @type {HTMLFormElement} */ form) => {
  const url = new URL(location.href);
  for (const name of PAGING) url.searchParams.delete(name);
  for (const [name, value] of new FormData(form)) {
    if (value) url.searchParams.set(name, String(value));
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
});
