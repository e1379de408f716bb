// Opens a built site in Chromium, from a server on loopback.
//
//   page.js SITE              waits for the program to end, prints what the page shows, and exits as it did
//   page.js SITE PICTURE.png  plays the example, takes a screenshot, and checks that its save outlasts the page

const assert = require("node:assert");
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

const [site, picture] = process.argv.slice(2);
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

const server = http.createServer((request, response) => {
  const file = path.join(site, path.basename(request.url) || "index.html");
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { "Content-Type": TYPES[path.extname(file)] }).end(fs.readFileSync(file));
});

async function play(page) {
  const frames = async (count) => {
    while (count--) await page.evaluate(() => new Promise(requestAnimationFrame));
  };
  const hold = async (key, count) => {
    await page.keyboard.down(key);
    await frames(count);
    await page.keyboard.up(key);
  };
  const started = () => page.waitForFunction(() => Module.canvas.width > 0);
  const save = () => page.evaluate(() => Array.from(FS.readFile("meteors.save")));

  await started();
  await hold("ArrowLeft", 8);
  await hold("Space", 120);
  await page.screenshot({ path: picture });
  await hold("s", 3);
  const saved = await save();
  await page.reload();
  await started();
  assert.deepEqual(await save(), saved);
  await hold("l", 3);
  assert.equal(await page.textContent("#errors"), "");
}

async function report(page) {
  await page.waitForSelector("body[data-exit]", { state: "attached" });
  console.log((await page.textContent("#output")) + (await page.textContent("#errors")));
  process.exitCode = Number(await page.getAttribute("body", "data-exit"));
}

server.listen(0, "127.0.0.1", async () => {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 700, height: 440 } });
    page.setDefaultTimeout(120_000);
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await (picture ? play(page) : report(page));
  } finally {
    await browser.close();
    server.close();
  }
});
