// A small code editor: a text area over a coloured copy of its text.

import { h, morph } from "./dom.js";

/** @typedef {{line: number, column: number, message: string}} Problem */

/** Its groups are named after the classes that colour them. */
export const TOKEN = new RegExp([
  String.raw`(?<comment>//.*|^\s*@.*)`,
  String.raw`(?<string>"(?:\\.|[^"\\])*"?)`,
  String.raw`(?<keyword>\b(?:async|await|const|else|enum|export|fn|for|if|in|include|match|module|mut|new|prefab|prop|struct|template|using|while|with)\b)`,
  String.raw`(?<type>\b[A-Z]\w*)`,
  String.raw`(?<numeral>\b\d[\w]*(?:\.\d+)?|\btrue\b|\bfalse\b)`,
].join("|"), "g");

/** @param {RegExpExecArray} match */
export const classOf = ({ groups = {} }) => Object.keys(groups).find((name) => groups[name] !== undefined);

/** Longer scripts go without colours, to keep typing quick. */
const MAX_COLOURED_LINES = 3000;

/** Takes apart the three lines of a script's error. @param {string | null | undefined} error @returns {Problem | undefined} */
export function problemOf(error) {
  if (!error) return undefined;
  const [, line = "1", message = error] = /^(\d+): (.*)/.exec(error) ?? [];
  return { line: Number(line), column: error.length - 1 - error.lastIndexOf("\n"), message };
}

/** @param {string} text */
function colour(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    parts.push(text.slice(end, match.index), h("span", { class: classOf(match) }, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

export class Editor {
  #copy = h("pre", { "aria-hidden": "true" });
  /** A text area has only line feeds, so a file's own ending is put back. */
  #ending = "\n";
  /** @type {Problem | undefined} */
  #problem;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.area = h("textarea", {
      "aria-label": "Code", spellcheck: "false", autocapitalize: "off", wrap: "off", "data-first": true,
      oninput: () => (this.#draw(), onChange()), onkeydown: (event) => this.#indent(event),
    });
    this.element = h("div", { class: "scroll editor" }, h("div", {}, this.#copy, this.area));
  }

  get code() {
    return this.area.value.replaceAll("\n", this.#ending);
  }

  set code(code) {
    this.#ending = code.includes("\r\n") ? "\r\n" : "\n";
    this.area.value = code;
    this.#draw();
  }

  /** @param {Problem | undefined} problem */
  mark(problem) {
    if (JSON.stringify(problem) === JSON.stringify(this.#problem)) return;
    this.#problem = problem;
    this.#draw();
  }

  #draw() {
    const lines = this.area.value.split("\n");
    morph(this.#copy, ...lines.map((text, at) => {
      if (at + 1 !== this.#problem?.line) return h("div", {}, ...(lines.length > MAX_COLOURED_LINES ? [text] : colour(text)));
      const before = [...text].slice(0, this.#problem.column - 1).join("");
      const word = /^(\w+|.?)/u.exec(text.slice(before.length))?.[0] ?? "";
      return h("div", { class: "wrong" }, ...colour(before), h("mark", {}, word || " "), ...colour(text.slice(before.length + word.length)));
    }));
  }

  /** Enter keeps the line's indent. @param {KeyboardEvent} event */
  #indent(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const before = this.area.value.slice(0, this.area.selectionStart);
    const indent = /^[ \t]*/.exec(before.slice(before.lastIndexOf("\n") + 1))?.[0] ?? "";
    // No other way to insert text keeps the browser's undo.
    if (document.execCommand("insertText", false, `\n${indent}${before.endsWith("{") ? "  " : ""}`)) event.preventDefault();
  }
}
