// A field as its form holds it. The default value of its control is what is stored, and its value is what is shown.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/** @param {Control} control */
export const nameOf = (control) => control.dataset.field ?? control.name;

/**
 * @param {EventTarget | null} element
 * @returns {element is Control}
 */
export function isControl(element) {
  if (element instanceof HTMLInputElement) return element.name !== "" && element.type !== "hidden";
  return (element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement) && element.name !== "";
}

/**
 * @param {Control} control
 * @returns {control is HTMLInputElement & { type: "checkbox" | "radio" }}
 */
export const isBox = (control) => control.type === "checkbox" || control.type === "radio";

export function savingForms() {
  return [...document.forms].filter((form) => form.dataset.autosave);
}

/** @param {HTMLFormElement} form */
export function fieldsOf(form) {
  const names = new Set([...form.elements].filter(isControl).map(nameOf));
  return [...names].map((name) => new Field(form, name));
}

/**
 * Nothing unless the page shows that field now.
 * @param {{ address: string, name: string }} place
 */
export function findField({ address, name }) {
  const form = savingForms().find((each) => each.dataset.autosave === address);
  const field = form && new Field(form, name);
  return field?.controls.length ? field : undefined;
}

export class Field {
  /**
   * @param {HTMLFormElement} form
   * @param {string} name
   */
  constructor(form, name) {
    this.form = form;
    this.name = name;
    this.address = form.dataset.autosave ?? "";
    const quoted = CSS.escape(name);
    // Radio buttons share one name.
    this.controls = [...form.querySelectorAll(`[name="${quoted}"], [data-field="${quoted}"]`)].filter(isControl);
  }

  /** What the user types in, which in the tool form is not what is posted. */
  get visible() {
    const [control] = this.controls;
    return document.getElementById(control.dataset.shownBy ?? "") ?? control;
  }

  get label() {
    const { visible } = this;
    const label = /** @type {Control} */ (visible).labels?.[0]?.textContent;
    return (visible.dataset.label ?? visible.ariaLabel ?? label ?? this.name).trim();
  }

  get text() {
    const [control] = this.controls;
    return isBox(control) ? (this.#boxes.find((box) => box.checked)?.value ?? "") : control.value;
  }

  set text(text) {
    if (text === this.text) return;
    const [control] = this.controls;
    if (isBox(control)) for (const box of this.#boxes) box.checked = box.value === text;
    else control.value = text;
    control.dispatchEvent(new Event("field-shown", { bubbles: true }));
  }

  get stored() {
    const [control] = this.controls;
    if (control instanceof HTMLSelectElement) {
      return ([...control.options].findLast((option) => option.defaultSelected) ?? control.options[0])?.value ?? "";
    }
    return isBox(control) ? (this.#boxes.find((box) => box.defaultChecked)?.value ?? "") : control.defaultValue;
  }

  set stored(stored) {
    const [control, shown] = [this.controls[0], this.text];
    if (control instanceof HTMLSelectElement) {
      for (const option of control.options) option.defaultSelected = option.value === stored;
    } else if (isBox(control)) {
      for (const box of this.#boxes) box.defaultChecked = box.value === stored;
    } else {
      control.defaultValue = stored;
    }
    // A control that was never typed in follows its default.
    this.text = shown;
  }

  /** @param {string} message */
  showError(message) {
    const place = document.getElementById(`${this.name}-error`);
    if (!place || place.textContent === message) return;
    place.textContent = message;
    this.visible.ariaInvalid = message ? "true" : null;
  }

  get #boxes() {
    return this.controls.filter(isBox);
  }
}
