// Applies the server's `<hx-partial>` updates in a file, which has no htmx.

/**
 * Markup in a template is inert until it is moved into the page.
 * @param {string} html
 */
export function parse(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html });
}

/**
 * @param {ParentNode} root
 * @param {string} html
 */
export function applyTo(root, html) {
  for (const update of parse(html).content.querySelectorAll("hx-partial")) {
    const target = root.querySelector(`[id="${update.getAttribute("hx-target")?.slice(1)}"]`);
    const swap = update.getAttribute("hx-swap") ?? "";
    if (swap === "beforeend") target?.append(...update.childNodes);
    else if (swap.startsWith("inner")) target?.replaceChildren(...update.childNodes);
    else target?.replaceWith(...update.childNodes);
  }
}
