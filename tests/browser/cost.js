// What an open inspector adds to the demo's frame, with a million more entities: `node tests/browser/cost.js`.
// It sets the time that the game spends answering against the rest of its CPU time, which Linux tells.

import { readFileSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { labelled, launch, repository, startGame, tab } from "./harness.js";

const SECONDS = 40;
const CROWD = "for i in 0..1000000 { _ { Position: {i % 1000 * 4 - 2000, i / 250 - 2000} } }";

/** What the page shows beside the tree and a selected ship. Each goes on from the one before. */
const VIEWS = {
  "The whole map": async () => {},
  "The map, close up": async (page) => {
    for (let times = 0; times < 10; times++) await page.locator("canvas").press("+");
  },
  Query: async (page) => {
    await tab(page, "Query");
    await page.getByRole("textbox", { name: "Query" }).fill("Position, Hull");
  },
  Stats: (page) => tab(page, "Stats"),
};

const game = await startGame(["demo", "--threads", "1"], repository);
const browser = await launch();

/** The milliseconds of CPU that the game's threads have had, apart from the server's. */
function cpuTime() {
  return readdirSync(`/proc/${game.pid}/task`).reduce((sum, thread) => {
    const folder = `/proc/${game.pid}/task/${thread}`;
    const isServer = readFileSync(`${folder}/comm`, "utf8").startsWith("motes-remote");
    return isServer ? sum : sum + parseInt(readFileSync(`${folder}/schedstat`, "utf8")) / 1e6;
  }, 0);
}

try {
  await game.put("/entity/crowd");
  const failure = (await game.put("/script/crowd", CROWD))?.error;
  if (failure) throw new Error(failure);
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  const replies = [];
  page.on("response", (reply) => {
    const took = Number(/dur=(.*)/.exec(reply.headers()["server-timing"] ?? "")?.[1] ?? 0);
    replies.push({ route: new URL(reply.url()).pathname.split("/")[1], took });
  });
  await page.goto(game.url.href);
  await labelled(page, "Search names").fill("flagship");
  await page.getByRole("treeitem", { name: "flagship", exact: true }).first().click();
  await labelled(page, "Search names").fill("");
  console.log(`${(await game.ask("/timeline")).entities} entities`);
  for (const [name, open] of Object.entries(VIEWS)) {
    await open(page);
    await sleep(3000);
    const [start, { frame }] = [cpuTime(), await game.ask("/timeline")];
    replies.length = 0;
    await sleep(SECONDS * 1000);
    const [used, heard] = [cpuTime() - start, [...replies]];
    const frames = (await game.ask("/timeline")).frame - frame;
    const spent = (some) => some.reduce((sum, { took }) => sum + took, 0);
    const own = used - spent(heard);
    console.log(`${name}: adds ${((100 * spent(heard)) / own).toFixed(1)}% to ${frames} frames of ${(own / frames).toFixed(2)} ms`);
    for (const route of new Set(heard.map((it) => it.route))) {
      const some = heard.filter((it) => it.route === route);
      console.log(`  /${route}: ${(some.length / SECONDS).toFixed(1)} a second, ${(spent(some) / some.length).toFixed(3)} ms each`);
    }
  }
} finally {
  await browser.close();
  await game.stop();
}
