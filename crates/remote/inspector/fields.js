// An editor for each kind of value, made from its type's schema.

import { brief, h, icon, link } from "./dom.js";

/** @typedef {{element: HTMLElement, update: (value: any) => void}} Field */
/** @typedef {(path: string, json: string) => Promise<boolean>} Commit Writes the part at a path such as `slots[2].x`. */
/** @typedef {{symbol?: string, unit?: string, range?: number[], warning_range?: number[], error_range?: number[]}} Extras */
/** @typedef {{label: string, commit: (json: string) => Promise<boolean>, extras: Extras, schema: any}} Leaf */

/** A longer list is edited as JSON. */
const MAX_ELEMENTS = 16;

/** What decides a value's fields; they are made anew when it changes. @param {unknown} value @returns {unknown} */
export function shapeOf(value) {
  if (Array.isArray(value)) return value.length > MAX_ELEMENTS ? "long" : value.map(shapeOf);
  return value && typeof value === "object" ? Object.values(value).map(shapeOf) : 0;
}

/**
 * @param {string} component @param {any} schema @param {any} value @param {Commit} commit
 * @returns {Field}
 */
export function field(component, schema, value, commit, path = "") {
  const [type, extras] = Array.isArray(schema) && typeof schema[0] === "object" ? schema : [schema, undefined];
  /** @param {string | number} key @param {any} part @param {string} way */
  const row = (key, part, way) => ({ key, ...field(component, part, value?.[key], commit, way) });
  if (!Array.isArray(type)) {
    const names = Object.keys(type).filter((name) => name !== "@self");
    return group(names.map((name) => row(name, type[name], path ? `${path}.${name}` : name)));
  }
  const isList = ["array", "vector"].includes(type[0]) && Array.isArray(value);
  if (isList && path && value.length && value.length <= MAX_ELEMENTS) {
    return group(value.map((_, at) => row(at, type[1], `${path}[${at}]`)));
  }
  const make = LEAVES[type[0]] ?? jsonField;
  const label = path ? `${component}.${path}` : component;
  const own = ["int", "float", "byte"].includes(type[0]) ? type[1] : undefined;
  return make({ label, commit: (json) => commit(path, json), extras: extras ?? own ?? {}, schema: type });
}

/** @param {(Field & {key: string | number})[]} parts @returns {Field} */
function group(parts) {
  const rows = parts.flatMap(({ key, element }) => [h("span", { class: "key", title: key }, String(key)), element]);
  return {
    element: h("div", { class: "members" }, ...rows),
    update: (value) => parts.forEach((part) => part.update(value?.[part.key])),
  };
}

/**
 * A box that follows the world until it is typed in. Enter or leaving it writes, and Escape drops the typing.
 * @param {Leaf} leaf @param {(value: any) => string} show @param {(text: string) => string} toJson
 */
function box({ label, commit }, show, toJson) {
  const input = h("input", { "aria-label": label, spellcheck: "false", autocomplete: "off" });
  let [shown, isEdited] = ["", false];
  const write = async () => {
    if (!isEdited) return;
    const typed = input.value;
    const isDone = await commit(toJson(typed));
    input.ariaInvalid = String(!isDone);
    if (input.value === typed) isEdited = !isDone && document.activeElement === input;
  };
  input.oninput = () => (isEdited = true);
  input.onblur = () => input.ariaInvalid === "true" ? revert() : write();
  const revert = () => ([input.value, isEdited, input.ariaInvalid] = [shown, false, null]);
  input.onkeydown = ({ key }) => void (key === "Enter" ? write() : key === "Escape" ? revert() : null);
  input.addEventListener("input", () => (input.ariaInvalid = null));
  /** @param {any} value */
  const update = (value) => {
    shown = show(value);
    // Replacing the text would undo a selection that is about to be typed over.
    const isSelecting = document.activeElement === input && input.selectionStart !== input.selectionEnd;
    if (!isEdited && !isSelecting && input.value !== shown) revert();
  };
  return { element: input, update };
}

/** @param {Leaf} leaf @returns {Field} */
function numberField(leaf) {
  const { symbol, range, warning_range, error_range } = leaf.extras;
  // As a string, a 64-bit integer arrives whole.
  const text = box(leaf, brief, (typed) => JSON.stringify(typed.trim()));
  const slider = range && h("input", {
    type: "range", min: range[0], max: range[1], "aria-label": `${leaf.label} slider`,
    step: leaf.schema[0] === "float" ? (range[1] - range[0]) / 100 : 1,
    oninput: ({ target }) => leaf.commit(target.value),
  });
  const element = h("div", { class: "value number" }, slider, text.element, symbol && h("span", { class: "unit" }, symbol));
  return {
    element,
    update(value) {
      text.update(value);
      if (slider && !slider.matches(":active")) slider.value = value;
      const isOutside = (/** @type {number[] | undefined} */ ends) => ends && !(Number(value) >= ends[0] && Number(value) <= ends[1]);
      element.dataset.level = isOutside(error_range) ? "error" : isOutside(warning_range) ? "warning" : "";
    },
  };
}

/** @param {Leaf} leaf @returns {Field} */
function boolField({ label, commit }) {
  const element = h("input", { type: "checkbox", "aria-label": label, onchange: ({ target }) => commit(String(target.checked)) });
  return { element, update: (value) => void (element.checked = value) };
}

/** @param {Leaf} leaf @returns {Field} */
function enumField({ label, commit, schema }) {
  const element = h("select", { "aria-label": label, onchange: ({ target }) => commit(JSON.stringify(target.value)) },
    ...constants(schema).map((name) => h("option", {}, name)));
  return { element, update: (value) => void (element.value !== value && (element.value = value)) };
}

/** @param {Leaf} leaf @returns {Field} */
function bitmaskField({ label, commit, schema }) {
  const write = () => commit(JSON.stringify(boxes.filter((it) => it.checked).map((it) => it.value).join("|") || 0));
  /** @type {HTMLInputElement[]} */
  const boxes = constants(schema).map((value) => h("input", { type: "checkbox", value, onchange: write }));
  return {
    element: h("div", { class: "flags", role: "group", "aria-label": label }, ...boxes.map((it) => h("label", {}, it, it.value))),
    update: (value) => boxes.forEach((it) => (it.checked = String(value).split("|").includes(it.value))),
  };
}

/** @param {unknown[]} schema */
const constants = (schema) => schema.slice(1).filter((name) => typeof name === "string");

/** @param {Leaf} leaf @returns {Field} */
function entityField(leaf) {
  const text = box(leaf, String, (typed) => JSON.stringify(typed.trim() || "#0"));
  const go = link("", icon("go"));
  go.ariaLabel = `Go to ${leaf.label}`;
  return {
    element: h("div", { class: "value" }, text.element, go),
    update(value) {
      text.update(value);
      go.dataset.entity = go.title = value;
      go.hidden = value === "#0";
    },
  };
}

/** @param {Leaf} leaf @returns {Field} */
function textField(leaf) {
  const text = box(leaf, (value) => value ?? "", JSON.stringify);
  return {
    element: text.element,
    update(value) {
      text.update(value);
      // A box of one line would drop the line breaks.
      text.element.readOnly = /[\r\n]/.test(value ?? "");
    },
  };
}

/** @param {Leaf} leaf @returns {Field} */
const jsonField = (leaf) => box(leaf, (value) => JSON.stringify(value) ?? "", String);

/** @type {Record<string, (leaf: Leaf) => Field>} */
const LEAVES = {
  bool: boolField, int: numberField, float: numberField, byte: numberField,
  text: textField, entity: entityField, enum: enumField, bitmask: bitmaskField,
};
