/** Listen on the document, so that markup which is swapped in later just works. */
export function delegate(type, selector, listener, options) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) listener(element, event);
  }, options);
}

/** Raise an event on the body, where `hx-trigger="NAME from:body"` hears it. */
export function announce(name, detail) {
  document.body.dispatchEvent(new CustomEvent(name, { bubbles: true, detail }));
}

export function isTyping(event) {
  return event.target.closest?.("input:not([type=checkbox], [type=radio], [type=range]), textarea, select") != null;
}
