// The bar that pauses, steps, records and goes back.

import { count, fill, h, icon, iconButton } from "./dom.js";

/** @typedef {{frame: number, paused: boolean, kept: [number, number] | null, entities: number, load: number}} Time */

/** Five seconds, at 60 Hz. Each is a snapshot of the world. */
const KEPT_FRAMES = 300;

export class Timeline {
  /** @type {Time} */
  time = { frame: 0, paused: false, kept: null, entities: 0, load: 0 };
  /** @type {number | undefined} The frame that the slider was last dragged to, until the game is there. */
  #wanted;
  /** Counts commands, so that a reading from before one is not shown after it. */
  #commands = 0;
  #play = iconButton("pause", "Pause", () => this.togglePause());
  #back = iconButton("back", "Step back", () => this.stepBack());
  #record = h("button", { class: "record", onclick: () => this.#command("record", { frames: this.time.kept ? 0 : KEPT_FRAMES }) }, icon("record"), "Record");
  #slider = h("input", { type: "range", "aria-label": "Frame", oninput: ({ target }) => void this.#seek(target.valueAsNumber) });
  #first = h("span", { class: "hint" });
  #last = h("span", { class: "hint" });
  #frame = h("output", { "aria-live": "off" });

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    // The kept frames would otherwise slide away under the pointer.
    this.#slider.onpointerdown = () => this.time.paused || this.#command("pause");
    this.element = h("footer", { "aria-label": "Timeline" },
      this.#back, this.#play, iconButton("step", "Step", () => this.step()), this.#record,
      this.#first, this.#slider, this.#last, this.#frame);
  }

  /** @returns {Promise<Time>} */
  async refresh() {
    const commands = this.#commands;
    const time = await this.app.api.get("/timeline");
    if (commands === this.#commands) this.#show(time);
    return time;
  }

  /** @param {Time} time */
  #show(time) {
    const { frame, paused, kept } = time;
    const [first, last] = kept ?? [0, 0];
    if (paused !== this.time.paused) {
      fill(this.#play, icon(paused ? "play" : "pause"));
      this.#play.title = this.#play.ariaLabel = paused ? "Resume" : "Pause";
    }
    this.time = time;
    this.#record.ariaPressed = String(!!kept);
    this.#back.disabled = !kept || frame <= first;
    Object.assign(this.#slider, { min: first, max: last, disabled: !kept });
    if (this.#wanted === undefined) this.#slider.valueAsNumber = frame;
    this.#first.textContent = kept ? count(first) : "Record to go back in time";
    this.#last.textContent = kept ? count(last) : "";
    this.#frame.textContent = `Frame ${count(frame)}`;
  }

  /** @param {string} name @param {import("./api.js").Params} [params] */
  #command(name, params) {
    return this.app.act(this.app.api.put(`/timeline/${name}`, params).then((time) => {
      this.#commands += 1;
      this.#show(time);
    }));
  }

  togglePause() {
    this.#command(this.time.paused ? "resume" : "pause");
  }

  step() {
    this.#command("step");
  }

  stepBack() {
    if (!this.#back.disabled) this.#seek((this.#wanted ?? this.time.frame) - 1);
  }

  /** A drag makes frames faster than the game restores them, so those in between are skipped. @param {number} frame */
  async #seek(frame) {
    const isSeeking = this.#wanted !== undefined;
    this.#wanted = frame;
    if (isSeeking) return;
    for (let sent; sent !== this.#wanted; ) {
      sent = this.#wanted;
      await this.#command("seek", { frame: Math.max(sent, this.time.kept?.[0] ?? 0) });
    }
    this.#wanted = undefined;
  }
}
