// Each panel of the inspector, against the `motes` program.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { MARKUP, button, enter, eventually, labelled, launch, open, picture, shows, startGame, tab } from "./harness.js";

const SCENE = readFileSync(new URL("scene.flecs", import.meta.url), "utf8");

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

async function visit(test, { code = SCENE, args = ["serve", "scene.flecs"] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "motes-"));
  const file = join(folder, "scene.flecs");
  writeFileSync(file, code);
  const game = await startGame(args, folder);
  test.after(() => game.stop().then(() => rmSync(folder, { recursive: true })));
  return { game, file, folder, page: await open(test, browser, game.url) };
}

const line = (page, name) => page.getByRole("treeitem", { name, exact: true });
const heading = (page) => page.locator("aside h2");

test("the tree opens, searches and selects from the keyboard", async (t) => {
  const { page, game } = await visit(t);
  await line(page, "port").click();
  await page.keyboard.press("ArrowRight");
  await line(page, "pier 1/a").waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await shows(heading(page), /^pier 1\/a$/);
  await game.put("/entity/port/crane");
  await line(page, "crane").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("HERO");
  await eventually(() => page.locator(".line .name").allInnerTexts(), ["heron"]);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await shows(heading(page), /^heron$/);
  await page.keyboard.press("2");
  assert.ok(await page.getByRole("textbox", { name: "Query" }).evaluate((it) => it === document.activeElement));
});

test("of 100,000 siblings, only the visible ones are drawn or asked for", async (t) => {
  const { page } = await visit(t, { code: 'crowd { for i in 0..100000 { "mote_{i}" {} } }' });
  const limits = [];
  page.on("request", (it) => it.url().includes("/tree") && limits.push(Number(new URL(it.url()).searchParams.get("limit"))));
  await line(page, "crowd").locator(".twist").click();
  await shows(line(page, "crowd"), /100,000/);
  await page.getByRole("tree").evaluate((it) => (it.scrollTop = 24 * 70_000));
  await line(page, "mote_70005").click();
  await shows(heading(page), /^mote_70005$/);
  await page.keyboard.press("End");
  await line(page, "mote_99999").waitFor();
  assert.ok((await page.getByRole("treeitem").count()) < 40);
  assert.ok(limits.length && limits.every((it) => it > 0 && it < 150), `${limits}`);
});

test("values are live, and edited by type", async (t) => {
  const { page, game } = await visit(t);
  const ranges = { value: { min: 0, max: 100 }, warning: { min: 30, max: 100 }, error: { min: 10, max: 100 } };
  await game.put(`/component/Tank/litres?component=flecs.meta.member_ranges&value=${JSON.stringify(ranges)}`);
  await line(page, "heron").click();
  await enter(labelled(page, "Position.x"), "12.5");
  await eventually(() => game.value("heron", "Position"), { x: 12.5, y: -10 });
  await game.put('/component/heron?component=Position&value={"y":7}');
  await eventually(() => labelled(page, "Position.y").inputValue(), "7");

  await labelled(page, "Crew.mood").selectOption("Angry");
  await labelled(page, "Crew.ready").click();
  await enter(labelled(page, "Crew.captain"), 'Bo "ß"');
  await enter(labelled(page, "Crew.pay[1]"), "9");
  const crew = { captain: 'Bo "ß"', mood: "Angry", ready: true, home: "port", pay: [3, 9] };
  await eventually(() => game.value("heron", "Crew"), crew);
  await enter(labelled(page, "Crew.pay[0]"), "300");
  await shows(page.locator(".toast"), /300/);
  assert.deepEqual(await game.value("heron", "Crew"), crew);

  await labelled(page, "Stern").click();
  await eventually(() => game.value("heron", "Lights"), "Bow|Stern");

  for (const [litres, level] of [[5, "error"], [60, ""], [20, "warning"]]) {
    await labelled(page, "Tank.litres slider").fill(String(litres));
    await eventually(() => game.value("heron", "Tank"), { litres });
    await eventually(() => page.getByRole("region", { name: "Tank" }).locator(".value").getAttribute("data-level"), level);
  }
  await shows(page.getByRole("region", { name: "Mass" }), /from Freighter[^]*kg/);
  await picture(page, "entity");
  await enter(labelled(page, "Mass.value"), "5");
  await labelled(page, "Remove Mass").waitFor();
  assert.deepEqual([await game.value("heron", "Mass"), await game.value("Freighter", "Mass")], [{ value: 5 }, { value: 900 }]);

  await labelled(page, "Remove Docked").click();
  await eventually(async () => (await game.ask("/entity/heron")).tags, undefined);
  await labelled(page, "Go to Crew.home").click();
  await shows(heading(page), /^port$/);
  await enter(labelled(page, "Add an id"), "Docked");
  await eventually(async () => (await game.ask("/entity/port")).tags, ["Docked"]);
  await button(page, "Delete").click();
  await eventually(async () => "error" in (await game.ask("/entity/port")), true);
});

