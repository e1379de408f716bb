// What the browser tests share: one Chromium, games on loopback, and waiting.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const program = resolve(repository, process.env.MOTES ?? "target/release/motes");
export const MARKUP = "<img src=x onerror=alert(1)>";
const PATIENCE = Number(process.env.MOTES_PATIENCE ?? 30) * 1000;

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Starts the program, and gives the address that it prints for the inspector. */
export async function startGame(args, cwd, port = 0) {
  const child = spawn(program, [...args, "--port", String(port)], { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  let said = "";
  const url = await new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      const [address] = /http:\S+\/inspector\//.exec((said += text)) ?? [];
      if (address) resolve(new URL(address));
    });
    closed.then(() => reject(new Error(`the game ended: ${said}`)), reject);
  });
  const ask = async (route, options) => JSON.parse((await (await fetch(new URL(route, url), options)).text()) || "null");
  return {
    url,
    pid: child.pid,
    ask,
    value: (path, component) => ask(`/component/${path}?${new URLSearchParams({ component })}`),
    put: (route, body) => ask(route, { method: "PUT", body }),
    stop: () => (child.kill(), closed),
  };
}

/** Opens a page. The test fails if that throws, shows an alert, breaks its policy, or reaches for another server. */
export async function open(test, browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, colorScheme: "dark", ...options });
  const faults = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /Content Security|Trusted|TypeError: (?!Failed to fetch)/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === url.origin || faults.push(request.url()));
  page.on("dialog", (dialog) => (dialog.type() === "confirm" || faults.push(dialog.message()), dialog.accept()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  if (process.env.MOTES_FROM_DISK) {
    const policy = (await fetch(url)).headers.get("content-security-policy");
    await page.route(/\/inspector\/.*/, async (route) => {
      const name = new URL(route.request().url()).pathname.split("/").pop() || "index.html";
      await route.fulfill({ path: join(repository, "crates/remote/inspector", name), headers: { "content-security-policy": policy } });
    });
  }
  await page.goto(url.href);
  return page;
}

/** Waits until `read` gives a value that is deeply equal to `expected`, or text that matches it. */
export async function eventually(read, expected) {
  for (const end = Date.now() + PATIENCE; ; await sleep(50)) {
    try {
      return (expected instanceof RegExp ? assert.match : assert.deepEqual)(await read(), expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export const shows = (locator, pattern) => eventually(() => locator.innerText(), pattern);
export const tab = (page, name) => page.getByRole("tab", { name }).click();
export const labelled = (page, label) => page.getByLabel(label, { exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });

export async function enter(box, text) {
  await box.fill(text);
  await box.press("Enter");
}

/** If MOTES_SHOTS names a folder, leaves pictures there: wide and dark, and narrow and light. */
export async function picture(page, name) {
  const folder = process.env.MOTES_SHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  for (const [width, colorScheme] of [[800, "light"], [1280, "dark"]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 760 });
    await sleep(600);
    await page.screenshot({ path: join(folder, `${name}-${width}.png`) });
  }
}
