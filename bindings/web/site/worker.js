// The world's thread. The page stays responsive whatever a script does here.

import init, { Game } from "../../../target/web-build/glue/motes_web.js";

const FRAME = 1000 / 60;
const ready = init();
/** @type {Game} */
let game;
/** After a trap, the module's memory can't be trusted. */
let crash = "";

/** @param {unknown} error */
function explain(error) {
  // A worker's own stack can end before the limit on a script's nesting is reached.
  if (error instanceof RangeError) crash = "calls or templates are nested too deeply for this browser";
  if (error instanceof WebAssembly.RuntimeError) crash = `the world has crashed (${error.message})`;
  return crash || (error instanceof Error ? error.message : String(error));
}

function run(due = performance.now()) {
  try {
    if (!crash) game.progress();
  } catch (error) {
    explain(error);
  }
  const next = Math.max(due + FRAME, performance.now());
  setTimeout(() => run(next), next - performance.now());
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const CALLS = {
  start(isDemo) {
    if (game) game.free();
    else setTimeout(run);
    game = new Game(isDemo);
  },
  respond(method, target, body = "") {
    const reply = game.respond(method, target, body);
    const copy = { status: reply.status, type: reply.content_type, bytes: reply.body };
    reply.free();
    return copy;
  },
  markLevel: () => game.mark_level(),
  save: () => game.save(),
  load: () => game.load(),
};

onmessage = async ({ data: { id, name, args } }) => {
  try {
    await ready;
    if (crash) throw new Error(crash);
    postMessage({ id, result: CALLS[name](...args) });
  } catch (error) {
    postMessage({ id, error: explain(error), isCrash: !!crash });
  }
};
