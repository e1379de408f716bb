// What differs between two kept frames.

import { Refusal } from "./api.js";
import { count, debounced, empty, h, link, morph, table } from "./dom.js";

export class ChangesPanel {
  title = "Changes";
  /** What the table shows. Comparing reads both worlds whole, so it is not repeated. */
  #asked = "";
  #results = h("div", { class: "scroll results" });
  #count = h("span", { class: "hint" });

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    const oninput = debounced(300, () => app.refresh(this));
    this.from = h("input", { type: "number", min: 0, "data-first": true, oninput });
    this.to = h("input", { type: "number", min: 0, oninput });
    this.filter = h("input", { type: "search", placeholder: "Entity or component", "aria-label": "Filter", oninput });
    this.element = h("section", { class: "panel" },
      h("div", { class: "bar" }, h("label", {}, "From", this.from), h("label", {}, "to", this.to), this.filter),
      this.#results, h("div", { class: "bar foot" }, this.#count));
  }

  reset() {
    this.#asked = "";
  }

  /** @param {string} text */
  #say(text) {
    this.#count.textContent = "";
    morph(this.#results, empty(text));
  }

  async refresh() {
    const { frame, paused, kept } = this.app.timeline.time;
    if (!kept || !paused) {
      this.reset();
      return this.#say(kept ? "Pause to compare two frames." : "Record, then pause, to compare two frames.");
    }
    const to = Number(this.to.value || frame);
    const from = Number(this.from.value || Math.max(kept[0], to - 1));
    [this.from.placeholder, this.to.placeholder] = [String(from), String(to)];
    const params = { from, to, filter: this.filter.value || undefined };
    const asked = JSON.stringify([params, kept]);
    if (asked === this.#asked) return;
    try {
      this.#show(await this.app.api.get("/timeline/diff", params), `from frame ${count(from)} to ${count(to)}`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#say(error.message);
    }
    this.#asked = asked;
  }

  /** @param {{count: number, changes: Record<string, string | null>[]}} reply @param {string} span */
  #show({ count: total, changes }, span) {
    if (!total) return this.#say(`Nothing changed ${span}.`);
    const side = (/** @type {"del" | "ins"} */ tag, /** @type {string | null} */ text) => (text === null ? h("span", { class: "hint" }, "absent") : h(tag, {}, text));
    morph(this.#results, table(["Entity", "What", "Before", "After"], changes.map(({ entity, id, member, before, after }) =>
      [link(entity ?? ""), [id, member].filter(Boolean).join(".").replace(".[", "["), side("del", before), side("ins", after)])));
    this.#count.textContent = `${count(total)} changed ${span}${total > changes.length ? `; the first ${changes.length} are shown` : ""}`;
  }
}
