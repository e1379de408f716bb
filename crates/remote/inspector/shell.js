// The shell: a session's prompt, with completion and history.

import { Refusal } from "./api.js";
import { brief, count, fill, h, link, messageOf, table } from "./dom.js";

/** How many elements or lines of a result are shown. */
const MAX_ITEMS = 200;
const MAX_ENTRIES = 200;

/** @typedef {{text: string, label: string, brief: string}} Candidate */

/** @param {string[]} texts */
function commonPrefix([first = "", ...rest]) {
  const letters = [...first];
  while (!rest.every((text) => text.startsWith(letters.join("")))) letters.pop();
  return letters.join("");
}

export class ShellPanel {
  title = "Shell";
  /** @type {Promise<string> | undefined} The route of the session. */
  #session;
  /** @type {string[]} */
  #history = [];
  #recalled = 0;
  /** Lines run in the order that they were typed. */
  #queue = Promise.resolve();
  /** @type {{before: string, after: string, candidates: Candidate[], at: number} | undefined} */
  #menu;
  #log = h("div", { class: "scroll log", role: "log", tabindex: 0 }, h("p", { class: "hint" }, "Type help for the commands. Tab completes."));
  #prompt = h("span", { class: "prompt" }, "$");
  #choices = h("div", { class: "choices", id: "completions", role: "listbox", "aria-label": "Completions", hidden: true });

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.input = h("input", {
      class: "code", "aria-label": "Command", role: "combobox", "aria-controls": "completions", spellcheck: "false", autocomplete: "off", "data-first": true,
      onkeydown: (event) => this.#press(event), oninput: () => this.#offer(undefined), onblur: () => this.#offer(undefined),
    });
    this.element = h("section", { class: "panel" }, this.#log, this.#choices, h("div", { class: "bar foot" }, this.#prompt, this.input));
    addEventListener("pagehide", () => {
      this.#session?.then((route) => app.api.delete(route)).catch(() => {});
      this.reset();
    });
  }

  reset() {
    this.#session = undefined;
    this.#prompt.textContent = "$";
  }

  /** Asks the session, and opens one if there is none. @template T @param {(route: string) => Promise<T>} ask @returns {Promise<T>} */
  async #inSession(ask, mayRetry = true) {
    this.#session ??= this.app.api.put("/shell/session").then(({ session }) => `/shell/session/${session}`);
    const route = await this.#session.catch((error) => (this.reset(), Promise.reject(error)));
    return ask(route).catch((error) => {
      if (!(mayRetry && error instanceof Refusal && error.status === 404)) throw error;
      this.reset();
      return this.#inSession(ask, false);
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, shiftKey } = event;
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (key === "Escape") this.#offer(undefined);
    else if (this.#menu && (step || key === "Tab")) this.#pick(this.#menu.at + (step ?? (shiftKey ? -1 : 1)));
    // Otherwise Tab leaves the box, as it does everywhere.
    else if (key === "Tab" && !shiftKey && this.input.value) this.#complete().catch((error) => this.app.report(error));
    else if (key === "Enter") this.#enter();
    else if (step) {
      this.#recalled = Math.max(0, Math.min(this.#recalled + step, this.#history.length));
      this.input.value = this.#history[this.#recalled] ?? "";
    } else return;
    event.preventDefault();
  }

  async #complete() {
    const { value, selectionStart } = this.input;
    const line = value.slice(0, selectionStart ?? undefined);
    /** @type {{start: number, candidates: Candidate[]}} */
    const { start, candidates } = await this.#inSession((route) => this.app.api.get(`${route}/complete`, { line }));
    if (this.input.value !== value || !candidates.length) return;
    const before = new TextDecoder().decode(new TextEncoder().encode(line).slice(0, start));
    const [after, shared] = [value.slice(line.length), commonPrefix(candidates.map((it) => it.text))];
    if (before.length + shared.length >= line.length) this.#write(before + shared, after);
    this.#offer(candidates.length > 1 ? { before, after, candidates, at: -1 } : undefined);
  }

