// The query box and its table.

import { halves, lastName } from "./api.js";
import { brief, count, debounced, empty, h, link, morph, table } from "./dom.js";

const PAGE = 50;

/** @param {string} id */
const shortId = (id) => (halves(id).length > 1 ? `(${halves(id).map(lastName).join(", ")})` : lastName(id));

/** @param {any} fields A row's. @param {number} at @param {any} info The field's. */
function cell({ is_set, ids, sources, values }, at, info) {
  if (is_set?.[at] === false) return h("span", { class: "hint" }, "–");
  const value = values?.[at];
  const hasValue = info.schema && value !== undefined;
  const text = hasValue && brief(value).replace(/^\{(.*)\}$/s, "$1");
  const id = ids?.[at] && link(ids[at].at(-1));
  return h("span", { class: "cell" }, id, text || (!id && "✓"), sources?.[at] && h("span", { class: "from" }, "from ", link(sources[at])));
}

export class QueryPanel {
  title = "Query";
  #offset = 0;
  #error = h("pre", { class: "error", role: "alert", hidden: true });
  #results = h("div", { class: "scroll results" });
  #span = h("span", { class: "hint gap" });
  #previous = h("button", { disabled: true, onclick: () => this.#turnTo(this.#offset - PAGE) }, "Previous");
  #next = h("button", { disabled: true, onclick: () => this.#turnTo(this.#offset + PAGE) }, "Next");

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.input = h("input", {
      class: "code", "aria-label": "Query", placeholder: "Position, !Velocity, (ChildOf, $parent)", spellcheck: "false", "data-first": true,
      oninput: debounced(150, () => this.#turnTo(0)),
    });
    this.element = h("section", { class: "panel" }, h("div", { class: "bar" }, this.input), this.#error, this.#results,
      h("div", { class: "bar foot" }, this.#span, this.#previous, this.#next));
  }

  /** @param {number} offset */
  #turnTo(offset) {
    this.#offset = Math.max(0, offset);
    this.app.refresh(this);
  }

  /** @param {import("./api.js").Api} api */
  async refresh(api) {
    const [expr, offset] = [this.input.value, this.#offset];
    if (!expr.trim()) {
      this.#showError(expr, "");
      this.#showSpan(0, 0);
      morph(this.#results, empty("Type a query. Its results follow the world."));
      return Infinity;
    }
    const flags = { try: true, entity_ids: true, field_info: true };
    const reply = await api.get("/query", { expr, offset, limit: PAGE + 1, ...flags });
    this.#showError(expr, reply.error ?? "");
    if (!reply.error) this.#showResults(reply, offset);
    return 500;
  }

  /** @param {string} expr @param {string} error */
  #showError(expr, error) {
    this.#error.hidden = !error;
    this.input.ariaInvalid = String(!!error);
    this.#results.classList.toggle("stale", !!error);
    const [, column, message] = /^column (\d+)[^:]*: (.*)/s.exec(error) ?? [];
    morph(this.#error, column ? `${expr}\n${" ".repeat(Number(column) - 1)}^ ${message}` : error);
  }

  /** @param {number} offset @param {number} found */
  #showSpan(offset, found) {
    this.#span.textContent = found ? `Results ${count(offset + 1)} to ${count(offset + Math.min(found, PAGE))}` : "";
    [this.#previous.disabled, this.#next.disabled] = [!offset, found <= PAGE];
  }

  /** @param {{results: any[], field_info?: any[]}} reply @param {number} offset */
  #showResults({ results, field_info = [] }, offset) {
    const variables = Object.keys(results[0]?.vars ?? {});
    const isTelling = (/** @type {any} */ info, /** @type {number} */ at) =>
      !info.not && (info.schema || info.optional || (!info.id?.includes("$") && results.some((row) => row.fields?.ids?.[at])));
    const fields = [...field_info.entries()].filter(([at, info]) => isTelling(info, at));
    const rows = results.slice(0, PAGE).map((row) => [
      row.name && h("span", {}, row.parent && h("span", { class: "hint" }, `${row.parent}.`), link(`#${row.id}`, row.name)),
      ...variables.map((name) => (row.vars[name] === "*" ? "–" : link(row.vars[name]))),
      ...fields.map(([at, info]) => cell(row.fields ?? {}, at, info)),
    ]);
    const heads = ["Entity", ...variables.map((name) => `$${name}`), ...fields.map(([, info]) => shortId(info.id ?? ""))];
    morph(this.#results, rows.length ? table(heads, rows) : empty("Nothing matches."));
    this.#showSpan(offset, results.length);
  }
}
