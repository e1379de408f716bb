// The page that a game serves: the panels, on HTTP.

import { Api } from "./api.js";
import { App } from "./app.js";
import { h } from "./dom.js";

/** The server gives up on a game after 30 s, so only a lost connection takes longer. */
const PATIENCE = 60_000;

const token = h("input", { type: "password", "aria-label": "Token", autocomplete: "off" });
const login = h("dialog", { class: "login" },
  h("h2", {}, "This game needs its token"), token, h("p", { class: "hint" }, "Enter connects."));
token.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  // A header can't hold other characters, and no token has them.
  sessionStorage.setItem("token", token.value.replace(/[^!-~]/g, ""));
  token.value = "";
  login.close();
});

const api = new Api(async (method, target, body) => {
  const secret = sessionStorage.getItem("token");
  const reply = await fetch(`..${target}`, {
    method,
    body,
    headers: secret ? { Authorization: `Bearer ${secret}` } : {},
    keepalive: method === "DELETE",
    signal: AbortSignal.timeout(PATIENCE),
  });
  const isCurrent = secret === sessionStorage.getItem("token");
  if (reply.status === 401 && isCurrent && !login.open) login.showModal();
  const type = reply.headers.get("Content-Type") ?? "";
  const took = Number(/game;dur=([\d.]+)/.exec(reply.headers.get("Server-Timing") ?? "")?.[1] ?? 0);
  return { status: reply.status, type, took, bytes: new Uint8Array(await reply.arrayBuffer()) };
});

document.body.append(new App(api, location.host).element, login);
