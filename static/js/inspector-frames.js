// The Frames tab: the list, and the scrubber that moves the lane through time.
import { pause, read, toQuery } from "./inspector-fetch.js";
import { FrameList } from "./inspector-list.js";
import { refill, removeMoments, showMoment } from "./inspector-moment.js";
import { rememberAddress } from "./panels.js";

const TICK_MS = 30;
// A capture has no timings, so it plays at an even pace.
const UNTIMED_FRAME_MS = 150;
const SEARCH_DELAY_MS = 150;
// Browsers refuse to change the address hundreds of times in a row.
const ADDRESS_DELAY_MS = 350;

export class Scrubber {
  #shown = null;
  #total = 0;
  #queue = [];
  #isSeeking = false;
  // Each start or stop of playing, and each leaving, takes a new number, which ends what the one before began.
  #playing = 0;
  #visit = 0;
  #addressTimer = null;

  constructor(root, signal, isLive) {
    const find = (name) => root.querySelector(`[data-${name}]`);
    Object.assign(this, { root, signal, find, isLive, exchange: root.dataset.exchange, hint: find("detail").innerHTML });
    this.list = new FrameList(find("list"), (page) => this.#loadRows(page), signal);
    this.list.follows = isLive();
    root.addEventListener("click", ({ target }) => this.#onClick(target));
    find("slider").addEventListener("input", ({ target }) => this.goTo({ frame: target.value - 1 }));
    find("filter").addEventListener("change", () => this.#refilter());
    let searchTimer;
    find("search").addEventListener("input", () => {
      clearTimeout(searchTimer);
      searchTimer = setTimeout(() => this.#refilter(), SEARCH_DELAY_MS);
    });
    find("search").addEventListener("keydown", (event) => event.key === "Enter" && this.step(event.shiftKey ? -1 : 1));
    if (root.dataset.start) this.goTo({ frame: root.dataset.start });
    else if (find("slider").max === "1" && !isLive()) this.goTo({ frame: 0 });
  }

  get #filter() {
    return { filter: this.find("filter").value, q: this.find("search").value };
  }

  get #isPlaying() {
    return this.find("play").hasAttribute("data-playing");
  }

  goTo(place) {
    this.#stop();
    this.#queue = [];
    this.#ask(place);
  }

  step(steps) {
    this.#stop();
    const last = this.#queue.at(-1);
    if (last?.steps) last.steps += steps;
    else this.#ask({ steps });
  }

  nextFinding() {
    this.#stop();
    if (!this.find("next-finding").disabled) this.#ask({ finding: "next" });
  }

  /** Give the lane its own cards back. */
  leave() {
    this.#stop();
    this.#visit++;
    [this.#queue, this.#shown] = [[], null];
    removeMoments();
    this.find("detail").innerHTML = this.hint;
    this.list.select(null);
    this.#showPosition();
    this.#remember();
  }

  refresh() {
    this.list.refresh();
  }

  onKey(event) {
    const inList = event.target === this.list.box;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ...(inList && { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 }) };
    const ends = inList ? { Home: -this.#total, End: this.#total } : {};
    const distance = steps[event.key] ?? ends[event.key];
    if (distance) this.step(distance);
    else if (event.key.toLowerCase() === "n") this.nextFinding();
    else return;
    event.preventDefault();
  }

  async togglePlay() {
    if (this.#isPlaying) return this.#stop();
    const playing = this.#setPlaying(true);
    if (!this.#shown || (this.#shown.frame + 1 >= this.#total && !this.isLive())) await this.#ask({ frame: 0 });
    let [clock, before] = [this.#shown?.ms ?? 0, performance.now()];
    while (playing === this.#playing && !this.signal.aborted) {
      const now = performance.now();
      clock += (now - before) * this.find("speed").value;
      before = now;
      const { frame = -1, ms = null, nextMs = null } = this.#shown ?? {};
      if (frame + 1 >= this.#total) {
        if (!this.isLive()) this.#stop();
      } else if (ms === null && clock >= UNTIMED_FRAME_MS) {
        await this.#ask({ frame: frame + Math.floor(clock / UNTIMED_FRAME_MS) });
        clock %= UNTIMED_FRAME_MS;
      } else if (ms !== null && clock >= (nextMs ?? 0)) {
        await this.#ask({ frame: frame + 1, ms: Math.floor(clock) });
      }
      await pause(TICK_MS);
    }
  }

  #stop() {
    this.#setPlaying(false);
  }

  #setPlaying(isPlaying) {
    this.find("play").toggleAttribute("data-playing", isPlaying);
    this.find("play").ariaLabel = isPlaying ? "Pause" : "Play";
    return ++this.#playing;
  }

  #onClick(target) {
    const { row, step, frameView, play, nextFinding } = target.closest("button, [data-row]")?.dataset ?? {};
    if (row) this.goTo({ frame: row });
    else if (step) this.step(Number(step));
    else if (play !== undefined) this.togglePlay();
    else if (nextFinding !== undefined) this.nextFinding();
    else if (frameView) {
      this.root.dataset.view = frameView;
      this.#ask({});
    }
  }

  #refilter() {
    this.list.refresh({ fromTop: true });
    if (this.#shown) this.#ask({});
    this.#remember();
  }

  async #loadRows(page) {
    const reply = await read(`${this.root.dataset.frames}rows/`, { ...this.#filter, page }, this.signal);
    if (reply) this.#showCounts(reply);
    return reply;
  }

  #showCounts(reply) {
    const isFiltered = Object.values(this.#filter).some(Boolean);
    this.#total = Math.max(this.#total, reply.total);
    this.find("matches").textContent = isFiltered ? `${reply.matches.toLocaleString("en")} found` : "";
    this.find("next-finding").disabled = !reply.hasFindings;
    this.list.box.dataset.empty = reply.matches ? "" : isFiltered ? "No frame matches." : this.isLive() ? "No frames yet." : "No frame came. The Reply tab says why.";
    this.#showPosition();
  }

  /** One request at a time. A place that names no frame is relative to the frame shown when its turn comes. */
  async #ask(place) {
    this.#queue.push(place);
    if (this.#isSeeking) return;
    this.#isSeeking = true;
    while (this.#queue.length && !this.signal.aborted) {
      const [visit, generation] = [this.#visit, this.list.generation];
      const from = { frame: this.#shown?.frame ?? null, view: this.root.dataset.view, ...this.#filter };
      const reply = await read(`${this.root.dataset.frames}seek/`, { ...from, ...this.#queue.shift() }, this.signal);
      if (!reply) this.#stop();
      else if (reply.frame !== null && visit === this.#visit) this.#show(reply, generation);
    }
    this.#isSeeking = false;
  }

  /** The list measures first and the lane last, so that what lies between is laid out once. */
  #show(reply, generation) {
    this.#shown = reply;
    this.list.store(reply.page, generation);
    this.list.select(reply.frame, reply.position);
    this.#showCounts(reply.page);
    refill(this.find("detail"), reply.detail);
    showMoment(this.exchange, reply.moment, reply.frame);
    this.#remember();
  }

  #showPosition() {
    const [slider, number] = [this.find("slider"), this.#shown ? this.#shown.frame + 1 : null];
    slider.max = Math.max(this.#total, 1);
    // While it is being dragged, the slider is ahead of what is shown.
    if (!this.#queue.length) slider.value = number ?? slider.max;
    const total = this.#total.toLocaleString("en");
    this.find("position").textContent = `${number?.toLocaleString("en") ?? "–"} / ${total}`;
    for (const mark of document.querySelectorAll("[data-frame-total]")) mark.textContent = total;
  }

  /** At once if the address has been still, else when the delay is over. */
  #remember() {
    if (this.#addressTimer || this.signal.aborted) return;
    const { view } = this.root.dataset;
    const query = String(toQuery({ frame: this.#shown?.frame ?? null, ...this.#filter, view: view === "raw" ? "" : view }));
    const [panel, address] = [this.root.closest(".panel"), `exchanges/${this.exchange}/frames/${query && `?${query}`}`];
    if (panel.dataset.address === address) return;
    panel.dataset.address = address;
    rememberAddress(panel.parentElement, address);
    this.#addressTimer = setTimeout(() => {
      this.#addressTimer = null;
      this.#remember();
    }, ADDRESS_DELAY_MS);
  }
}
