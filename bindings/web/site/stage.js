// A picture of everything that has a `Position` and a `Shape`, over what the preset has to tell.

import { brief, empty, h, morph, svg } from "../../../crates/remote/inspector/dom.js";

const MAX_SHAPES = 500;
/** The picture's units in a metre. */
const SCALE = 40;

/** @type {Record<string, string>} */
const OUTLINES = { Box: "M-18-18h36v36h-36z", Circle: "M-18 0a18 18 0 1036 0 18 18 0 10-36 0", Triangle: "M0-18l20 36h-40z" };

export class StagePanel {
  title = "Stage";
  #picture = h("div", { class: "stage" });
  #notes = h("div", { class: "notes" });
  element = h("section", { class: "panel" }, this.#picture, this.#notes);

  /** @param {import("./main.js").Playground} playground */
  constructor(playground) {
    this.playground = playground;
    /** @param {Event} event */
    const press = ({ target }) => {
      const path = target instanceof Element && target.closest("[data-entity]")?.getAttribute("data-entity");
      if (path) playground.app.act(playground.host.run(`click ${path}`));
      return path;
    };
    this.#picture.onclick = press;
    this.#picture.onkeydown = (event) => {
      const path = event.key === "Enter" && press(event);
      if (path) playground.app.reveal(path);
    };
  }

  async refresh() {
    const { host, preset, app } = this.playground;
    const expr = `Position, Shape${preset.caption ? `, ?${preset.caption}` : ""}`;
    const { results = [] } = await host.api.get("/query", { expr, try: true, doc: true, entity_ids: true, limit: MAX_SHAPES });
    /** @type {{x: number, y: number, row: any}[]} */
    const places = results.map((/** @type {any} */ row) => ({ row, x: row.fields.values[0].x * SCALE, y: -row.fields.values[0].y * SCALE }));
    const shown = places.filter(({ x, y }) => Number.isFinite(x + y));
    const [left, right] = [Math.min(-160, ...shown.map((it) => it.x)) - 70, Math.max(160, ...shown.map((it) => it.x)) + 70];
    const [top, bottom] = [Math.min(-80, ...shown.map((it) => it.y)) - 60, Math.max(0, ...shown.map((it) => it.y)) + 50];
    morph(this.#picture, shown.length
      ? svg("svg", { viewBox: `${left} ${top} ${right - left} ${bottom - top}` }, ...shown.map((it) => shape(it, shown, app.selectedId)))
      : empty("Nothing has a Position and a Shape."));
    morph(this.#notes, ...(await preset.notes?.(this.playground)) ?? []);
    return 250;
  }
}

/** @param {{x: number, y: number, row: any}} place @param {{x: number, y: number}[]} all @param {number} selected */
function shape({ x, y, row: { id, name, doc, fields } }, all, selected) {
  const [, kind, caption] = fields.values;
  const isCovered = all.some((it) => Math.abs(it.x - x) < SCALE && it.y < y && it.y > y - 1.5 * SCALE);
  const outline = svg("path", { d: OUTLINES[kind], class: id === selected ? "selected" : undefined });
  outline.style.color = doc?.color ?? "";
  return svg("g", { transform: `translate(${x} ${y})`, "data-entity": `#${id}`, role: "button", tabindex: 0, "aria-label": name },
    outline,
    !isCovered && !name.startsWith("#") && svg("text", { y: -26 }, name),
    fields.is_set?.[2] && svg("text", { y: 45, class: "caption" }, Object.values(caption).map(brief).join(", ")));
}