test("a query has a table, and its error a column", async (t) => {
  const { page } = await visit(t);
  await tab(page, "Query");
  const [box, results] = [page.getByRole("textbox", { name: "Query" }), page.locator(".results:visible")];
  await box.fill("Position, ?Mass, ?Docked");
  await shows(results, /heron\s+x: 40, y: -10\s+value: 900\s+from Freighter\s+✓/);
  await box.fill("Position, Mas");
  await shows(page.locator(".error:visible"), /^Position, Mas\n {10}\^ .*Mas/);
  await picture(page, "query");
  await button(results, "pier 1/a").click();
  await shows(heading(page), /^pier 1\/a$/);
  await box.fill("(ChildOf, $parent)");
  await button(page, "Next").click();
  await shows(page.locator(".foot:visible"), /Results 51 to 100/);
});

test("the shell completes, runs and recalls", async (t) => {
  const { page, game } = await visit(t);
  await tab(page, "Shell");
  const box = labelled(page, "Command");
  await box.fill("new é; set heron Posi");
  await box.press("Tab");
  await eventually(() => box.inputValue(), "new é; set heron Position ");
  await page.keyboard.type("{x: 3}\n");
  await eventually(() => game.value("heron", "Position"), { x: 3, y: -10 });
  await enter(box, "tree port; cd port; get . Tank");
  await shows(page.getByRole("log"), /port has no Tank/);
  await shows(page.locator(".foot .prompt"), /^port\$$/);
  await box.press("ArrowUp");
  assert.equal(await box.inputValue(), "tree port; cd port; get . Tank");
  await box.fill("sc");
  await box.press("Tab");
  await page.getByRole("listbox").waitFor();
  await box.press("Tab");
  assert.match(await box.inputValue(), /^schema/);
  await picture(page, "shell");
});

test("a script applies as it is typed, keeps the last good scene, and saves", async (t) => {
  const windows = (code) => code.replaceAll("\n", "\r\n");
  const { page, game, file } = await visit(t, { code: windows(SCENE) });
  await tab(page, "Script");
  const [area, edited] = [labelled(page, "Code"), SCENE.replace("{40, -10}", "{41, -11}")];
  await eventually(() => area.inputValue(), SCENE);
  await area.fill(edited);
  await eventually(() => game.value("heron", "Position"), { x: 41, y: -11 });
  await area.fill(edited.replace("Tank: {50}", "Tonk: {50}"));
  await shows(page.locator(".error:visible"), /^Line 28, column 3: .*Tonk/);
  assert.equal(await page.locator(".wrong mark").innerText(), "Tonk");
  await picture(page, "script");
  await area.press("Control+s");
  await shows(page.getByRole("tabpanel"), /Not saved/);
  assert.deepEqual(await game.value("heron", "Tank"), { litres: 50 });
  assert.equal(readFileSync(file, "utf8"), windows(SCENE));
  await area.fill(edited);
  await area.press("Control+s");
  await eventually(() => readFileSync(file, "utf8"), windows(edited));
});

