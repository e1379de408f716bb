// The frame around the panels: the connection, the selection, the tabs and the keys.

import { Api, Poller, Refusal } from "./api.js";
import { ChangesPanel } from "./changes.js";
import { count, h, iconButton, messageOf } from "./dom.js";
import { EntityPanel } from "./entity.js";
import { MapPanel } from "./map.js";
import { QueryPanel } from "./query.js";
import { ScriptPanel } from "./script.js";
import { ShellPanel } from "./shell.js";
import { StatsPanel } from "./stats.js";
import { Timeline } from "./timeline.js";
import { TreePanel } from "./tree.js";

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {HTMLElement} element
 * @property {(api: Api) => Promise<number | void>} [refresh] Runs while it shows, and may give the least
 *   milliseconds until the next time. What it asks through `api` counts against its share.
 * @property {number} [share] The part that it may add to the time of the game's frames.
 * @property {() => void} [reset] Forgets what it knew of a game that has gone.
 */

const PERIOD = 1000;
const STATUS_PERIOD = 250;
const TAB_SHARE = 0.02;
/** Where frames are very light, a panel that has rested this long may go on at {@link LEAST_SHARE} of all time. */
const LONG_REST = 5000;
const LEAST_SHARE = 0.0005;

export class App {
  /** The path of the selected entity. */
  selection = "";
  /** Its index, once that is known. */
  selectedId = 0;
  isConnected = false;
  /** @type {Map<Panel, Poller>} */
  #pollers = new Map();
  /** @type {Map<Panel, HTMLElement>} */
  #tabs = new Map();
  #state = h("span", { class: "state", role: "status" }, "Connecting");
  #entities = h("span", { class: "hint" });
  #toast = h("div", { class: "toast", role: "alert", hidden: true });
  #toastTimer = 0;

