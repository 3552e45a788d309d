// The ladder: one output and its Greek, as one input moves.
import { failure, find, html, note } from './dom.js';
import { rounded, whole } from './figures.js';
import { Job } from './job.js';
import { valueAndSlope } from './plot.js';
import { refine, warningItem } from './pricing.js';

/** @typedef {import('./pricing.js').Inputs} Inputs */
/** @typedef {import('./pricing.js').Report} Report */
/** @typedef {import('./pricing.js').Request} Request */

const RUNGS = 25;
const SHARE_OF_PATHS = 1 / 10; // at each rung
const NO_FIGURE = { value: null, error: null };

const region = find('ladder', HTMLElement);
const input = find('ladder-input', HTMLSelectElement);
const from = find('ladder-from', HTMLInputElement);
const to = find('ladder-to', HTMLInputElement);
const job = new Job(region, message => region.replaceChildren(failure(message)));

/** @type {{request: Request, inputs: Inputs, output: string} | undefined} */
let subject;
let centredOn = '';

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

/**
 * A range that the user typed lasts until the input, or its value, changes.
 * @param {number} value
 */
function centre(value) {
  const place = `${input.value}=${value}`;
  if (place === centredOn) return;
  centredOn = place;
  const step = Number((0.03 * Math.abs(value)).toPrecision(1)) || 0.001;
  const reach = (step * (RUNGS - 1)) / 2;
  from.value = rounded(value - reach, 10);
  to.value = rounded(value + reach, 10);
}

function run() {
  if (!subject) return;
  const { request, inputs, output } = subject;
  const by = input.value;
  centre(Number(inputs[by]));
  const ladder = `--ladder=${by}=${from.value.trim()}:${to.value.trim()}:${RUNGS}`;
  const flags = [...request.flags, ladder, `--greeks=${by}`, `--greeks-of=${output}`];
  const paths = request.paths * SHARE_OF_PATHS;
  job.start(adjoin =>
    refine(adjoin, { ...request, flags, paths }, report => draw(report, output, by)));
}

/** @param {Request} request @param {Inputs} inputs @param {string} output */
export function showLadder(request, inputs, output) {
  const names = Object.keys(inputs).filter(name => typeof inputs[name] === 'number');
  if (!names.length) return clearLadder();
  const chosen = names.includes(input.value) ? input.value : names[0];
  input.replaceChildren(...names.map(name => new Option(name, name, false, name === chosen)));
  subject = { request, inputs, output };
  run();
}

export function expireLadder() {
  subject = undefined;
  job.expire();
}

export function clearLadder() {
  expireLadder();
  region.replaceChildren();
}

input.onchange = from.onchange = to.onchange = run;
