// The lessons.

import { h } from "../../../crates/remote/inspector/dom.js";

/** @typedef {import("./main.js").Playground} Playground */
/**
 * @typedef {object} Preset
 * @property {string} title
 * @property {string} lesson Backticks mark code.
 * @property {string} [code] Without it, the world is the demo, and the code is the demo's own.
 * @property {Record<string, (playground: Playground) => unknown>} actions Its buttons.
 * @property {string} [caption] A component whose value the stage writes under each shape.
 * @property {(playground: Playground) => Promise<unknown>} [begin] Runs after the preset's own code.
 * @property {(playground: Playground) => Promise<unknown>} [relaunched] With this, each edit is made to a new world, and it runs afterwards.
 * @property {(playground: Playground) => Promise<Node[]>} [notes] What is shown under the stage.
 */

/** An action that edits the code. @param {(text: string) => string} change */
const edit = (change) => (/** @type {Playground} */ { code }) => code.edit(change);

/** An action that edits the list of monsters. @param {(names: string[]) => string[]} change */
const editMonsters = (change) => edit((text) =>
  text.replace(/(?<=const names = \[)[^\]]*/, (names) => change(names.split(",").map((it) => it.trim())).join(", ")));

/** @type {Preset} */
const reflection = {
  title: "Reflection",
  lesson: "The game has registered `Position`, `RigidBody` and the enum `Shape` with reflection, so scripts and tools can see their members. `Health` has none: a script can add it, but not assign it. Change a number, or select a shape and edit it.",
  code: `@color #f5b04c
crate {
  Position: {x: -3, y: 0}
  Shape: Box
  RigidBody: {mass: 20, bounce: 0.1}
}

@color #35c9a5
ball {
  Position: {0, 1}
  Shape: Circle
  RigidBody: {mass: 0.5, bounce: 0.8}
  // Health: {100}
}

cone {
  Position: {3, 0}
  Shape: Triangle
  Health
}
`,
  actions: { "Assign Health": edit((text) => text.replace("// Health", "Health")) },
};

/** @type {Preset} */
const sets = {
  title: "Every assignment is a set",
  lesson: "An observer passes each `RigidBody` to a pretend physics engine. It hears of every assignment: a script that runs again, a new instance, an edit of the prefab. So glue must create or update, and destroy on removal. Glue that always creates leaks bodies.",
  code: `prefab Crate {
  RigidBody: {mass: 20}
  Shape: Box
}

@color #35c9a5
ball {
  Position: {-3, 0}
  Shape: Circle
  RigidBody: {mass: 1}
}

stack {
  lower : Crate { Position: {0, 0} }
  upper : Crate { Position: {0, 1} }
}
`,
  actions: {
    "Run it again": ({ host }) => host.run("script_reload scene"),
    "Instantiate the prefab": edit((text) => {
      const number = text.split("crate_").length;
      return `${text}crate_${number} : Crate { Position: {${number * 2}, 0} }\n`;
    }),
    "Edit the prefab": edit((text) => text.replace(/(?<=mass: )\d+/, (mass) => String(Number(mass) + 10))),
    "Delete the parent": ({ host }) => host.run("rm stack"),
  },
  async notes({ host, app }) {
    const [route, component] = ["/component/Physics", "Physics"];
    const { always_create, bodies, owners, log } = await host.api.get(route, { component });
    const onclick = () => app.act(host.api.put(route, { component, value: JSON.stringify({ always_create: !always_create }) }));
    const tally = `Bodies: ${bodies}, for ${owners} entities${bodies > owners ? `; ${bodies - owners} leaked` : ""}`;
    return [
      h("div", { class: "bar" }, h("b", { class: "gap", "data-level": bodies > owners && "error" }, tally),
        h("button", { role: "switch", "aria-checked": String(always_create), onclick }, "Glue always creates")),
      h("div", { class: "engine" }, h("pre", {}, log.join("\n"))),
    ];
  },
};

/** @type {Preset} */
const templates = {
  title: "Templates",
  lesson: "A template is a component whose body builds entities. Props come from outside, and muts are its own state. When either changes, only the statements that read it run again. Click a round button on the stage, or select a tower and edit its props.",
  code: `using flecs.script

template Tower {
  prop x: f32 = 0
  prop floors = 2
  mut added = 0

  @color #f5b04c
  button {
    Position: {x + 1.5, 0}
    Shape: Circle
  }
  for i in 0..(floors + added) {
    "floor_{i}" {
      Position: {x, i}
      Shape: Box
    }
  }
  async {
    while true {
      await on.click(this)
      added = (added + 1) % 4
    }
  }
}

Tower west(x: -3.5)
Tower east(x: 2, floors: 3)
`,
  actions: { "Press the west button": ({ host }) => host.run("click west.button") },
};

/** @type {string[]} What the last load had no place for. */
let dropped = [];

/** @type {Preset} */
const saves = {
  title: "A save across an edited level",
  lesson: "Someone played this level, gave each monster some `Gold`, and saved. Each edit now loads that save into your new level. A saved value finds its monster by name, wherever that stands. A new monster starts as the level says, and what has no place is reported.",
  code: `struct Gold(coins: i32)

const names = ["bat", "goblin", "orc", "troll"]

for (i, name) in names {
  @color #35c9a5
  "{name}" {
    Position: {i * 2 - 3, 1}
    Shape: Triangle
    Gold: {0}
  }
  "pedestal_{i}" {
    Position: {i * 2 - 3, 0}
    Shape: Box
  }
}
`,
  caption: "Gold",
  actions: {
    Reorder: editMonsters((names) => [...names.slice(1), names[0]]),
    "Drop one": editMonsters((names) => names.slice(0, Math.max(1, names.length - 1))),
    "Add one": editMonsters((names) => [`"imp_${names.length}"`, ...names]),
  },
  async begin({ host }) {
    dropped = [];
    await host.call("markLevel");
    await host.run("set bat Gold {5}; set goblin Gold {20}; set orc Gold {75}; set troll Gold {300}");
    await host.call("save");
  },
  relaunched: async ({ host }) => (dropped = await host.call("load")),
  notes: async () => [h("div", { class: "bar" }, dropped.length ? `No place in this level for: ${dropped.join(", ")}` : "Every saved value has found its monster.")],
};

/** @type {Preset} */
const demo = {
  title: "The demo, with rewinding",
  lesson: "This is `motes demo`: two fleets, with the same results here as natively. The last two seconds are being recorded. Drag the timeline back, see what differs under Changes, then edit a value and let the battle go another way.",
  actions: {},
  begin: ({ host }) => host.api.put("/timeline/record", { frames: 120 }),
};

/** By the names that links use. */
export const PRESETS = new Map(Object.entries({ reflection, sets, templates, saves, demo }));
