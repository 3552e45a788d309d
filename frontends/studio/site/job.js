// A job is a series of the engine's commands, in a worker of its own so that it can be stopped.

/** @typedef {{words: string[], files: Record<string, string>, input?: string}} Command */
/** @typedef {{status: number, out: string, err: string}} Outcome */
/** @typedef {(words: string[], script: string, input?: string) => Promise<Outcome>} Adjoin */

/** The name that the engine knows the script by. */
export const FILE = 'script.adj';

/** Its `change` event says that a job has started or ended. */
export const activity = new EventTarget();

/** @type {Set<Job>} */
const running = new Set();
/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

export const isBusy = () => running.size > 0;
export const stopAll = () => running.forEach(job => job.stop());

/** @param {string} path */
export async function download(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`the server has no ${path}`);
  return response;
}

async function compile() {
  try {
    return await WebAssembly.compile(await (await download('engine.wasm')).arrayBuffer());
  } catch (error) {
    throw new Error(`the engine, which needs WebAssembly with SIMD, did not load: ${error}`);
  }
}

/**
 * The engine's complaint, less the warnings before it.
 * @param {Outcome} outcome
 */
function refusal({ err }) {
  const start = Math.max(err.search(/^adjoin: (?!warning: )/m), 0);
  return new Error(err.slice(start).replace(/^adjoin: /gm, '').trimEnd());
}

export class Job {
  /**
   * @param {HTMLElement} region shows the job's figures, and is dimmed while they are out of date
   * @param {(message: string) => void} onFailure
   */
  constructor(region, onFailure) {
    this.region = region;
    this.onFailure = onFailure;
    /** @type {Worker | undefined} */
    this.worker = undefined;
    this.generation = 0;
  }

  /**
   * Replaces any work in progress. Work that is stopped never resumes from its `await`.
   * @param {(adjoin: Adjoin) => Promise<void>} work
   */
  async start(work) {
    this.expire();
    this.setRunning(true);
    try {
      await work((words, script, input) => this.run({ words, files: { [FILE]: script }, input }));
    } catch (error) {
      this.region.classList.remove('stale');
      this.onFailure(error instanceof Error ? error.message : String(error));
    }
    this.setRunning(false);
  }

  stop() {
    if (!running.has(this)) return;
    if (this.worker) this.worker.terminate();
    this.worker = undefined;
    this.generation++;
    this.setRunning(false);
  }

  /** Stops, and marks what is shown as out of date. */
  expire() {
    this.stop();
    this.region.classList.add('stale');
  }

  isStale() {
    return this.region.classList.contains('stale');
  }

  /** @private @param {boolean} isRunning */
  setRunning(isRunning) {
    if (isRunning) running.add(this);
    else running.delete(this);
    activity.dispatchEvent(new Event('change'));
  }

  /**
   * A command that prints a report has succeeded, even if the report is of a failed check.
   * @private @param {Command} command
   */
  async run(command) {
    const outcome = await this.send(command);
    if (outcome.status > 1 || !outcome.out) throw refusal(outcome);
    this.region.classList.remove('stale');
    return outcome;
  }

  /**
   * @private @param {Command} command
   * @returns {Promise<Outcome>}
   */
  send(command) {
    const generation = this.generation;
    const isWanted = () => generation === this.generation;
    const worker = (this.worker = this.worker || new Worker('worker.js'));
    const module = (compiled = compiled || compile());
    return new Promise((resolve, reject) => {
      /** @param {Error} error */
      const fail = error => isWanted() && reject(error);
      worker.onmessage = ({ data }) => isWanted() && resolve(data);
      worker.onerror = () => fail(new Error("the engine's worker did not start"));
      module.then(ready => worker.postMessage({ module: ready, command })).catch(fail);
    });
  }
}
