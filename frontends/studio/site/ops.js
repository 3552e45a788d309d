// The Ops view: what `adjoin ops` finds, with the script's own ops first.
import { choice, find, html, replaceChoices } from './dom.js';
import { clearMarks, prepend, script, showError } from './editor.js';
import { rounded, whole } from './figures.js';
import { clearGraph, expireGraph, showGraph } from './graph.js';
import { FILE, Job } from './job.js';

/**
 * @typedef {object} Finding
 * @property {string} name
 * @property {boolean} standard
 * @property {string} kind
 * @property {number} nodes
 * @property {string} point
 * @property {string} argument that the adjoint and the bump are by
 * @property {number | null} value
 * @property {number | null} adjoint
 * @property {number | null} bump
 * @property {string} verdict
 * @property {string} detail
 */

const SWISH = 'op swish(x) = x * sigmoid(x)';

const point = find('point', HTMLInputElement);
const slider = find('slider', HTMLInputElement);
const everywhere = find('everywhere', HTMLInputElement);
const addOp = find('add-op', HTMLButtonElement);
const summary = find('ops-summary', HTMLElement);
const body = find('op-rows', HTMLElement);
const job = new Job(find('findings', HTMLElement), fail);

/** The op that the user picked, if any. */
let picked = '';

/**
 * A script's op may have the name of a standard one.
 * @param {Finding} finding
 */
const keyOf = ({ name, standard }) => (standard ? `standard ${name}` : name);

/** @param {string} message */
function fail(message) {
  summary.replaceChildren();
  body.replaceChildren();
  clearGraph();
  showError(message);
}

/** @param {Finding} finding @param {boolean} isChosen @param {() => void} onChoose */
function row(finding, isChosen, onChoose) {
  const { name, standard, kind, nodes, value, adjoint, bump, verdict } = finding;
  const tag = standard ? '' : html('small', {}, ` your ${kind}`);
  const label = choice({ group: 'op', value: keyOf(finding), isChosen, onChoose }, name, tag);
  const figures = [value, adjoint, bump].map(number => (number === null ? '' : rounded(number, 7)));
  return html(
    'tr',
    { title: finding.point && `By ${finding.argument}, at ${finding.point}` },
    html('th', { scope: 'row' }, label),
    html('td', {}, html('span', { class: `verdict ${verdict}` }, verdict)),
    ...[whole(nodes), ...figures].map(text => html('td', { class: 'number' }, text)),
  );
}

/** @param {Finding[]} findings @param {string[]} backends */
function summarise(findings, backends) {
  const verdicts = findings.map(finding => finding.verdict);
  /** @param {string} verdict */
  const count = verdict => `${verdicts.filter(other => other === verdict).length} ${verdict}`;
  const counts = [...new Set(verdicts)].map(count);
  return `${counts.join(', ')}; checked on scalar, ${backends.join(', ')}.`;
}

/** @param {{ops: Finding[], backends: string[]}} report @param {string} source */
function show({ ops, backends }, source) {
  const own = ops.filter(op => !op.standard);
  const findings = [...own, ...ops.filter(op => op.standard)];
  const chosen = findings.find(op => keyOf(op) === picked) || findings[0];
  /** @param {Finding} finding */
  const pick = finding => {
    picked = keyOf(finding);
    if (!job.isStale()) showGraph(finding, source);
  };
  replaceChoices(body, findings.map(op => row(op, op === chosen, () => pick(op))));
  summary.textContent = summarise(findings, backends);
  clearMarks();
  addOp.hidden = own.length > 0;
  showGraph(chosen, source);
}

export function expire() {
  job.expire();
  expireGraph();
}

export function run() {
  const source = script();
  const where = everywhere.checked ? [] : [`--at=${point.value.trim()}`];
  point.disabled = slider.disabled = everywhere.checked;
  expire();
  job.start(async adjoin => {
    const { out } = await adjoin(['ops', FILE, '--format=json', ...where], source);
    show(JSON.parse(out), source);
  });
}

everywhere.onchange = slider.onchange = run;
slider.oninput = () => (point.value = slider.value);
point.onchange = () => {
  slider.value = point.value;
  run();
};
addOp.onclick = () => {
  picked = 'swish';
  prepend(SWISH);
};
