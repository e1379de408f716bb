// The page's end of the worker that holds the world.

import { Api } from "../../../crates/remote/inspector/api.js";

/** The world is lost, and only a new worker helps. */
export class Crash extends Error {}

export class Host {
  /** @type {Worker | undefined} */
  #worker;
  #calls = 0;
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  /** @type {Promise<string> | undefined} */
  #session;
  api = new Api((method, target, body) => this.call("respond", method, target, body));

  /** Replaces the world, even one that is busy. @param {boolean} isDemo */
  start(isDemo) {
    this.#worker?.terminate();
    this.#abandon("the world was replaced");
    this.#worker = new Worker("worker.js", { type: "module" });
    this.#worker.onerror = () => this.#abandon("the world could not be started");
    this.#worker.onmessage = ({ data: { id, result, error, isCrash } }) => {
      const waiting = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error) waiting?.reject(isCrash ? new Crash(error) : new Error(error));
      else waiting?.resolve(result);
    };
    return this.renew(isDemo);
  }

  /** Replaces the world in the same worker, which is quicker. @param {boolean} isDemo */
  renew(isDemo) {
    this.#session = undefined;
    return this.call("start", isDemo);
  }

  /** @param {string} why */
  #abandon(why) {
    for (const { reject } of this.#waiting.values()) reject(new Error(why));
    this.#waiting.clear();
  }

  /** @param {string} name One of the worker's calls. @param {unknown[]} args @returns {Promise<any>} */
  call(name, ...args) {
    return new Promise((resolve, reject) => {
      if (!this.#worker) throw new Error("there is no world yet");
      this.#waiting.set(++this.#calls, { resolve, reject });
      this.#worker.postMessage({ id: this.#calls, name, args });
    });
  }

  /** Runs a line of the shell. @param {string} line */
  async run(line) {
    this.#session ??= this.api.put("/shell/session").then(({ session }) => `/shell/session/${session}`);
    return this.api.put(await this.#session, {}, line);
  }
}
