// Each preset of the playground, against the site in target/web.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { MARKUP, button, enter, eventually, labelled, launch, open, picture, program, repository, shows, tab } from "./harness.js";

const SITE = join(repository, "target/web");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".wasm": "application/wasm" };

const server = createServer((request, reply) => {
  const name = request.url.slice(1) || "index.html";
  if (!readdirSync(SITE).includes(name)) return reply.writeHead(404).end();
  reply.writeHead(200, { "content-type": TYPES[extname(name)] }).end(readFileSync(join(SITE, name)));
});

let browser;
before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  browser = await launch();
});
after(() => browser.close().finally(() => server.close()));

async function visit(test, asked) {
  const page = await open(test, browser, new URL(`http://127.0.0.1:${server.address().port}/#${new URLSearchParams(asked)}`));
  await page.locator('.workbench[aria-busy="false"]').waitFor();
  return page;
}

/** Asks the world itself, through the shell. */
async function ask(page, line, expected) {
  await tab(page, "Shell");
  await enter(labelled(page, "Command"), line);
  await shows(page.locator(".entry").last(), expected);
  await tab(page, "Stage");
}

async function rewrite(page, code) {
  await labelled(page, "Code").click();
  await page.keyboard.press("Control+a");
  await (code ? page.keyboard.insertText(code) : page.keyboard.press("Delete"));
}

const error = (page) => page.locator(".workbench .error");
const shapes = (page) => page.locator(".stage g");

test("the wasm is under 1.5 MB gzipped", { skip: process.env.MOTES_DEBUG_WASM ? "it is not optimised" : false }, (t) => {
  const { length } = gzipSync(readFileSync(join(SITE, "motes_web_bg.wasm")));
  t.diagnostic(`${length} bytes`);
  assert.ok(length < 1_500_000);
});

test("assigning a component without reflection fails, says why, and keeps the scene", async (t) => {
  const page = await visit(t, {});
  await button(shapes(page).locator(".."), "ball").locator("path").click();
  await labelled(page, "Shape").and(page.locator("select")).selectOption("Triangle");
  await button(page, "Assign Health").click();
  await shows(error(page), /^Line 13: .*Health.*reflect/i);
  assert.equal(await shapes(page).count(), 3);
  await picture(page, "reflection");
  await ask(page, "get ball Shape", /Triangle/);
});

test("every assignment reaches the physics engine, and careless glue leaks", async (t) => {
  const page = await visit(t, { preset: "sets" });
  const notes = page.locator(".notes");
  await shows(notes, /Bodies: 3, for 3 entities\n/);
  for (const [action, expected] of [
    ["Run it again", /Bodies: 3,[^]*updated body \d+ of ball/],
    ["Instantiate the prefab", /Bodies: 4,[^]*made body \d+ for crate_1: 20 kg/],
    ["Edit the prefab", /Bodies: 4,[^]*updated body \d+ of crate_1: 30 kg/],
    ["Delete the parent", /Bodies: 2,[^]*destroyed body \d+ of stack.upper/],
  ]) {
    await button(page, action).click();
    await shows(notes, expected);
  }
  await page.getByRole("switch").click();
  await page.getByRole("switch", { checked: true }).waitFor();
  await button(page, "Run it again").click();
  await shows(notes, /\d leaked/);
  await picture(page, "sets");
  await ask(page, "get crate_1 RigidBody", /mass: 30/);
});

test("a template reacts to its button and its props", async (t) => {
  const page = await visit(t, { preset: "templates" });
  await eventually(() => shapes(page).count(), 7);
  await button(page, "Press the west button").click();
  await eventually(() => shapes(page).count(), 8);
  await button(page.locator(".stage"), "button").first().locator("path").click();
  await eventually(() => shapes(page).count(), 9);
  await page.getByRole("treeitem", { name: "east" }).click();
  await enter(labelled(page, "Tower.floors"), "1");
  await eventually(() => shapes(page).count(), 7);
  await picture(page, "templates");
  await ask(page, "get west.floor_2 Position", /x: -3.5, y: 2/);
});

test("saved values find their monsters in an edited level", async (t) => {
  const page = await visit(t, { preset: "saves" });
  const row = () => shapes(page).evaluateAll((all) => all
    .filter((it) => it.querySelector(".caption"))
    .sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x)
    .map((it) => `${it.ariaLabel} ${it.querySelector(".caption").textContent}`).join(", "));
  await eventually(row, "bat 5, goblin 20, orc 75, troll 300");
  await ask(page, "set orc Gold {1}", /coins: 1/);
  await button(page, "Reorder").click();
  await eventually(row, "goblin 20, orc 75, troll 300, bat 5");
  await button(page, "Drop one").click();
  await shows(page.locator(".notes"), /No place.*bat/);
  await labelled(page, "Code").press("Control+End");
  await page.keyboard.type("wolf {");
  await shows(error(page), /^Line/);
  await eventually(row, "goblin 20, orc 75, troll 300");
  await page.keyboard.type("}");
  await button(page, "Add one").click();
  await eventually(row, "imp_3 0, goblin 20, orc 75, troll 300");
  await picture(page, "saves");
  await ask(page, "get troll Gold", /coins: 300/);
});

