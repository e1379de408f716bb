// The script editor, which applies what is typed.

import { urlPath } from "./api.js";
import { debounced, empty, h, offer } from "./dom.js";
import { Editor, problemOf } from "./editor.js";

const SCRIPT = "flecs.script.Script";

export class ScriptPanel {
  title = "Script";
  /** The path of the script in the editor. */
  #open = "";
  /** Its code, as the game last had it. */
  #known = "";
  #isTyped = false;
  #wantsSave = false;
  #names = h("select", { "aria-label": "Script" });
  #state = h("span", { class: "hint gap", role: "status" });
  #save = h("button", { title: "Ctrl+S", onclick: () => this.#askToSave() }, "Save");
  #error = h("pre", { class: "error", role: "alert", hidden: true });
  #none = empty("This world has no scripts.");

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    const applySoon = debounced(250, () => app.refresh(this));
    this.editor = new Editor(() => {
      this.#isTyped = true;
      applySoon();
    });
    this.editor.element.hidden = true;
    this.#names.onchange = () => app.refresh(this);
    this.element = h("section", { class: "panel", onkeydown: (event) => this.#press(event) },
      h("div", { class: "bar" }, this.#names, this.#state, this.#save), this.#none, this.editor.element, this.#error);
    // A hidden panel is not refreshed, and what was typed last must still arrive.
    this.editor.area.onblur = () => app.refresh(this);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!this.#save.disabled) this.#askToSave();
  }

  #askToSave() {
    this.#wantsSave = true;
    this.app.refresh(this);
  }

  /** All writes happen here, so none overtakes another. */
  /** @param {import("./api.js").Api} api */
  async refresh(api) {
    if (this.#open && (this.#isTyped || this.#wantsSave)) await this.#apply();
    const { results } = await api.get("/query", { expr: `[none] ${SCRIPT}, !flecs.core.Component`, fields: false });
    const paths = results.map((/** @type {any} */ { parent, name }) => [parent, name.replace(/[.\\]/g, "\\$&")].filter(Boolean).join("."));
    offer(this.#names, paths.map((/** @type {string} */ path) => [path, path.replace(/\\(.)/gs, "$1")]));
    const path = this.#names.value;
    [this.#none.hidden, this.editor.element.hidden, this.#names.hidden] = [!!path, !path, !path];
    this.#save.disabled ||= !path;
    if (!path) return;
    const { code, error, filename } = await api.get(`/component/${urlPath(path)}`, { component: SCRIPT });
    if (this.#isTyped) return;
    if (path !== this.#open || (code ?? "") !== this.#known) {
      this.editor.code = this.#known = code ?? "";
      this.#open = path;
      this.#state.textContent = filename ? "" : "It has no file.";
    }
    this.#save.disabled = !filename;
    this.#showError(error);
  }

  async #apply() {
    const [code, save_file] = [this.editor.code, this.#wantsSave];
    const route = `/script/${urlPath(this.#open)}`;
    this.#wantsSave = false;
    const { error, changed } = await this.app.api.put(route, { try: true, check_file: true }, code).catch((failure) => {
      // What did not reach the game is sent again; what it refused is not.
      if ("status" in failure) this.#isTyped = false;
      throw failure;
    });
    [this.#known, this.#isTyped] = [code, this.editor.code !== code];
    this.#showError(error);
    this.#state.textContent = error ? `${save_file ? "Not saved. " : ""}The world keeps the last code that worked.` : changed ? "Applied, not saved" : "Applied";
    if (save_file && !error) {
      await this.app.api.put(route, { save_file }, code);
      this.#state.textContent = "Saved";
    }
    this.app.refresh(this.app.tree);
  }

  /** @param {string | null | undefined} error */
  #showError(error) {
    const problem = problemOf(error);
    const text = problem ? `Line ${problem.line}, column ${problem.column}: ${problem.message}` : "";
    this.editor.mark(problem);
    this.#error.hidden = !problem;
    if (this.#error.textContent !== text) this.#error.textContent = text;
  }
}
