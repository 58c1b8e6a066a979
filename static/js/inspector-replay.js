// The Timeline tab's replay: every lane plays on the board at its recorded pace, from the stored bytes.
import { pause, read } from "./inspector-fetch.js";
import { removeMoment, removeMoments, showMoment } from "./inspector-moment.js";

const TICK_MS = 30;

export class Replay {
  #atMs = null;
  #shownMs = null;
  #isPlaying = false;
  #isLooping = false;

  constructor(root, signal) {
    const find = (name) => root.querySelector(`[data-${name}]`);
    Object.assign(this, { root, signal, find });
    find("play").addEventListener("click", () => this.togglePlay());
    find("slider").addEventListener("input", ({ target }) => {
      this.#atMs = (target.value / target.max) * this.#totalMs;
      this.#isPlaying = false;
      this.#loop();
    });
    this.refresh();
  }

  get #totalMs() {
    return Math.ceil(this.find("total-ms").dataset.totalMs);
  }

  togglePlay() {
    this.#isPlaying = !this.#isPlaying;
    if (this.#atMs === null || this.#atMs >= this.#totalMs) this.#atMs = 0;
    this.#loop();
  }

  leave() {
    [this.#atMs, this.#shownMs, this.#isPlaying] = [null, null, false];
    removeMoments();
    this.refresh();
  }

  refresh() {
    const [slider, share] = [this.find("slider"), (this.#atMs ?? 0) / this.#totalMs];
    const seconds = (milliseconds) => (milliseconds / 1000).toFixed(2);
    slider.value = share * slider.max;
    slider.ariaValueText = this.find("position").textContent = `${seconds(this.#atMs ?? 0)} / ${seconds(this.#totalMs)} s`;
    this.root.style.setProperty("--played", share);
    this.root.toggleAttribute("data-replaying", this.#atMs !== null);
    this.find("play").toggleAttribute("data-playing", this.#isPlaying);
    this.find("play-label").textContent = this.#isPlaying ? "Pause" : "Replay";
  }

  async #loop() {
    this.refresh();
    if (this.#isLooping) return;
    this.#isLooping = true;
    while (this.#atMs !== null && !this.signal.aborted && (this.#isPlaying || Math.floor(this.#atMs) !== this.#shownMs)) {
      const [ms, began] = [Math.floor(this.#atMs), performance.now()];
      const [reply] = await Promise.all([read(this.root.dataset.replay, { ms, since: this.#shownMs }, this.signal), pause(TICK_MS)]);
      if (this.signal.aborted || this.#atMs === null) break;
      if (!reply || (this.#isPlaying && ms >= this.#totalMs)) {
        this.leave();
        break;
      }
      for (const [exchange, html] of Object.entries(reply.moments)) {
        if (html) showMoment(exchange, html);
        else removeMoment(exchange);
      }
      this.#shownMs = ms;
      const elapsed = this.#isPlaying ? (performance.now() - began) * this.find("speed").value : 0;
      this.#atMs = Math.min(this.#atMs + elapsed, this.#totalMs);
      this.refresh();
    }
    this.#isLooping = false;
  }
}