test("the demo rewinds", async (t) => {
  const page = await visit(t, { preset: "demo" });
  await shows(page.locator(".legend"), /red\s+blue/);
  const slider = labelled(page, "Frame");
  await eventually(async () => (await slider.getAttribute("max")) - (await slider.getAttribute("min")) > 5, true);
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  await picture(page, "demo");
  const first = Number(await slider.getAttribute("min"));
  await slider.fill(String(first));
  await shows(page.locator("footer output"), new RegExp(`Frame ${first.toLocaleString("en-US")}$`));
  await ask(page, "step", new RegExp(`\\n${first + 1}$`));
});

test("the demo's digest after 300 frames is the same as natively", async (t) => {
  const native = JSON.parse(execFileSync(program, ["demo", "--frames", "300", "-c", "digest"], { encoding: "utf8" }));
  const page = await visit(t, {});
  const digest = await page.evaluate(async () => {
    const worker = new Worker("worker.js", { type: "module" });
    const call = (name, ...args) => new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data.result);
      worker.postMessage({ name, args });
    });
    const put = async (...args) => JSON.parse(new TextDecoder().decode((await call("respond", "PUT", ...args)).bytes));
    await call("start", true);
    const { frame } = await put("/timeline/pause");
    const { session } = await put("/shell/session");
    return (await put(`/shell/session/${session}`, `step ${300 - frame}; digest`)).results[1].result;
  });
  assert.match(native, /^[0-9a-f]{16}$/);
  assert.equal(digest, native);
});

test("deep recursion ends with an error, and the same world runs on", async (t) => {
  const page = await visit(t, {});
  const nest = (open, core, close, times) => open.repeat(times) + core + close.repeat(times);
  // No script makes it, so a world that was made anew would lack it.
  await ask(page, "new witness; set witness Position {7, 8}; get witness Position", /x: 7/);
  for (const code of [
    "fn deep(n: i32) -> i32 { deep(n + 1) }\nconst end = deep(0)",
    'fn deep(n: i32) -> string { match n { -1: ""; _: "a{deep(n + 1)}" } }\nconst end = deep(0)',
    "fn deep(n: i32) -> Position { {x: deep(n + 1).x} }\nconst end = deep(0)",
    "template Doll { inner { Doll: {} } }\ntoy { Doll: {} }",
    `template Doll { ${nest("a { ", "Doll: {}", " }", 90)} }\ntoy { Doll: {} }`,
    `const end = ${nest("(", "1", ")", 5000)}`,
    `const end = ${nest("[", "1", "]", 5000)}`,
    nest("a { ", "", " }", 5000),
  ]) {
    await rewrite(page, "");
    await error(page).waitFor({ state: "hidden" });
    await rewrite(page, code);
    await shows(error(page), /nested (too deeply here|more than)/);
  }
  await ask(page, "get witness Position", /x: 7, y: 8/);
});

test("the stage draws 500 shapes, and a script's budget is small", async (t) => {
  const page = await visit(t, { code: 'for i in 0..501 { "e$i" { Position: {i, 0}; Shape: Box } }' });
  await eventually(() => shapes(page).count(), 500);
  const doubling = Array.from({ length: 28 }, (_, at) => `const s${at + 1} = "{s${at}}{s${at}}"`);
  await rewrite(page, ['const s0 = "x"', ...doubling].join("\n"));
  await shows(error(page), /budget of bytes/);
  await rewrite(page, "prefab Crowd { for i in 0..1000 { _ {} } }\nfor i in 0..201 { _ : Crowd {} }");
  await shows(error(page), /budget of entities/);
  assert.equal(await shapes(page).count(), 500);
});

test("a link carries the script, markup stays text, and a runaway ends", async (t) => {
  const code = `"${MARKUP}" { Position: {1, 2}; Shape: Box } // é & #\n`;
  const page = await visit(t, { code });
  await eventually(() => page.locator(".stage text").allTextContents(), [MARKUP]);
  await button(page, "Copy link").click();
  assert.equal(new URLSearchParams(new URL(page.url()).hash.slice(1)).get("code"), code);
  await rewrite(page, "for i in 0..2000000000 { const twice = i * 2 }");
  await shows(error(page), /steps|budget/);
  await ask(page, `get "${MARKUP}" Position`, /x: 1, y: 2/);
  assert.equal(await page.locator("[onerror]").count(), 0);
});
