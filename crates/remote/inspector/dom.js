// Making elements. Strings only ever become text nodes and attribute values.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Makes an element's content like these children, but keeps the nodes that are alike already, so that
 * a refresh takes away no focus, text selection or half-made click. A listener must therefore depend
 * only on what its element's attributes say.
 * @param {Element} element @param {Child[]} children
 */
export function morph(element, ...children) {
  const wanted = h("div", {}, ...children);
  const [old, fresh] = [[...element.childNodes], [...wanted.childNodes]];
  old.slice(fresh.length).forEach((node) => node.remove());
  fresh.forEach((node, at) => {
    const before = old[at];
    if (!before) element.append(node);
    else if (before.isEqualNode(node)) return;
    else if (before instanceof Element && before.cloneNode().isEqualNode(node.cloneNode())) morph(before, ...node.childNodes);
    else before.replaceWith(node);
  });
}

const ICONS = {
  play: "M5 3l8 5-8 5z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  step: "M3 3l7 5-7 5zM11 3h2v10h-2z",
  back: "M13 3L6 8l7 5zM3 3h2v10H3z",
  record: "M8 3.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9z",
  theme: "M8 1a7 7 0 100 14A7 7 0 008 1zm0 1.5v11a5.5 5.5 0 010-11z",
  remove: "M4 3l4 4 4-4 1 1-4 4 4 4-1 1-4-4-4 4-1-1 4-4-4-4z",
  open: "M6 4l5 4-5 4z",
  go: "M3 7.2h7L7 4.1 8.1 3l5 5-5 5L7 11.9l3-3.1H3z",
};

/** @param {keyof ICONS} name */
export function icon(name) {
  return svg("svg", { viewBox: "0 0 16 16", class: "icon", "aria-hidden": "true" },
    svg("path", { d: ICONS[name], "fill-rule": "evenodd" }));
}

/** @param {keyof ICONS} name @param {string} label @param {() => unknown} onclick */
export function iconButton(name, label, onclick) {
  return h("button", { class: "quiet", "aria-label": label, title: label, onclick }, icon(name));
}

/** A link to an entity. The app hears the click. @param {string} path @param {Child} text */
export function link(path, text = path) {
  return h("button", { class: "link", "data-entity": path, title: path }, text);
}

/** @param {string[]} heads @param {Child[][]} rows */
export function table(heads, rows) {
  return h("table", {},
    h("thead", {}, h("tr", {}, ...heads.map((head) => h("th", {}, head)))),
    h("tbody", {}, ...rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))))));
}

/** Gives a menu these choices, and keeps the one that is made. @param {HTMLSelectElement} select @param {string[][]} choices Values and labels. */
export function offer(select, choices) {
  const chosen = select.value;
  morph(select, ...choices.map(([value, label = value]) => h("option", { value }, label)));
  if (choices.some(([value]) => value === chosen)) select.value = chosen;
}

/** @param {string} text */
export const empty = (text) => h("p", { class: "empty" }, text);

/** @param {number} number */
export const count = (number) => number.toLocaleString("en-US");

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** A value in one line, with floats cut to six digits. @param {unknown} value @returns {string} */
export function brief(value) {
  if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  if (Array.isArray(value)) return `[${value.map(brief).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  return `{${Object.entries(value).map(([name, part]) => `${name}: ${brief(part)}`).join(", ")}}`;
}

/** Calls `action` once the calls have paused. @param {number} delay @param {() => unknown} action */
export function debounced(delay, action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  };
}