  /**
   * @param {Api} api
   * @param {string} place Where the game is.
   * @param {(app: App, usual: Panel[]) => Panel[]} arrange Chooses the tabs.
   */
  constructor(api, place, arrange = (_, usual) => usual) {
    this.api = api;
    this.timeline = new Timeline(this);
    this.tree = new TreePanel(this);
    this.entity = new EntityPanel(this);
    const usual = [MapPanel, QueryPanel, ShellPanel, ScriptPanel, StatsPanel, ChangesPanel];
    this.panels = arrange(this, usual.map((Kind) => new Kind(this)));
    for (const panel of this.panels) this.#addTab(panel);
    for (const panel of [this.tree, this.entity, ...this.panels]) this.#addPoller(panel);
    this.element = h("div", { class: "inspector", onclick: (event) => this.#followLink(event) },
      h("div", { class: "frame" },
        h("header", {},
          h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "Motes"),
          h("span", { class: "place" }, place), this.#state, h("span", { class: "gap" }), this.#entities,
          iconButton("theme", "Switch between light and dark", switchTheme)),
        this.tree.element,
        h("main", {},
          h("div", { class: "tabs", role: "tablist", onkeydown: (event) => this.#walkTabs(event) }, ...this.#tabs.values()),
          ...this.panels.map((panel) => panel.element)),
        this.entity.element, this.timeline.element, this.#toast));
    document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
    document.addEventListener("keydown", (event) => this.#shortcut(event));
    document.addEventListener("visibilitychange", () => this.refresh());
    this.status = new Poller(() => this.#checkStatus(), STATUS_PERIOD, (error) => this.#lose(error));
    this.show(this.panels[0].title);
    this.status.poke();
  }

  /** @param {Panel} panel */
  #addTab(panel) {
    const { title, element } = panel;
    element.role = "tabpanel";
    element.ariaLabel = title;
    this.#tabs.set(panel, h("button", { role: "tab", onclick: () => this.show(title) }, title));
  }

  /** @param {Panel} panel */
  #addPoller(panel) {
    let spentBefore = 0;
    const job = async () => {
      if (!this.isConnected || document.hidden || panel.element.hidden) return Infinity;
      const api = new Api(this.api.transport);
      const wait = (await panel.refresh?.(api)) ?? PERIOD;
      // One dear reply among cheap ones must not stall the panel.
      const spent = Math.min(api.spent, 2 * spentBefore);
      spentBefore = api.spent;
      return Math.max(wait, this.#restAfter(spent, panel.share ?? TAB_SHARE));
    };
    const report = (/** @type {unknown} */ error) => {
      // A lost connection is shown in the header.
      if (error instanceof Refusal) this.report(error);
      else console.warn(error);
    };
    this.#pollers.set(panel, new Poller(job, PERIOD, report));
  }

  /** How long a panel must rest to keep to its share. @param {number} spent @param {number} share */
  #restAfter(spent, share) {
    const { paused, load } = this.timeline.time;
    const fair = spent / (share * (paused ? 1 : load));
    return spent && Math.min(fair, Math.max(LONG_REST, spent / LEAST_SHARE));
  }

  async #checkStatus() {
    if (document.hidden) return;
    const { entities } = await this.timeline.refresh();
    this.#entities.textContent = `${count(entities)} entities`;
    if (this.isConnected) return;
    this.#setConnected(true, "Connected");
    this.restart();
  }

  /** @param {unknown} error */
  #lose(error) {
    this.#setConnected(false, error instanceof Refusal ? error.message : "Reconnecting");
  }

  /** @param {boolean} isConnected @param {string} text */
  #setConnected(isConnected, text) {
    this.isConnected = isConnected;
    this.element.classList.toggle("connected", isConnected);
    if (this.#state.textContent !== text) this.#state.textContent = text;
  }

  /** Starts afresh on what may be another world. */
  restart() {
    for (const panel of this.#pollers.keys()) panel.reset?.();
    this.refresh();
  }

  /** Brings one panel up to date, or all that show. @param {Panel} [only] */
  refresh(only) {
    for (const [panel, poller] of this.#pollers) if (!only || panel === only) poller.poke();
  }

  /** Waits for a change to the world, and shows its effect or its failure. @param {Promise<unknown>} change */
  async act(change) {
    const isDone = await change.then(() => true, (error) => (this.report(error), false));
    if (isDone) this.#toast.hidden = true;
    this.refresh();
    return isDone;
  }

  /** @param {unknown} error */
  report(error) {
    this.#toast.textContent = messageOf(error);
    this.#toast.hidden = false;
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(() => (this.#toast.hidden = true), 8000);
  }

  /** Selects an entity, and opens the tree down to it. @param {string} path A dotted path, or `#12`. */
  async reveal(path) {
    await this.select(path);
    // The entity's panel says so if it is gone.
    await this.tree.reveal(this.selection).catch(() => {});
  }

  /** @param {string} path A dotted path, `#12`, or nothing. */
  async select(path) {
    [this.selection, this.selectedId] = [path, 0];
    if (/^#\d+$/.test(path)) {
      // A path outlasts a restart, whereas an index does not.
      const found = await this.api.get("/tree", { search: path }).catch(() => null);
      if (this.selection === path) this.selection = found?.rows[0]?.path ?? path;
    }
    this.tree.draw();
    this.refresh(this.entity);
  }

  /** @param {string} title */
  show(title) {
    for (const [panel, tab] of this.#tabs) {
      const isShown = panel.title === title;
      panel.element.hidden = !isShown;
      tab.ariaSelected = String(isShown);
      tab.tabIndex = isShown ? 0 : -1;
      if (isShown) this.refresh(panel);
    }
  }

  /** @param {MouseEvent} event */
  #followLink({ target }) {
    const path = target instanceof Element && target.closest("[data-entity]")?.getAttribute("data-entity");
    if (path) this.reveal(path);
  }

  /** @param {KeyboardEvent} event */
  #walkTabs({ key }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const at = this.panels.findIndex((panel) => !panel.element.hidden);
    const next = this.panels[(at + step + this.panels.length) % this.panels.length];
    this.show(next.title);
    this.#tabs.get(next)?.focus();
  }

  /** @param {KeyboardEvent} event */
  #shortcut(event) {
    const { target, key } = event;
    const isTyping = target instanceof Element && target.closest("input:not([type=range]), textarea, select, [contenteditable]");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const panel = this.panels[Number(key) - 1];
    if (panel) {
      this.show(panel.title);
      /** @type {HTMLElement | null} */ (panel.element.querySelector("[data-first]") ?? this.#tabs.get(panel))?.focus();
    } else if (key === "/") this.tree.search.focus();
    else if (key === "p") this.timeline.togglePause();
    else if (key === ".") this.timeline.step();
    else if (key === ",") this.timeline.stepBack();
    else return;
    event.preventDefault();
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}