test("a runaway script ends with an error, and the page lives on", async (t) => {
  const { page, game } = await visit(t);
  await tab(page, "Script");
  await eventually(() => labelled(page, "Code").inputValue(), SCENE);
  await labelled(page, "Code").fill(`${SCENE}fn deep(n: i32) -> i32 { deep(n + 1) }\nconst end = deep(0)\n`);
  await shows(page.locator(".error:visible"), /^Line \d+.*(deep|nest)/);
  await line(page, "heron").click();
  await shows(heading(page), /^heron$/);
  assert.deepEqual(await game.value("heron", "Tank"), { litres: 50 });
});

test("the timeline pauses, steps, goes back and compares", async (t) => {
  const { page, game } = await visit(t);
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  const { frame, paused } = await game.ask("/timeline");
  assert.ok(paused);
  await button(page, "Record").click();
  await eventually(async () => (await game.ask("/timeline")).kept, [frame, frame]);
  await game.put('/component/heron?component=Position&value={"x":77}');
  await button(page, "Step").click();
  await page.keyboard.press(".");
  await eventually(() => labelled(page, "Frame").getAttribute("max"), String(frame + 2));
  await tab(page, "Changes");
  await labelled(page, "From").fill(String(frame));
  await shows(page.locator(".results:visible"), /heron\s+Position\.x\s+40\s+77/);
  await picture(page, "changes");
  await labelled(page, "Frame").fill(String(frame));
  await eventually(() => game.value("heron", "Position"), { x: 40, y: -10 });
  await labelled(page, "Frame").press("End");
  await eventually(() => game.value("heron", "Position"), { x: 77, y: -10 });
  await button(page, "Resume").click();
  await eventually(async () => (await game.ask("/timeline")).frame > frame + 2, true);
});

test("a click on the map selects", async (t) => {
  const { page } = await visit(t);
  await shows(page.getByRole("tabpanel"), /4 shown/);
  const { width, height } = await page.locator("canvas").boundingBox();
  // The points span 80 by 20 around the origin, and take 88% of the width.
  await page.locator("canvas").click({ position: { x: width * 0.94, y: height / 2 + width * 0.11 } });
  await shows(heading(page), /^heron$/);
  await page.keyboard.press("Enter");
  await shows(heading(page), /^port$/);
  for (let times = 0; times < 4; times++) await page.keyboard.press("+");
  await shows(page.getByRole("tabpanel"), /2 shown/);
});

test("a click on the map reveals the entity in the tree, among many siblings and after a search", async (t) => {
  const code = `struct Position(x: f32, y: f32)
    fleet { for i in 0..3000 { "wing_{i}" { ship {} } } }
    fleet.wing_5.ship { Position: {-10, 0} }
    fleet.wing_2500.ship { Position: {10, 0} }`;
  const { page } = await visit(t, { code });
  await shows(page.getByRole("tabpanel"), /2 shown/);
  const { width, height } = await page.locator("canvas").boundingBox();
  for (const [across, path] of [[0.06, "fleet.wing_5.ship"], [0.94, "fleet.wing_2500.ship"], [0.06, "fleet.wing_5.ship"]]) {
    await labelled(page, "Search names").fill("none");
    await shows(page.getByRole("tree"), /No name/);
    await page.locator("canvas").click({ position: { x: width * across, y: height / 2 } });
    await eventually(() => page.locator('.line.cursor[aria-selected="true"][aria-level="3"]').getAttribute("title"), path);
  }
});

