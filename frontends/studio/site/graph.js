// One op: fields for its other arguments, a plot of its value and slope, and its expansion.
import { failure, find, html, listing } from './dom.js';
import { FILE, Job } from './job.js';
import { valueAndSlope } from './plot.js';

/** @typedef {import('./ops.js').Finding} Finding */
/** @typedef {{name: string, items: string[], isArray: boolean, isKnown?: boolean}} Argument */
/** @typedef {{expansion: string, points: {x: number, value: number | null, slope: number | null}[]}} Graph */

const POINTS = 241;
const KNOWN_COUNT = '3'; // the first that the checks try

const heading = find('op', HTMLElement);
const region = find('graph', HTMLElement);
const job = new Job(region, message => region.replaceChildren(failure(message)));

/** From a point such as "x = 0.7, xs[0] = 1, xs[1] = 2". @param {string} point */
function argumentsAt(point) {
  /** @type {Map<string, Argument>} */
  const found = new Map();
  for (const [, name, index, number] of point.matchAll(/(\w+)(\[\d+\])? = ([^,]+)/g)) {
    const argument = found.get(name) || { name, items: [], isArray: Boolean(index) };
    argument.items.push(number);
    found.set(name, argument);
  }
  return found;
}

/**
 * The point leaves out an argument that must be known while recording, such as a count.
 * @param {Finding} finding
 * @param {string} script
 * @returns {Argument[]}
 */
function argumentsOf({ name, point }, script) {
  const found = argumentsAt(point);
  const definition = script.match(new RegExp(`^\\s*op\\s+${name}\\s*\\(([^)]*)\\)`, 'm'));
  const names = (definition && definition[1].replace(/#.*/g, '').match(/\w+/g)) || [...found.keys()];
  return names.map(name => found.get(name) || { name, items: [KNOWN_COUNT], isArray: false, isKnown: true });
}

/**
 * A script that calls the op. Its names are numbered, since a parameter's may be that of an op.
 * @param {string} op
 * @param {Argument[]} all
 */
function callScript(op, all) {
  const declarations = all.map(({ items, isArray, isKnown }, i) =>
    `${isKnown ? 'const' : 'input'} argument${i} = ${isArray ? `[${items}]` : items}\n`);
  return `${declarations.join('')}output value = ${op}(${all.map((_, i) => `argument${i}`)})\n`;
}

/** The names of that script's inputs, in order, as the op has them. @param {Argument[]} all */
function inputNames(all) {
  const inputs = all.filter(argument => !argument.isKnown);
  return inputs.flatMap(({ name, items, isArray }) => (isArray ? items.map((_, i) => `${name}[${i}]`) : [name]));
}

/** @param {Graph} graph @param {string} op @param {Argument[]} all @param {number} home */
function draw({ expansion, points }, op, all, home) {
  const names = inputNames(all);
  const values = points.map(({ x, value }) => ({ x, value, error: 0 }));
  const slopes = points.map(({ x, slope }) => ({ x, value: slope, error: 0 }));
  const of = /^result 1 /m.test(expansion) ? `${op}[0]` : op;
  region.replaceChildren(
    valueAndSlope({ of, by: names[0], values, slopes, home }),
    html('h2', {}, 'Expansion into primitives'),
    listing(expansion.replace(/input #(\d+)/g, (_, i) => `input ${names[i]}`), 'Expansion'),
  );
}

/** The plot runs along the first number that has a slope. @param {string} op @param {Argument[]} all @param {string} script */
function run(op, all, script) {
  const along = all.findIndex(argument => !argument.isKnown);
  const home = Number(all[along].items[0]);
  const reach = Math.max(3, Math.abs(home) / 2);
  const input = `argument${along}${all[along].isArray ? '[0]' : ''}`;
  const words = ['graph', FILE, `--ladder=${input}=${home - reach}:${home + reach}:${POINTS}`];
  job.start(async adjoin => {
    const { out } = await adjoin(words, script, callScript(op, all));
    draw(JSON.parse(out), op, all, home);
  });
}

/** @param {Argument} argument @param {() => void} onChange */
function field(argument, onChange) {
  const input = html('input', { value: argument.items.join(', '), class: argument.isArray ? 'array' : '' });
  input.onchange = () => {
    argument.items = input.value.split(',');
    onChange();
  };
  return html('label', {}, `${argument.name} `, input);
}

/** @param {Finding} finding @param {string} script which defines the op, unless it is standard */
export function showGraph(finding, script) {
  job.expire();
  const source = finding.standard ? '' : script;
  const all = finding.point ? argumentsOf(finding, source) : [];
  const redraw = () => run(finding.name, all, source);
  const fields = all.map(argument => field(argument, redraw));
  heading.replaceChildren(html('div', { class: 'bar' }, html('h2', {}, finding.name), ...fields));
  if (finding.detail) heading.append(html('p', { class: `detail ${finding.verdict}` }, finding.detail));
  if (all.length) redraw();
  else region.replaceChildren();
}

export function expireGraph() {
  job.expire();
}

export function clearGraph() {
  job.expire();
  heading.replaceChildren();
  region.replaceChildren();
}
