// The map of a component that has `x` and `y`.

import { lastName } from "./api.js";
import { brief, count, debounced, h, link, morph, offer } from "./dom.js";

/** A reply has four words, and then four for each point: index, x, y, and twice its group plus 1 for a part. */
const [HEAD, POINT] = [4, 4];
const SHORTEST_WAIT = 50;
/** For this long, the game may give a point the colour that it had before. */
const COLOUR_LIFE = 20_000;
/** How near a click must be, in pixels. */
const REACH = 12;
const MAX_GROUPS = 64;

export class MapPanel {
  title = "Map";
  #words = new Uint32Array(HEAD);
  #floats = new Float32Array(HEAD);
  /** The world's point at the centre, and the pixels in one of its units. */
  #view = { x: 0, y: 0, scale: 1 };
  /** Until the user moves the view, it holds everything. */
  #isFitting = true;
  #nextListing = 0;
  #nextColouring = 0;
  /** @type {Map<number, {path: string, color: string}>} */
  #groups = new Map();
  /** A moved view does not wait for the panel's next turn. */
  #settle = debounced(200, () => this.app.refresh(this));
  #legend = h("span", { class: "legend gap" });
  #count = h("span", { class: "hint" });
  #none = h("p", { class: "empty", hidden: true }, "No component has numbers called x and y.");

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.component = h("select", { "aria-label": "Component", onchange: () => this.#fit() });
    this.canvas = h("canvas", {
      tabindex: 0, role: "application", "data-first": true,
      "aria-label": "Map. Arrows move, plus and minus zoom, 0 fits, and Enter selects what is nearest the centre.",
      onpointerdown: (event) => this.#grab(event), onkeydown: (event) => this.#press(event),
    });
    this.canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
    }, { passive: false });
    this.element = h("section", { class: "panel" },
      h("div", { class: "bar" }, this.component, this.#legend, this.#count, h("button", { onclick: () => this.#fit() }, "Fit")),
      h("div", { class: "map" }, this.canvas, this.#none));
    new ResizeObserver(() => this.#draw()).observe(this.canvas);
  }

  reset() {
    this.#groups.clear();
    this.#nextListing = this.#nextColouring = 0;
    this.#isFitting = true;
  }

  #fit() {
    this.#isFitting = true;
    this.app.refresh(this);
  }

  /** @param {import("./api.js").Api} api */
  async refresh(api) {
    if (performance.now() >= this.#nextListing) {
      /** @type {string[]} */
      const paths = await api.get("/map");
      const rank = (/** @type {string} */ path) => Number(!/position|transl/i.test(lastName(path)));
      offer(this.component, paths.sort((a, b) => rank(a) - rank(b)).map((path) => [path]));
      this.#nextListing = performance.now() + (paths.length ? 3000 : 0);
      this.#none.hidden = !(this.component.hidden = !paths.length);
    }
    // With a margin, so that a drag does not uncover a blank.
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const view = this.#isFitting ? undefined : [...this.#toWorld(-width / 4, height * 1.25), ...this.#toWorld(width * 1.25, -height / 4)].join();
    const component = this.component.value;
    const { paused } = this.app.timeline.time;
    const reuse = !paused && performance.now() < this.#nextColouring;
    if (!reuse) this.#nextColouring = performance.now() + COLOUR_LIFE;
    const reply = component && (await api.raw("GET", "/map", { component, view, reuse }).catch((error) => {
      this.#nextListing = 0;
      throw error;
    }));
    const { buffer } = reply ? reply.bytes.slice() : new Uint32Array(HEAD);
    [this.#words, this.#floats] = [new Uint32Array(buffer), new Float32Array(buffer)];
    await this.#learnGroups(reuse);
    const [total, every] = this.#words;
    const shown = (this.#words.length - HEAD) / POINT;
    this.#count.textContent = every > 1 ? `${count(shown)} of about ${count(total)}` : `${count(total)} shown`;
    this.#draw();
    return reply && !paused ? SHORTEST_WAIT : 500;
  }

  /** @param {boolean} reuse Whether what is known of a group will do. */
  async #learnGroups(reuse) {
    const present = new Set();
    for (let at = HEAD; at < this.#words.length && present.size < MAX_GROUPS; at += POINT) present.add(this.#words[at + 3] >>> 1);
    present.delete(0);
    await Promise.all([...present].filter((id) => !reuse || !this.#groups.has(id)).map(async (id) => {
      const [row] = (await this.app.api.get("/tree", { search: `#${id}` })).rows;
      if (row) this.#groups.set(id, row);
    }));
    morph(this.#legend, ...[...present].sort((a, b) => a - b).slice(0, 6).flatMap((id) => this.#groups.get(id) ?? []).map(({ path, color }) => {
      const dot = h("span", { class: "dot" });
      dot.style.backgroundColor = color;
      return h("span", {}, dot, link(path, lastName(path)));
    }));
  }

  /** @param {number} left @param {number} top */
  #toWorld(left, top) {
    const { x, y, scale } = this.#view;
    return [x + (left - this.canvas.clientWidth / 2) / scale, y - (top - this.canvas.clientHeight / 2) / scale];
  }

  /** @param {number} width @param {number} height */
  #fitView(width, height) {
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (let at = HEAD; at < this.#floats.length; at += POINT) {
      const [x, y] = [this.#floats[at + 1], this.#floats[at + 2]];
      [left, right, bottom, top] = [Math.min(left, x), Math.max(right, x), Math.min(bottom, y), Math.max(top, y)];
    }
    if (left > right) return;
    const exact = Math.min(width / (right - left), height / (top - bottom));
    const wanted = { x: (left + right) / 2, y: (bottom + top) / 2, scale: Number.isFinite(exact) ? exact * 0.88 : 20 };
    // The view stays while it nearly fits, or it would tremble with the outermost entity.
    const { x, y, scale } = this.#view;
    const isNear = Math.abs(scale / wanted.scale - 1) < 0.06 && Math.hypot(x - wanted.x, y - wanted.y) * scale < 0.025 * Math.min(width, height);
    if (!isNear) this.#view = wanted;
  }

