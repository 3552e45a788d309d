// The Price view.
import { choice, find, html, note, replaceChoices } from './dom.js';
import { clearMarks, mark, script, showError } from './editor.js';
import { rounded, whole, withError } from './figures.js';
import { MOST_ROWS, clearGreeks, settings, showInputs } from './inputs.js';
import { Job } from './job.js';
import { clearLadder, expireLadder, showLadder } from './ladder.js';
import { refine, warningItem } from './pricing.js';

/** @typedef {import('./pricing.js').Report} Report */

const paths = find('paths', HTMLSelectElement);
const sampler = find('sampler', HTMLSelectElement);
const outputs = find('outputs', HTMLElement);
const provenance = find('provenance', HTMLElement);
const warnings = find('warnings', HTMLElement);
const printed = find('printed', HTMLElement);
const job = new Job(find('figures', HTMLElement), fail);

/** The output whose Greeks and ladder are shown. */
let chosen = '';

/** @param {string} message */
function fail(message) {
  for (const region of [outputs, provenance, warnings, printed]) region.replaceChildren();
  clearGreeks();
  clearLadder();
  showError(message);
}

/** @param {Report} report @param {(name: string) => void} onChoose */
function showOutputs(report, onChoose) {
  const all = Object.entries(report.outputs);
  const cards = all.slice(0, MOST_ROWS).map(([name, estimate]) => {
    const { value, error } = withError(estimate);
    return choice(
      { group: 'output', value: name, isChosen: name === chosen, onChoose: () => onChoose(name) },
      html('span', { class: 'name' }, name),
      html('span', { class: 'value' }, value),
      html('span', { class: 'error-bar' }, error),
    );
  });
  replaceChoices(outputs, cards);
  if (all.length > MOST_ROWS) outputs.append(note(`And ${whole(all.length - MOST_ROWS)} more.`));
}

/** @param {Report['run']} run */
function describeRun(run) {
  const arcs = run.arcs ? ` and ${whole(run.arcs)} arcs for jumps` : '';
  const paths = `${whole(run.paths)} path${run.paths === 1 ? '' : 's'}${arcs}`;
  const how = `${whole(run.nodes)} nodes on ${run.backend}, seed ${run.seed}`;
  return `${paths} in ${rounded(run.run_seconds, 2)}\u00a0s; ${how}.`;
}

/** @param {Report} report */
function showRemarks(report) {
  provenance.textContent = describeRun(report.run);
  printed.textContent = report.printed;
  warnings.replaceChildren(...report.warnings.map(warningItem));
  clearMarks();
  for (const { message } of report.warnings) mark(message, 'warning');
}

/** @param {Report} report @param {import('./pricing.js').Request} request */
function show(report, request) {
  const names = Object.keys(report.outputs);
  if (!names.includes(chosen)) chosen = names[0];
  const showGreeks = () => showInputs(report.run.inputs, report.outputs[chosen].greeks);
  showOutputs(report, name => {
    chosen = name;
    if (job.isStale()) return;
    showGreeks();
    showLadder(request, report.run.inputs, name);
  });
  showGreeks();
  showRemarks(report);
}

export function expire() {
  job.expire();
  expireLadder();
}

export function run() {
  const flags = settings().map(([name, text]) => `--set=${name}=${text}`);
  flags.push(`--sampler=${sampler.value}`, '--factors=auto');
  const request = { script: script(), flags, paths: Number(paths.value) };
  let isFirst = true;
  expire();
  job.start(adjoin =>
    refine(adjoin, request, report => {
      show(report, request);
      if (isFirst) showLadder(request, report.run.inputs, chosen);
      isFirst = false;
    }));
}

paths.onchange = sampler.onchange = run;
