// One op: fields for its arguments, a plot of its value and slope, and its expansion.
import { Call } from './call.js';
import { failure, find, html, listing } from './dom.js';
import { FILE, Job } from './job.js';
import { valueAndSlope } from './plot.js';

/** @typedef {{x: number, value: number | null, slope: number | null}} Point */

const POINTS = 241;

const heading = find('op', HTMLElement);
const region = find('graph', HTMLElement);
const job = new Job(region, message => region.replaceChildren(failure(message)));

/** @param {{expansion: string, points: Point[]}} graph @param {Call} call */
function draw({ expansion, points }, call) {
  const inputs = call.inputs();
  const values = points.map(({ x, value }) => ({ x, value, error: 0 }));
  const slopes = points.map(({ x, slope }) => ({ x, value: slope, error: 0 }));
  const of = /^result 1 /m.test(expansion) ? `${call.op}[0]` : call.op;
  region.replaceChildren(
    valueAndSlope({ of, by: inputs[0].title, values, slopes, home: inputs[0].value }),
    html('h2', {}, 'Expansion into primitives'),
    listing(expansion.replace(/input #(\d+)/g, (_, i) => `input ${inputs[i].title}`), 'Expansion'),
  );
}

/**
 * The plot runs along the first input.
 * @param {Call} call
 */
function run(call) {
  job.start(async adjoin => {
    const unread = call.inputs().find(input => !Number.isFinite(input.value));
    if (unread) throw new Error(`${unread.title} must be a finite number`);
    const { name, value } = call.inputs()[0];
    const reach = Math.max(3, Math.abs(value) / 2);
    const ladder = `--ladder=${name}=${value - reach}:${value + reach}:${POINTS}`;
    const { out } = await adjoin(['graph', FILE, ladder], call.script, call.text());
    draw(JSON.parse(out), call);
  });
}

/** @param {import('./call.js').Argument} argument @param {Call} call */
function field(argument, call) {
  const input = html('input', { value: argument.items.join(', '), class: `${argument.form}-form` });
  input.onchange = () => {
    argument.items = argument.form === 'array' ? input.value.split(',') : [input.value];
    run(call);
  };
  return html('label', {}, `${argument.name} `, input);
}

/** @param {import('./ops.js').Finding} finding @param {string} script */
export function showGraph({ name, standard, point, verdict, detail }, script) {
  const call = new Call(name, point, standard ? '' : script);
  const fields = point ? call.all.map(argument => field(argument, call)) : [];
  heading.replaceChildren(html('div', { class: 'bar' }, html('h2', {}, name), ...fields));
  if (detail) heading.append(html('p', { class: `detail ${verdict}` }, detail));
  heading.inert = false;
  job.stop();
  if (point) run(call);
  else region.replaceChildren();
}

export function expireGraph() {
  job.expire();
  heading.inert = true;
}

export function clearGraph() {
  job.stop();
  heading.replaceChildren();
  region.replaceChildren();
}
