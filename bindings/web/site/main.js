// The playground: a lesson and an editor, beside the inspector's panels on a world in a worker.

import { Poller } from "../../../crates/remote/inspector/api.js";
import { App } from "../../../crates/remote/inspector/app.js";
import { debounced, fill, h } from "../../../crates/remote/inspector/dom.js";
import { problemOf } from "../../../crates/remote/inspector/editor.js";
import { Code } from "./code.js";
import { Crash, Host } from "./host.js";
import { PRESETS } from "./presets.js";
import { StagePanel } from "./stage.js";

const [[FIRST_NAME, FIRST]] = PRESETS;

export class Playground {
  host = new Host();
  preset = FIRST;
  /** @type {string | undefined} The code that the world has, once it is ready. */
  #applied;
  /** The last that worked. */
  #good = "";
  #starts = 0;
  #menu = h("select", { "aria-label": "Preset", class: "gap" }, ...[...PRESETS].map(([value, { title }], at) => h("option", { value }, `${at + 1}. ${title}`)));
  #lesson = h("p");
  #actions = h("div", { class: "actions" });
  #error = h("pre", { class: "error", role: "alert", hidden: true });

  constructor() {
    const applier = new Poller(() => this.#apply(), Infinity, (error) => this.app.report(error));
    /** @type {Code} */
    this.code = new Code(debounced(250, () => applier.poke()));
    this.applier = applier;
    /** @type {App} */
    this.app = new App(this.host.api, "playground", (_, usual) => [new StagePanel(this), ...usual.filter((it) => it.title !== "Script")]);
    const startOver = () => {
      history.replaceState(null, "", `#preset=${this.#menu.value}`);
      this.#follow();
    };
    this.#menu.onchange = startOver;
    this.element = h("section", { class: "workbench", "aria-label": "Lesson", "aria-busy": "true" },
      h("div", { class: "bar" }, this.#menu, h("button", { onclick: startOver }, "Start over"), h("button", { onclick: () => this.#share() }, "Copy link")),
      h("div", { class: "lesson" }, this.#lesson, this.#actions), this.code.element, this.#error);
    addEventListener("hashchange", () => this.#follow());
    this.#follow();
  }

  /** Shows what the address asks for. */
  #follow() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const name = asked.get("preset") ?? "";
    this.#menu.value = PRESETS.has(name) ? name : FIRST_NAME;
    this.preset = PRESETS.get(name) ?? FIRST;
    fill(this.#lesson, ...this.preset.lesson.split("`").map((text, at) => (at % 2 ? h("code", {}, text) : text)));
    fill(this.#actions, ...Object.entries(this.preset.actions).map(([label, action]) =>
      h("button", { onclick: () => this.app.act(Promise.resolve(action(this))) }, label)));
    const start = ++this.#starts;
    this.#start(asked.get("code")).catch((error) => start === this.#starts && this.app.report(error));
  }

  get #script() {
    return this.preset.code ? "scene" : "battle";
  }

  /** @param {string | null} linked The code in the link. */
  async #start(linked) {
    const { host, preset, app } = this;
    [this.#applied, this.element.ariaBusy] = [undefined, "true"];
    this.code.open(linked ?? preset.code ?? "");
    this.#showError(undefined);
    app.select("");
    app.show(preset.code ? "Stage" : "Map");
    await host.start(!preset.code);
    await this.#setUp();
    const { code } = await host.api.get(`/component/${this.#script}`, { component: "flecs.script.Script" });
    if (linked === null && !preset.code) this.code.open(code);
    this.#applied = this.#good = code;
    app.restart();
    await this.applier.poke();
    this.element.ariaBusy = "false";
  }

  async #setUp() {
    const { host, preset } = this;
    if (preset.code) await Promise.all([host.api.put("/entity/scene"), host.api.put("/script/scene", {}, preset.code)]);
    await preset.begin?.(this);
  }

  async #apply() {
    const { text } = this.code;
    if (this.#applied === undefined || text === this.#applied) return;
    const { host, preset, app } = this;
    const run = (/** @type {string} */ code) => host.api.put(`/script/${this.#script}`, { try: true }, code);
    if (preset.relaunched) await host.renew(false).then(() => this.#setUp());
    const { error, isLost } = await run(text).catch((failure) => {
      if (failure instanceof Crash) return { error: failure.message, isLost: true };
      throw failure;
    });
    if (isLost) await host.start(!preset.code).then(() => this.#setUp());
    [this.#applied, this.#good] = [text, error ? this.#good : text];
    if (text === this.code.text) this.#showError(error);
    if (!preset.relaunched && !isLost) return app.refresh();
    if (error) await run(this.#good);
    await preset.relaunched?.(this);
    app.restart();
  }

  /** @param {string | undefined} error */
  #showError(error) {
    const problem = problemOf(error);
    this.code.mark(problem);
    this.#error.hidden = !problem;
    this.#error.textContent = problem ? `Line ${problem.line}: ${problem.message}` : "";
  }

  #share() {
    history.replaceState(null, "", `#${new URLSearchParams({ preset: this.#menu.value, code: this.code.text })}`);
    navigator.clipboard?.writeText(location.href).catch(() => this.app.report("The link is in the address bar."));
  }
}

const playground = new Playground();
document.body.append(playground.element, playground.app.element);