test("a panel rests in proportion to what it costs the game", async (t) => {
  const { page } = await visit(t);
  await tab(page, "Shell");
  let asked = 0;
  await page.route(/\/map\?/, async (route) => {
    const response = await route.fetch();
    asked += 1;
    await route.fulfill({ response, headers: { "server-timing": "game;dur=60000" } });
  });
  await tab(page, "Map");
  // One dear reply is forgiven.
  await eventually(() => asked, 2);
  for (let times = 0; times < 6; times++) await page.waitForResponse(/\/timeline/);
  assert.equal(asked, 2);
  await page.locator("canvas").press("+");
  await eventually(() => asked, 3);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("markup in names, values and errors stays text", async (t) => {
  const { page, game } = await visit(t);
  const literal = new RegExp(MARKUP.replace(/[()]/g, "\\$&"));
  // Only Rust can define an alert.
  await page.route("**/alerts*", (route) => route.fulfill({ json: [{ path: MARKUP, message: MARKUP, severity: "Error" }] }));
  await line(page, MARKUP).click();
  await shows(heading(page), literal);
  assert.equal(await labelled(page, "Crew.captain").inputValue(), MARKUP);
  await tab(page, "Query");
  await page.getByRole("textbox", { name: "Query" }).fill("Crew");
  await shows(page.locator(".results:visible"), literal);
  await tab(page, "Shell");
  await enter(labelled(page, "Command"), `ls; cat "${MARKUP}x"`);
  await shows(page.locator(".failure"), literal);
  await tab(page, "Script");
  await shows(page.locator(".editor pre"), literal);
  await tab(page, "Stats");
  await shows(page.locator(".alerts"), literal);
  assert.equal(await page.locator("img").count(), 1);
  assert.match((await fetch(game.url)).headers.get("content-security-policy"), /^default-src 'none'; script-src 'self';/);
});

test("the page reconnects when the game restarts, and remembers its theme", async (t) => {
  const { page, game, file, folder } = await visit(t);
  await line(page, "heron").click();
  await tab(page, "Shell");
  await enter(labelled(page, "Command"), "cd port");
  await shows(page.locator(".foot .prompt"), /^port/);
  await game.stop();
  await shows(page.locator(".state"), /Reconnecting/);
  writeFileSync(file, SCENE.replace("port {", "tern {}\nport {").replace("{40, -10}", "{8, 9}"));
  const second = await startGame(["serve", "scene.flecs"], folder, game.url.port);
  try {
    await line(page, "tern").waitFor();
    await eventually(() => labelled(page, "Position.x").inputValue(), "8");
    await enter(labelled(page, "Command"), "eval 6*7");
    await shows(page.getByRole("log"), /42/);
    await labelled(page, "Switch between light and dark").click();
    await page.reload();
    await eventually(() => page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
  } finally {
    await second.stop();
  }
});

test("a game with a token asks for it", async (t) => {
  const { page } = await visit(t, { args: ["serve", "scene.flecs", "--token", "sesame"] });
  await labelled(page, "Token").waitFor();
  assert.equal(await page.getByRole("treeitem").count(), 0);
  await enter(labelled(page, "Token"), "sesame");
  await line(page, "heron").waitFor();
});

test("the demo shows its battle, its systems and a capture", async (t) => {
  const { page, game } = await visit(t, { args: ["demo"] });
  await shows(page.locator(".legend"), /red\s+blue/);
  const fleets = () => page.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixels = (strong, weak) => data.filter((it, at) => at % 4 === strong && it > 200 && data[at - strong + weak] < 100).length;
    return [pixels(0, 2) > 2000, pixels(2, 0) > 2000];
  });
  await eventually(fleets, [true, true]);
  await tab(page, "Stats");
  await shows(page.locator(".systems"), /\d (ms|µs)/);
  assert.equal(await page.locator(".systems .link").count(), (await game.ask("/stats/pipeline")).length);
  assert.equal((await page.locator(".chart polyline").getAttribute("points")).split(" ").length, 60);
  await picture(page, "stats");
  await button(page, "Pause").click();
  await tab(page, "Shell");
  await enter(labelled(page, "Command"), "capture");
  await eventually(() => page.locator(".log img").evaluate((it) => it.naturalWidth > 100), true);
  await picture(page, "capture");
});