  #draw() {
    const { canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pen = canvas.getContext("2d");
    if (!pen || !width || !height) return;
    if (this.#isFitting) this.#fitView(width, height);
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const { color: ink, caretColor: accent } = getComputedStyle(canvas);
    const [words, floats, { x, y, scale }] = [this.#words, this.#floats, this.#view];
    const toLeft = (/** @type {number} */ it) => width / 2 + (it - x) * scale;
    const toTop = (/** @type {number} */ it) => height / 2 - (it - y) * scale;
    pen.fillStyle = ink;
    this.#drawGrid(pen, toLeft, toTop);
    const size = Math.min(10, Math.max(2.5, 200 / Math.sqrt(words.length / POINT)));
    let [group, ring] = [-1, -1];
    for (let at = HEAD; at < words.length; at += POINT) {
      const isPart = words[at + 3] & 1;
      if (words[at + 3] >>> 1 !== group) {
        group = words[at + 3] >>> 1;
        pen.fillStyle = accent;
        pen.fillStyle = this.#groups.get(group)?.color ?? accent;
      }
      const [left, top, side] = [toLeft(floats[at + 1]), toTop(floats[at + 2]), isPart ? size / 2 : size];
      pen.globalAlpha = isPart ? 0.45 : 0.95;
      if (side < 4) pen.fillRect(left - side / 2, top - side / 2, side, side);
      else pen.fill(circle(left, top, side / 2));
      if (words[at] === this.app.selectedId) ring = at;
    }
    if (ring < 0) return;
    Object.assign(pen, { globalAlpha: 1, strokeStyle: ink, lineWidth: 2 });
    pen.stroke(circle(toLeft(floats[ring + 1]), toTop(floats[ring + 2]), size / 2 + 7));
  }

  /** @param {CanvasRenderingContext2D} pen @param {(x: number) => number} toLeft @param {(y: number) => number} toTop */
  #drawGrid(pen, toLeft, toTop) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const least = 70 / this.#view.scale;
    const unit = 10 ** Math.floor(Math.log10(least));
    const gap = unit * ([1, 2, 5].find((it) => it * unit >= least) ?? 10);
    const [left, bottom] = this.#toWorld(0, height).map((it) => Math.ceil(it / gap));
    pen.font = "10px system-ui, sans-serif";
    for (let line = 0; line < Math.max(width, height) / 70; line++) {
      const [x, y] = [(left + line) * gap, (bottom + line) * gap];
      pen.globalAlpha = 0.07;
      pen.fillRect(Math.round(toLeft(x)), 0, 1, height);
      pen.fillRect(0, Math.round(toTop(y)), width, 1);
      pen.globalAlpha = 0.5;
      pen.fillText(brief(x), toLeft(x) + 4, height - 5);
      if (toTop(y) > 14 && toTop(y) < height - 20) pen.fillText(brief(y), 4, toTop(y) - 4);
    }
  }

  /** @param {number} right @param {number} down In pixels. */
  #pan(right, down) {
    this.#isFitting = false;
    this.#view.x += right / this.#view.scale;
    this.#view.y -= down / this.#view.scale;
    this.#settle();
    this.#draw();
  }

  /** @param {number} factor */
  #zoom(factor, left = this.canvas.clientWidth / 2, top = this.canvas.clientHeight / 2) {
    const [x, y] = this.#toWorld(left, top);
    const scale = (this.#view.scale = Math.min(1e9, Math.max(1e-30, this.#view.scale * factor)));
    const [movedX, movedY] = this.#toWorld(left, top);
    this.#pan((x - movedX) * scale, (movedY - y) * scale);
  }

  /** A drag moves the view, and a click selects. @param {PointerEvent} start */
  #grab(start) {
    const { canvas } = this;
    let [last, isDrag] = [start, false];
    canvas.setPointerCapture(start.pointerId);
    canvas.onpointermove = (event) => {
      isDrag ||= Math.hypot(event.x - start.x, event.y - start.y) > 4;
      if (!isDrag) return;
      this.#pan(last.x - event.x, last.y - event.y);
      last = event;
    };
    canvas.onpointerup = canvas.onpointercancel = ({ type }) => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      if (!isDrag && type === "pointerup") this.#select(start.offsetX, start.offsetY, REACH);
    };
  }

  /** @param {number} left @param {number} top @param {number} reach */
  #select(left, top, reach) {
    const [x, y] = this.#toWorld(left, top);
    let id = 0;
    for (let at = HEAD; at < this.#words.length; at += POINT) {
      // A whole wins over the parts that sit on it.
      const distance = Math.hypot(this.#floats[at + 1] - x, this.#floats[at + 2] - y) * this.#view.scale + 4 * (this.#words[at + 3] & 1);
      if (distance < reach) [reach, id] = [distance, this.#words[at]];
    }
    if (!id) return;
    this.app.reveal(`#${id}`);
    this.app.selectedId = id;
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key } = event;
    const way = { ArrowLeft: [-40, 0], ArrowRight: [40, 0], ArrowUp: [0, -40], ArrowDown: [0, 40] }[key];
    const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (way) this.#pan(way[0], way[1]);
    else if (factor) this.#zoom(factor);
    else if (key === "0") this.#fit();
    else if (key === "Enter") this.#select(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2, Infinity);
    else return;
    event.preventDefault();
  }
}

/** @param {number} x @param {number} y @param {number} radius */
function circle(x, y, radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}
