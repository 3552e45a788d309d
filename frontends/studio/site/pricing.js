// Running `adjoin price` on more and more paths. Each report is that of a plain run of its paths.
import { html } from './dom.js';
import { FILE } from './job.js';

/** @typedef {import('./figures.js').Estimate} Estimate */
/** @typedef {Estimate & {greeks: Record<string, Estimate>}} Output */
/** @typedef {Record<string, number | string>} Inputs where a date is a string */
/** @typedef {{kind: string, message: string}} Warning */
/**
 * @typedef {object} Report
 * @property {Record<string, Output>} outputs
 * @property {{inputs: Inputs, outputs: Record<string, Output>}[]} scenarios
 * @property {Warning[]} warnings
 * @property {{paths: number, nodes: number, arcs?: number, backend: string, seed: string,
 *             run_seconds: number, inputs: Inputs}} run
 * @property {string} printed by the script's `print`
 */
/** @typedef {{script: string, flags: string[], paths: number}} Request */

const FIRST_PATHS = 1000;

/**
 * 1,000, 3,000, 10,000 and so on, up to `last`.
 * @param {number} last
 */
function* pathCounts(last) {
  for (let paths = FIRST_PATHS; paths < last; paths *= 10) yield* [paths, 3 * paths];
  yield last;
}

/**
 * @param {import('./job.js').Adjoin} adjoin
 * @param {Request} request
 * @param {(report: Report) => void} show
 */
export async function refine(adjoin, { script, flags, paths }, show) {
  for (const count of pathCounts(paths)) {
    const words = ['price', FILE, '--format=json', `--paths=${count}`, ...flags];
    const { out, err } = await adjoin(words, script);
    show({ ...JSON.parse(out), printed: err.replace(/^adjoin: .*\n/gm, '') });
  }
}

/** @param {Warning} warning */
export const warningItem = ({ kind, message }) => html('li', {}, html('b', {}, kind), message);