  /** @param {string} before @param {string} after The text on each side of the caret. */
  #write(before, after) {
    this.input.value = before + after;
    this.input.setSelectionRange(before.length, before.length);
  }

  /** @param {number} at */
  #pick(at) {
    if (!this.#menu) return;
    const { before, after, candidates } = this.#menu;
    at = at < 0 ? candidates.length - 1 : at % candidates.length;
    this.#write(before + candidates[at].text, after);
    this.#offer({ ...this.#menu, at });
    this.#choices.children[at].scrollIntoView({ block: "nearest" });
  }

  /** @param {{before: string, after: string, candidates: Candidate[], at: number} | undefined} menu */
  #offer(menu) {
    this.#menu = menu;
    this.#choices.hidden = !menu;
    this.input.ariaExpanded = String(!!menu);
    fill(this.#choices, ...(menu?.candidates ?? []).map((it, at) => h("div", {
      role: "option", "aria-selected": String(at === menu?.at),
      onmousedown: (event) => (event.preventDefault(), this.#pick(at), this.#offer(undefined)),
    }, h("span", {}, it.label), h("span", { class: "hint" }, it.brief))));
  }

  #enter() {
    const line = this.input.value;
    this.#offer(undefined);
    if (!line.trim()) return;
    this.input.value = "";
    if (this.#history.at(-1) !== line) this.#history.push(line);
    this.#recalled = this.#history.length;
    this.#queue = this.#queue.then(() => this.#run(line));
  }

  /** @param {string} line */
  async #run(line) {
    const { api } = this.app;
    if (line.trim() === "clear") fill(this.#log);
    const entry = h("div", { class: "entry" }, h("div", {}, h("span", { class: "prompt" }, this.#prompt.textContent), ` ${line}`));
    this.#log.append(entry);
    if (this.#log.children.length > MAX_ENTRIES) this.#log.firstChild?.remove();
    try {
      const { results, errors } = await this.#inSession((route) => api.put(route, { limit: MAX_ITEMS }, line))
        .catch((error) => (error instanceof Refusal && error.reply?.results ? error.reply : Promise.reject(error)));
      for (const { type, result, more } of results) {
        if (result !== undefined) entry.append(await this.#draw(type, result));
        if (more) entry.append(h("p", { class: "hint" }, `Only the first ${count(MAX_ITEMS)} are shown.`));
      }
      for (const error of errors) entry.append(h("pre", { class: "failure" }, error));
      const { scope } = await this.#inSession((route) => api.get(route));
      this.#prompt.textContent = `${scope === "#0" ? "" : scope}$`;
    } catch (error) {
      entry.append(h("pre", { class: "failure" }, messageOf(error)));
    }
    this.#log.scrollTop = this.#log.scrollHeight;
    this.app.refresh();
  }

  /** @param {string} type @param {any} result */
  async #draw(type, result) {
    if (typeof result?.content_type === "string" && /^image\/(png|jpeg|gif|webp)$/.test(result.content_type)) return this.#picture(result.name);
    if (typeof result === "string") return type === "flecs.meta.entity" && result !== "#0" ? link(result) : h("pre", {}, result);
    if (Array.isArray(result) && result.length && type !== "flecs.meta.id") {
      if (result.every((it) => typeof it === "string")) return h("pre", {}, result.join("\n"));
      if (result.every((it) => it?.constructor === Object)) {
        const heads = [...new Set(result.flatMap(Object.keys))];
        return table(heads, result.map((row) => heads.map((head) => (head === "entity" ? link(brief(row[head])) : brief(row[head] ?? "")))));
      }
    }
    const line = brief(result);
    return h("pre", {}, line.length < 100 ? line : JSON.stringify(result, null, 2));
  }

  /** @param {string} name */
  async #picture(name) {
    const { bytes, type } = await this.app.api.raw("GET", `${await this.#session}/resource/${encodeURIComponent(name)}`);
    const image = h("img", { alt: `Resource ${name}`, src: URL.createObjectURL(new Blob([bytes], { type })) });
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    return image;
  }
}
