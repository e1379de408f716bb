// The tree. It has elements for the visible lines only.

import { count, debounced, empty, h, icon, morph } from "./dom.js";
import { Branch } from "./tree-model.js";

const LINE = 24;
/** Browsers can't scroll much more than this; a longer list scrolls faster instead. */
const MAX_HEIGHT = 8_000_000;

export class TreePanel {
  title = "Entities";
  share = 0.005;
  #roots = new Branch({});
  #shown = this.#roots;
  #cursor = 0;
  #lines = h("div", { class: "lines", role: "none" });
  #spacer = h("div", { role: "none" }, this.#lines);
  #note = h("div", { class: "note hint" });

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.search = h("input", {
      type: "search", placeholder: "Search names", "aria-label": "Search names", spellcheck: "false",
      oninput: debounced(200, () => this.#find()),
      onkeydown: ({ key }) => ["ArrowDown", "Enter"].includes(key) && this.list.focus(),
    });
    this.list = h("div", {
      class: "tree", role: "tree", tabindex: 0, "aria-label": "Entities",
      onscroll: () => this.#move(), onkeydown: (event) => this.#press(event), onclick: (event) => this.#click(event),
    }, this.#spacer);
    this.element = h("nav", {}, h("div", { class: "bar" }, this.search), this.list, this.#note);
    new ResizeObserver(() => this.#move()).observe(this.list);
  }

  reset() {
    this.#roots = new Branch({});
    this.#find();
  }

  #find() {
    const search = this.search.value.trim();
    this.#shown = search ? new Branch({ search }) : this.#roots;
    this.#cursor = this.list.scrollTop = 0;
    this.app.refresh(this);
  }

  /** The list's pixels for each that is scrolled. */
  get #speed() {
    const [height, view] = [this.#shown.size * LINE, this.list.clientHeight];
    return height > MAX_HEIGHT ? (height - view) / (MAX_HEIGHT - view) : 1;
  }

  #visible() {
    const first = Math.floor((this.list.scrollTop * this.#speed) / LINE);
    const numbers = Array.from({ length: Math.ceil(this.list.clientHeight / LINE) + 1 }, (_, at) => first + at);
    return numbers.flatMap((number) => {
      const line = this.#shown.locate(number);
      return line ? [{ ...line, number }] : [];
    });
  }

  #move() {
    this.draw();
    if (this.#visible().some(({ branch, index }) => !branch.row(index))) this.app.refresh(this);
  }

  /** @param {import("./api.js").Api} api */
  async refresh(api) {
    const shown = this.#shown;
    const spans = new Map(shown.count ? [] : [[shown, [0, Math.ceil(this.list.clientHeight / LINE)]]]);
    for (const { branch, index } of this.#visible()) spans.set(branch, [spans.get(branch)?.[0] ?? index, index]);
    await Promise.all([...spans].map(([branch, [first, last]]) => branch.load(api, first, last)));
    this.draw();
    if (this.#visible().some(({ branch, index }) => !branch.row(index))) setTimeout(() => this.app.refresh(this), 50);
    // A search is a pass over the world, so it is not repeated unasked.
    return shown.params.search ? Infinity : undefined;
  }

  draw() {
    const { size, params, count: found } = this.#shown;
    this.#spacer.style.height = `${Math.min(size * LINE, MAX_HEIGHT)}px`;
    const { scrollTop } = this.list;
    this.#lines.style.transform = `translateY(${scrollTop - ((scrollTop * this.#speed) % LINE)}px)`;
    morph(this.#lines, ...this.#visible().map((line) => this.#drawLine(line)), !size && params.search && empty("No name has that in it."));
    this.list.setAttribute("aria-activedescendant", `line-${this.#cursor}`);
    this.#note.textContent = params.search ? `${count(found)} found` : "";
  }

  /** @param {import("./tree-model.js").Line & {number: number}} line */
  #drawLine({ branch, index, depth, number }) {
    const row = branch.row(index);
    const child = row && branch.open.get(row.path);
    const dot = h("span", { class: `dot ${row?.kind ?? ""}` });
    dot.style.backgroundColor = row?.color ?? "";
    const name = row && (row.name ?? `#${row.id}`);
    const element = h("div", {
      id: `line-${number}`, role: "treeitem", title: row?.path, "aria-label": name,
      class: `line${number === this.#cursor ? " cursor" : ""}${row?.disabled ? " disabled" : ""}`,
      "aria-level": depth + 1, "aria-posinset": index + 1, "aria-setsize": branch.count,
      "aria-selected": String(row?.path === this.app.selection), "aria-expanded": row?.has_children && String(!!child),
    },
    h("span", { class: "twist" }, row?.has_children && icon("open")), dot, h("span", { class: "name" }, name ?? "…"),
    h("span", { class: "hint" }, child ? count(child.count) : branch.params.search && row?.path !== name && row?.path));
    element.style.paddingLeft = `${4 + depth * 14}px`;
    return element;
  }

  async #toggle() {
    const line = this.#shown.locate(this.#cursor);
    const row = line?.branch.row(line.index);
    if (!line || !row?.has_children) return;
    if (!line.branch.open.delete(row.path)) {
      const child = Object.assign(new Branch({ parent: row.path }), { index: line.index });
      await child.load(this.app.api, 0, 0).catch((error) => this.app.report(error));
      line.branch.open.set(row.path, child);
    }
    this.#move();
  }

  /** Opens an entity's ancestors, and brings its line into view. @param {string} entity */
  async reveal(entity) {
    const { api } = this.app;
    /** @type {{path: string, index: number}[]} */
    const steps = await api.get("/tree/place", { entity });
    let [branch, line] = [this.#roots, -1];
    for (const step of steps) {
      await branch.load(api, step.index, step.index);
      if (entity !== this.app.selection) return;
      line += 1 + branch.linesBefore(step.index);
      if (step === steps.at(-1)) break;
      const child = branch.open.get(step.path) ?? new Branch({ parent: step.path });
      branch.open.set(step.path, Object.assign(child, { index: step.index }));
      branch = child;
    }
    [this.search.value, this.#shown] = ["", this.#roots];
    this.draw();
    if (!this.#visible().some(({ number }) => number === line)) this.list.scrollTop = (line * LINE - this.list.clientHeight / 2) / this.#speed;
    this.#goTo(line);
    this.app.refresh(this);
  }

  #choose() {
    const line = this.#shown.locate(this.#cursor);
    const row = line?.branch.row(line.index);
    if (row) this.app.select(row.path);
  }

  /** @param {MouseEvent} event */
  #click({ target, detail }) {
    const element = target instanceof Element && target.closest(".line");
    if (!element) return;
    this.#cursor = Number(element.id.slice("line-".length));
    if (target.closest(".twist") || detail === 2) this.#toggle();
    else this.#choose();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const line = this.#shown.locate(this.#cursor);
    const isOpen = line?.branch.open.has(line.branch.row(line.index)?.path ?? "");
    const page = Math.floor(this.list.clientHeight / LINE);
    const toParent = line?.depth ? -1 - line.branch.linesBefore(line.index) : 0;
    const moves = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity, ArrowLeft: toParent, ArrowRight: 1 };
    if (event.key === (isOpen ? "ArrowLeft" : "ArrowRight")) this.#toggle();
    else if (event.key === "Enter" || event.key === " ") this.#choose();
    else if (event.key in moves) this.#goTo(this.#cursor + moves[/** @type {keyof moves} */ (event.key)]);
    else return;
    event.preventDefault();
  }

  /** @param {number} line */
  #goTo(line) {
    this.#cursor = Math.max(0, Math.min(line, this.#shown.size - 1));
    const [top, speed] = [this.#cursor * LINE, this.#speed];
    const lowest = Math.ceil((top + LINE - this.list.clientHeight) / speed);
    this.list.scrollTop = Math.min(Math.max(this.list.scrollTop, lowest), top / speed);
    this.#move();
  }
}
