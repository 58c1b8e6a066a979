// The schema being edited, with its history.
//
// Keystrokes in one control are one step, and each is applied to the schema as it was before the first. So passing through
// an empty description, a taken name or another type on the way costs nothing: no keyword loses its place.
import { clone, compact, depthOf } from "./tools-json.js";
import { Mistake } from "./tools-values.js";

const MAX_STEPS = 100;

export class Store {
  past = [];
  future = [];
  /** The control whose step is under way. */
  source = null;
  onChange = () => {};

  constructor(schema, maxNesting) {
    this.schema = schema;
    this.maxNesting = maxNesting;
  }

  /** `edit` changes a copy of the schema. If it throws, nothing has changed. */
  change(edit, source = null) {
    const continues = source !== null && source === this.source;
    const draft = clone(continues ? this.past.at(-1) : this.schema);
    const result = edit(draft);
    if (depthOf(draft) > this.maxNesting) throw new Mistake(`That would nest deeper than the limit of ${this.maxNesting} levels.`);
    if (!continues) {
      this.endStep();
      this.past = [...this.past.slice(1 - MAX_STEPS), this.schema];
    }
    Object.assign(this, { schema: draft, source, future: [] });
    this.onChange();
    return result;
  }

  /** Take another tab's schema. The history goes, since Undo would throw that tab's change away. */
  replace(schema) {
    Object.assign(this, { schema, past: [], future: [], source: null });
  }

  endStep() {
    if (this.source && compact(this.past.at(-1)) === compact(this.schema)) this.past.pop();
    this.source = null;
  }

  undo() {
    this.endStep();
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  #travel(from, to) {
    if (from.length) {
      to.push(this.schema);
      this.schema = from.pop();
    }
    this.onChange();
  }
}
