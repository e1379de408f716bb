// The routes of a game, over any transport, and the loop that keeps a panel fresh.

/** @typedef {{status: number, type: string, bytes: Uint8Array<ArrayBuffer>, took?: number}} Reply */
/** @typedef {(method: string, target: string, body?: string) => Promise<Reply>} Transport */
/** @typedef {Record<string, string | number | boolean | undefined>} Params */

/** The game's answer to a request that it would not do. */
export class Refusal extends Error {
  /** @param {number} status @param {any} reply */
  constructor(status, reply) {
    super(reply?.error ?? reply?.errors?.join("\n") ?? `the game answered with ${status}`);
    this.status = status;
    this.reply = reply;
  }
}

/** @param {Reply} reply @returns {any} */
function parse({ type, bytes }) {
  return bytes.length && type.includes("json") ? JSON.parse(new TextDecoder().decode(bytes)) : null;
}

export class Api {
  /** The milliseconds that the game has spent on these requests, if the transport tells. */
  spent = 0;

  /** @param {Transport} transport */
  constructor(transport) {
    this.transport = transport;
  }

  /** @param {string} method @param {string} route @param {Params} params @param {string} [body] */
  async raw(method, route, params = {}, body) {
    const given = Object.entries(params).filter(([, value]) => value !== undefined);
    const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
    const reply = await this.transport(method, given.length ? `${route}?${query}` : route, body);
    this.spent += reply.took ?? 0;
    if (reply.status !== 200) throw new Refusal(reply.status, parse(reply));
    return reply;
  }

  /** @param {string} route @param {Params} [params] */
  async get(route, params) {
    return parse(await this.raw("GET", route, params));
  }

  /** @param {string} route @param {Params} [params] @param {string} [body] */
  async put(route, params, body) {
    return parse(await this.raw("PUT", route, params, body));
  }

  /** @param {string} route @param {Params} [params] */
  async delete(route, params) {
    await this.raw("DELETE", route, params);
  }
}

/** The steps of a dotted path, each with its escapes. @param {string} path @returns {string[]} */
export function steps(path) {
  return path.match(/(?:\\.|[^.\\])+/gs) ?? [];
}

/** The last name in a dotted path. @param {string} path */
export function lastName(path) {
  return (steps(path).at(-1) ?? path).replace(/\\(.)/gs, "$1");
}

/** A dotted path as a URL has it. @param {string} path */
export function urlPath(path) {
  const spell = (/** @type {string} */ step) => step.replace(/\\.|\//gs, (it) => (it === "/" ? "\\/" : it));
  return steps(path).map((step) => encodeURIComponent(spell(step))).join("/");
}

/** The one or two paths in an id. @param {string} id */
export function halves(id) {
  return /^\(((?:\\.|[^,\\])+),(.+)\)$/s.exec(id)?.slice(1) ?? [id];
}

/** Runs a job again and again, never twice at once. */
export class Poller {
  #timer = 0;
  #isRunning = false;
  #isWanted = false;

  /**
   * @param {() => Promise<number | void>} job It may give the milliseconds until its next run.
   * @param {number} period
   * @param {(error: unknown) => void} report
   */
  constructor(job, period, report) {
    this.job = job;
    this.period = period;
    this.report = report;
  }

  /** Runs it now, or as soon as the run under way has ended. */
  async poke() {
    this.#isWanted = true;
    if (this.#isRunning) return;
    clearTimeout(this.#timer);
    this.#isRunning = true;
    let wait;
    while (this.#isWanted) {
      this.#isWanted = false;
      wait = await this.job().catch(this.report);
    }
    this.#isRunning = false;
    wait ??= this.period;
    if (Number.isFinite(wait)) this.#timer = setTimeout(() => this.poke(), wait);
  }
}
