// Frame time, time by system, and alerts.

import { count, empty, h, link, morph, svg } from "./dom.js";

/** @typedef {{avg: number[], min: number[], max: number[]}} Metric */

const PERIODS = { "1s": "Last second", "1m": "Last minute", "1h": "Last hour", "1d": "Last day" };
const SEVERITIES = ["Error", "Warning", "Info"];
const MAX_ALERTS = 100;

/** @param {number} seconds */
const duration = (seconds) => (seconds >= 1e-3 ? `${(seconds * 1e3).toFixed(2)} ms` : `${(seconds * 1e6).toFixed(0)} µs`);

/** The mean of the samples since measuring began. @param {Metric} metric */
function mean({ avg }) {
  const samples = avg.slice(Math.max(0, avg.findIndex(Boolean)));
  return samples.reduce((sum, it) => sum + it, 0) / samples.length;
}

/** The mean as a line, in a band from the least to the greatest. @param {Metric} metric */
function chart({ avg, min, max }) {
  const highest = Math.max(...max, 1e-6);
  const unit = 10 ** Math.floor(Math.log10(highest));
  const top = Math.ceil(highest / unit) * unit;
  const points = (/** @type {number[]} */ values) => values.map((it, at) => `${at},${(100 - (100 * it) / top).toFixed(2)}`);
  return h("div", { class: "chart" },
    h("div", { class: "axis hint" }, ...[top, top / 2, 0].map((it) => h("span", {}, it ? duration(it) : "0"))),
    svg("svg", { viewBox: `0 0 ${avg.length - 1} 100`, preserveAspectRatio: "none", role: "img", "aria-label": "Frame time" },
      svg("path", { class: "rules", d: [0, 50, 100].map((y) => `M0 ${y}H${avg.length}`).join("") }),
      svg("polygon", { points: [...points(max), ...points(min).reverse()].join(" ") }),
      svg("polyline", { points: points(avg).join(" ") })));
}

/** @param {{name: string, disabled: boolean, time_spent: Metric}[]} all */
function systems(all) {
  const timed = all.map((it) => ({ ...it, time: mean(it.time_spent) })).sort((a, b) => b.time - a.time);
  if (!timed.length) return empty("This world has no systems.");
  return h("div", { class: "systems" }, ...timed.flatMap(({ name, time, disabled }) => {
    const bar = h("div", { class: "meter" });
    bar.style.width = `${(100 * time) / (timed[0].time || 1)}%`;
    return [link(name), bar, h("span", {}, disabled ? "disabled" : duration(time))];
  }));
}

/** @param {{path: string, message: string, severity: string}[]} all */
function alerts(all) {
  if (!all.length) return h("p", { class: "hint" }, "None are raised.");
  all.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return h("ul", { class: "alerts" }, ...all.slice(0, MAX_ALERTS).map(({ path, message, severity }) =>
    h("li", {}, h("span", { class: "chip", "data-level": severity.toLowerCase() }, severity), link(path), message)));
}

export class StatsPanel {
  title = "Stats";
  #body = h("div", { class: "scroll stats" });

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.period = h("select", { "aria-label": "Period", "data-first": true, onchange: () => app.refresh(this) },
      ...Object.entries(PERIODS).map(([value, label]) => h("option", { value, selected: value === "1m" }, label)));
    this.element = h("section", { class: "panel" }, h("div", { class: "bar" }, this.period), this.#body);
  }

  /** @param {import("./api.js").Api} api */
  async refresh(api) {
    const params = { period: this.period.value };
    const [world, pipeline, raised] = await Promise.all(["/stats/world", "/stats/pipeline", "/alerts"].map((it) => api.get(it, params)));
    const latest = (/** @type {string} */ key) => world[key].avg.at(-1);
    const figures = {
      "Frame time": duration(mean(world["performance.frame_time"])),
      "Frames a second": latest("performance.fps").toFixed(0),
      Entities: count(Math.round(latest("entities.count"))),
      Storage: `${(latest("memory.storage_bytes") / 2 ** 20).toFixed(1)} MiB`,
    };
    morph(this.#body,
      h("div", { class: "figures" }, ...Object.entries(figures).map(([name, text]) => h("div", {}, h("span", { class: "hint" }, name), h("b", {}, text)))),
      h("h3", {}, "Frame time"), chart(world["performance.frame_time"]),
      h("h3", {}, raised.length ? `Alerts (${count(raised.length)})` : "Alerts"), alerts(raised),
      h("h3", {}, "Time by system"), systems(pipeline));
  }
}
