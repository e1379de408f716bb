// The hierarchy as a list of lines, of which only those near the visible ones are loaded.

import { Refusal } from "./api.js";

/** @typedef {{id: number, path: string, name: string | null, kind: string, color: string | null, disabled: boolean, has_children: boolean}} Row */
/** @typedef {{branch: Branch, index: number, depth: number}} Line */

/** How many rows are loaded on each side of the visible ones. */
const MARGIN = 40;
/** Counting takes the game a step for each sibling, so a branch is counted this many siblings a millisecond. */
const COUNT_RATE = 20;

/** The children of one entity, the roots, or the results of a search. */
export class Branch {
  count = 0;
  /** Its place among its siblings. */
  index = 0;
  /** @type {Map<string, Branch>} The open children, by path. */
  open = new Map();
  /** @type {Row[]} */
  #rows = [];
  #offset = 0;
  #nextCount = 0;

  /** @param {{parent?: string, search?: string}} params */
  constructor(params) {
    this.params = params;
  }

  /** How many lines it takes. @returns {number} */
  get size() {
    return [...this.open.values()].reduce((sum, child) => sum + child.size, this.count);
  }

  /** @param {number} index @returns {Row | undefined} */
  row(index) {
    return this.#rows[index - this.#offset];
  }

  /** @param {number} line @returns {Line | undefined} */
  locate(line, depth = 0) {
    for (const child of [...this.open.values()].sort((a, b) => a.index - b.index)) {
      if (line <= child.index) break;
      const { size } = child;
      if (line <= child.index + size) return child.locate(line - child.index - 1, depth + 1);
      line -= size;
    }
    return line >= 0 && line < this.count ? { branch: this, index: line, depth } : undefined;
  }

  /** How many lines lie between its first and that of a row. @param {number} index */
  linesBefore(index) {
    return [...this.open.values()].reduce((sum, child) => sum + (child.index < index ? child.size : 0), index);
  }

  /** @param {import("./api.js").Api} api @param {number} first @param {number} last */
  async load(api, first, last) {
    const offset = Math.max(0, first - MARGIN);
    const limit = last + MARGIN + 1 - offset;
    const wantsCount = performance.now() >= this.#nextCount;
    const { rows, count } = await api.get("/tree", { ...this.params, offset, limit, count: wantsCount }).catch((error) => {
      if (error instanceof Refusal && error.status === 404) return { rows: [], count: 0 };
      throw error;
    });
    [this.#rows, this.#offset] = [rows, offset];
    this.count = count ?? Math.max(this.count, offset + limit + 1);
    if (wantsCount) this.#nextCount = performance.now() + this.count / COUNT_RATE;
    for (const [path, child] of this.open) {
      const at = this.#rows.findIndex((row) => row.path === path);
      if (at >= 0) child.index = offset + at;
      const isGone = at >= 0 ? !rows[at].has_children : this.row(child.index) || child.index >= this.count;
      if (isGone) this.open.delete(path);
    }
  }
}
