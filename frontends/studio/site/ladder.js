// The ladder: one output and its Greek, as one input moves.
import { failure, find, html, note } from './dom.js';
import { rounded, whole } from './figures.js';
import { Job } from './job.js';
import { valueAndSlope } from './plot.js';
import { refine, warningItem } from './pricing.js';

/** @typedef {import('./job.js').Adjoin} Adjoin */
/** @typedef {import('./pricing.js').Inputs} Inputs */
/** @typedef {import('./pricing.js').Report} Report */
/** @typedef {import('./pricing.js').Request} Request */
/** @typedef {{request: Request, inputs: Inputs, output: string}} Subject */

const RUNGS = 25;
const SHARE_OF_PATHS = 1 / 10; // at each rung
const WIDE_STEP = 0.03;
const NARROW_STEP = 0.005;
const SCALE_AT_ZERO = 0.03; // an input of 0 is most often a rate
const NO_FIGURE = { value: null, error: null };

const region = find('ladder', HTMLElement);
const input = find('ladder-input', HTMLSelectElement);
const from = find('ladder-from', HTMLInputElement);
const to = find('ladder-to', HTMLInputElement);
const job = new Job(region, message => region.replaceChildren(failure(message)));

/** @type {Subject | undefined} */
let shown;
/** The input whose range the user typed, if any. */
let typedFor = '';

/** @param {Report} report @param {string} of @param {string} by */
function draw(report, of, by) {
  const { scenarios, run } = report;
  const values = scenarios.map(rung => ({ x: Number(rung.inputs[by]), ...rung.outputs[of] }));
  const slopes = values.map(({ x, greeks }) => ({ x, ...(greeks[by] || NO_FIGURE) }));
  const ofRungs = report.warnings.filter(({ message }) => message.startsWith('in scenario'));
  region.replaceChildren(
    valueAndSlope({ of, by, values, slopes, home: Number(run.inputs[by]) }),
    note(`${RUNGS} rungs on the same ${whole(run.paths)} paths. Bands are two standard errors.`),
    html('ul', { class: 'warnings' }, ...ofRungs.map(warningItem)),
  );
}

/** @param {number} value @param {number} share of that value between one rung and the next */
function centre(value, share) {
  const step = Number((share * (Math.abs(value) || SCALE_AT_ZERO)).toPrecision(1));
  const reach = (step * (RUNGS - 1)) / 2;
  from.value = rounded(value - reach, 10);
  to.value = rounded(value + reach, 10);
}

/** @param {Adjoin} adjoin @param {Subject} subject */
function climb(adjoin, { request, output }) {
  const by = input.value;
  const ladder = `--ladder=${by}=${from.value.trim()}:${to.value.trim()}:${RUNGS}`;
  const flags = [...request.flags, ladder, `--greeks=${by}`, `--greeks-of=${output}`];
  const paths = request.paths * SHARE_OF_PATHS;
  return refine(adjoin, { ...request, flags, paths }, report => draw(report, output, by));
}

/**
 * A wide range may break one of the script's requirements, and then a narrow one is tried.
 * @param {Adjoin} adjoin
 * @param {Subject} subject
 */
function climbNearby(adjoin, subject) {
  const value = Number(subject.inputs[input.value]);
  centre(value, WIDE_STEP);
  return climb(adjoin, subject).catch(() => {
    centre(value, NARROW_STEP);
    return climb(adjoin, subject);
  });
}

function run() {
  const subject = shown;
  const work = typedFor === input.value ? climb : climbNearby;
  if (subject) job.start(adjoin => work(adjoin, subject));
}

/** @param {Request} request @param {Inputs} inputs @param {string} output */
export function showLadder(request, inputs, output) {
  const names = Object.keys(inputs).filter(name => typeof inputs[name] === 'number');
  if (!names.length) return clearLadder();
  const chosen = names.includes(input.value) ? input.value : names[0];
  if (chosen !== typedFor) typedFor = '';
  input.replaceChildren(...names.map(name => new Option(name, name, false, name === chosen)));
  shown = { request, inputs, output };
  run();
}

export function expireLadder() {
  shown = undefined;
  job.expire();
}

export function clearLadder() {
  expireLadder();
  region.replaceChildren();
}

input.onchange = () => {
  typedFor = '';
  run();
};
from.onchange = to.onchange = () => {
  typedFor = input.value;
  run();
};
