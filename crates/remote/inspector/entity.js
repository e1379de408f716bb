// The selected entity: its ids, and editors for its values.

import { Refusal, halves, lastName, steps, urlPath } from "./api.js";
import { empty, fill, h, iconButton, link, morph } from "./dom.js";
import { field, shapeOf } from "./fields.js";

/** @typedef {{id: string, base?: string, value?: unknown}} Held An id, and the prefab that it is inherited from. */

const PERIOD = 250;

/** The ids in an entity's JSON, or in that of one of its bases. @param {any} json @param {string} [base] @returns {Held[]} */
function heldIn({ tags = [], pairs = {}, components = {} }, base) {
  const targets = Object.entries(pairs).flatMap(([first, all]) => [all].flat().map((second) => `(${first},${second})`));
  const valued = Object.entries(components).filter(([id]) => !id.startsWith("(flecs.doc.Description,"));
  return [...[...tags, ...targets].map((id) => ({ id, base })), ...valued.map(([id, value]) => ({ id, base, value }))];
}

/** @param {string} id */
function idLinks(id) {
  const flag = /^auto_override\|/.exec(id)?.[0] ?? "";
  const [first, second] = halves(id.slice(flag.length));
  const target = second && link(second, second.startsWith("flecs.") ? lastName(second) : second.replace(/\\(.)/gs, "$1"));
  return h("span", { class: "id" }, flag, link(first, lastName(first)), target && h("span", { class: "hint" }, "→"), target);
}

export class EntityPanel {
  title = "Entity";
  share = 0.0075;
  element = h("aside", { "aria-label": "Entity" });
  #path = "";
  #head = h("div", { class: "heading" });
  #chips = h("div", { class: "chips" });
  #cards = h("div", { class: "cards" });
  /** @type {Map<string, import("./fields.js").Field & {shape: string}>} */
  #known = new Map();

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.adder = h("input", {
      placeholder: "Add a component, tag or (pair, target)", "aria-label": "Add an id", spellcheck: "false",
      onkeydown: ({ key }) => key === "Enter" && this.#add(),
    });
  }

  /** @param {import("./api.js").Api} api */
  async refresh(api) {
    const path = this.app.selection;
    if (!path) return this.#say("Select an entity in the tree, on the map or in a table.", Infinity);
    const flags = { entity_id: true, type_info: true, inherited: true, doc: true };
    const json = await api.get(`/entity/${urlPath(path)}`, flags).catch((error) => {
      if (error instanceof Refusal) return error;
      throw error;
    });
    if (path !== this.app.selection) return 0;
    if (json instanceof Refusal) return this.#say(json.status === 404 ? `${path} does not exist now.` : json.message, 1000);
    if (path !== this.#path) {
      this.#known.clear();
      this.#path = path;
      fill(this.element, this.#head, this.#chips, this.#cards, h("div", { class: "bar" }, this.adder));
    }
    this.app.selectedId = json.id;
    const inherited = Object.entries(json.inherited ?? {}).flatMap(([base, shared]) => heldIn(shared, base));
    const held = [...heldIn(json), ...inherited.filter(({ id }) => !id.startsWith("(flecs.core.IsA,"))];
    this.#drawHead(json);
    morph(this.#chips, ...held.filter((it) => it.value === undefined).map((it) => this.#chip(it)));
    this.#drawCards(held.filter((it) => it.value !== undefined), json.type_info ?? {});
    return PERIOD;
  }

  /** @param {string} text @param {number} wait */
  #say(text, wait) {
    [this.#path, this.app.selectedId] = ["", 0];
    fill(this.element, empty(text));
    return wait;
  }

  /** @param {any} json */
  #drawHead({ name, parent = "", id, doc, tags = [] }) {
    const crumbs = steps(parent).flatMap((step, at, all) => [link(all.slice(0, at + 1).join("."), lastName(step)), " / "]);
    const isOff = tags.includes("flecs.core.Disabled");
    const toggle = () => this.app.act(this.app.api.put(`/toggle/${urlPath(this.#path)}`, { enable: isOff }));
    morph(this.#head,
      h("div", { class: "crumbs" }, ...crumbs),
      h("div", { class: "title" }, h("h2", {}, name), h("span", { class: "hint gap" }, name !== `#${id}` && `#${id}`),
        h("button", { "data-off": isOff, onclick: toggle }, isOff ? "Enable" : "Disable"),
        h("button", { onclick: () => this.#delete() }, "Delete")),
      doc?.brief && h("p", { class: "hint" }, doc.brief));
  }

  /** @param {Held} held */
  #ending({ id, base }) {
    if (base) return h("span", { class: "from", title: "Inherited. An edit gives this entity its own." }, "from ", link(base, lastName(base)));
    return iconButton("remove", `Remove ${id}`, () => this.app.act(this.app.api.delete(this.#route, { component: id })));
  }

  /** @param {Held} held */
  #chip(held) {
    return h("span", { class: held.base ? "chip inherited" : "chip" }, idLinks(held.id), this.#ending(held));
  }

  /** A card that stays is left in place, so that it keeps the focus. @param {Held[]} held @param {Record<string, unknown>} types */
  #drawCards(held, types) {
    const cards = held.map((it) => {
      const schema = halves(it.id).map((half) => types[half]).find(Boolean);
      const shape = JSON.stringify([it.base, schema, shapeOf(it.value)]);
      let card = this.#known.get(it.id);
      if (card?.shape !== shape) card = { shape, ...this.#card(it, schema) };
      card.update(it.value);
      return /** @type {const} */ ([it.id, card]);
    });
    this.#known = new Map(cards);
    const elements = cards.map(([, card]) => card.element);
    for (const child of [...this.#cards.children]) if (!elements.some((it) => it === child)) child.remove();
    elements.forEach((it, at) => this.#cards.children[at] !== it && this.#cards.insertBefore(it, this.#cards.children[at] ?? null));
  }

  /** @param {Held} held @param {unknown} schema @returns {import("./fields.js").Field} */
  #card(held, schema) {
    const route = this.#route;
    /** @type {import("./fields.js").Commit} */
    const commit = (path, json) => {
      const value = path ? `{${JSON.stringify(path)}:${json}}` : json;
      return this.app.act(this.app.api.put(route, { component: held.id, value }));
    };
    const opaque = { element: h("p", { class: "hint" }, "This type has no reflection."), update() {} };
    const { element, update } = schema ? field(held.id, schema, held.value, commit) : opaque;
    const attributes = { class: held.base ? "card inherited" : "card", "aria-label": held.id };
    return { element: h("section", attributes, h("h3", {}, idLinks(held.id), this.#ending(held)), element), update };
  }

  get #route() {
    return `/component/${urlPath(this.#path)}`;
  }

  async #add() {
    const component = this.adder.value.trim();
    if (component && (await this.app.act(this.app.api.put(this.#route, { component })))) this.adder.value = "";
  }

  async #delete() {
    const path = this.#path;
    if (!confirm(`Delete ${path} and its children?`)) return;
    if (await this.app.act(this.app.api.delete(`/entity/${urlPath(path)}`))) this.app.select("");
  }
}
