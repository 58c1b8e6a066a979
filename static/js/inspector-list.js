// A virtual list of frames: only the rows in view are in the page, and only nearby pages of rows in memory.
const ROWS_PER_PAGE = 50;
const KEPT_PAGES = 20;
const SPARE_ROWS = 3;
// Browsers cap an element's height. Past this, a pixel of scrolling covers more than a pixel of rows.
const MAX_HEIGHT_PX = 8_000_000;
const ROW_REM = 1.5;

function measureRow() {
  return ROW_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);
}

export class FrameList {
  #pages = new Map();
  #rows = new Map();
  #isLoading = false;
  #count = 0;
  #rowHeight = measureRow();
  #selected = null;
  #wanted = null;
  /** Whether the list keeps to its end as it grows. */
  follows = false;
  /** Rows that were asked for in an earlier generation are out of date. */
  generation = 0;

  /** `load(page)` resolves to `{ number, rows, matches }`, or to null. */
  constructor(box, load, signal) {
    Object.assign(this, { box, load, extent: box.firstElementChild, holder: box.firstElementChild.firstElementChild });
    box.addEventListener("scroll", () => {
      this.follows = box.scrollHeight - box.scrollTop - box.clientHeight < this.#rowHeight;
      this.#paint();
    });
    const observer = new ResizeObserver(() => {
      this.#rowHeight = measureRow();
      this.#resize(this.#count);
      this.#paint();
    });
    observer.observe(box);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  get #scale() {
    const height = this.#count * this.#rowHeight;
    return height > MAX_HEIGHT_PX ? (height - this.box.clientHeight) / (MAX_HEIGHT_PX - this.box.clientHeight) : 1;
  }

  /** Load the rows again. Those in view stay until their replacements are here. */
  refresh({ fromTop = false } = {}) {
    this.generation++;
    if (fromTop) {
      this.#pages.clear();
      this.follows = false;
      this.box.scrollTop = 0;
    }
    this.#paint();
  }

  store({ number, rows, matches }, generation) {
    this.#pages.delete(number);
    this.#pages.set(number, { rows, generation });
    if (this.#pages.size > KEPT_PAGES) this.#pages.delete(this.#pages.keys().next().value);
    this.#resize(matches);
  }

  #resize(count) {
    this.#count = count;
    this.extent.style.height = `${Math.min(count * this.#rowHeight, MAX_HEIGHT_PX)}px`;
  }

  select(frame, position = null) {
    this.#selected = frame;
    this.#wanted = position;
    if (frame !== null) this.follows = false;
    this.#paint();
  }

  #scrollToWanted() {
    if (this.#wanted === null || this.#wanted >= this.#count) return;
    const [height, view] = [this.#rowHeight, this.box.clientHeight];
    const [top, now] = [this.#wanted * height, this.box.scrollTop * this.#scale];
    // A step keeps a row of context in view, and a jump lands in the middle.
    const isFar = top < now - height || top > now + view;
    const next = isFar ? top - (view - height) / 2 : Math.min(top - height, Math.max(now, top + 2 * height - view));
    this.box.scrollTop = next / this.#scale;
    this.#wanted = null;
  }

  #paint() {
    this.#scrollToWanted();
    const height = this.#rowHeight;
    const top = this.box.scrollTop * this.#scale;
    const first = Math.max(0, Math.floor(top / height) - SPARE_ROWS);
    const end = Math.min(this.#count, Math.ceil((top + this.box.clientHeight) / height) + SPARE_ROWS);
    this.holder.style.translate = `0 ${this.box.scrollTop - top + first * height}px`;
    for (const [position, row] of this.#rows) {
      if (position >= first && position < end) continue;
      row.remove();
      this.#rows.delete(position);
    }
    this.box.removeAttribute("aria-activedescendant");
    let next = null;
    for (let position = end - 1; position >= first; position--) next = this.#paintRow(position, next);
    const pages = [first, Math.max(first, end - 1)].map((position) => Math.floor(position / ROWS_PER_PAGE));
    const stale = pages.find((page) => this.#pages.get(page)?.generation !== this.generation);
    if (stale !== undefined) this.#loadPage(stale);
  }

  /** A row that has not changed is left alone, and so is any text selected in it. */
  #paintRow(position, next) {
    let row = this.#rows.get(position);
    if (!row) {
      row = Object.assign(document.createElement("div"), { className: "frame-row", id: `frame-row-${position}`, role: "option" });
      this.#rows.set(position, this.holder.insertBefore(row, next));
    }
    const data = this.#pages.get(Math.floor(position / ROWS_PER_PAGE))?.rows[position % ROWS_PER_PAGE];
    if (data && row.source !== data.html) {
      row.innerHTML = row.source = data.html;
      row.dataset.row = data.frame;
    }
    const isSelected = row.dataset.row === String(this.#selected);
    Object.assign(row, { ariaSelected: isSelected, ariaPosInSet: position + 1, ariaSetSize: this.#count });
    if (isSelected) this.box.setAttribute("aria-activedescendant", row.id);
    return row;
  }

  async #loadPage(page) {
    if (this.#isLoading) return;
    this.#isLoading = true;
    const generation = this.generation;
    const reply = await this.load(page);
    this.#isLoading = false;
    if (!reply) return;
    const hasGrown = reply.matches > this.#count;
    this.store(reply, generation);
    if (hasGrown && this.follows && this.#selected === null && getSelection().isCollapsed) this.box.scrollTop = this.box.scrollHeight;
    this.#paint();
  }
}
