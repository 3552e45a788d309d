// The table of inputs: a field for each, beside its Greek.
import { find, html } from './dom.js';
import { whole, withError } from './figures.js';

export const MOST_ROWS = 1000;

const body = find('greeks', HTMLTableSectionElement);
const reset = find('reset', HTMLButtonElement);

/** What was typed in each field, by the input's name. @type {Map<string, string>} */
const typed = new Map();
/** @type {Map<string, ReturnType<typeof makeRow>>} */
let rows = new Map();
let listed = '';
let notify = () => {};

export const settings = () => [...typed];

/** @param {[string, string][]} entries */
export function setSettings(entries) {
  typed.clear();
  for (const [name, text] of entries) typed.set(name, text);
  reset.hidden = !typed.size;
}

/** @param {() => void} listener */
export function onSetting(listener) {
  notify = listener;
}

/** @param {string} name */
function makeRow(name) {
  const field = html('input', { 'aria-label': name, spellcheck: 'false' });
  field.oninput = () => {
    setSettings([...typed, [name, field.value]]);
    notify();
  };
  const greek = html('td', { class: 'number' });
  const error = html('td', { class: 'error-bar' });
  const heading = html('th', { scope: 'row' }, name);
  const element = html('tr', {}, heading, html('td', {}, field), greek, error);
  return { element, field, greek, error };
}

/**
 * Rows are kept while the names are, so that a field being typed in stays put.
 * @param {string[]} names
 */
function listInputs(names) {
  if (names.join('\n') === listed) return;
  listed = names.join('\n');
  const shown = names.slice(0, MOST_ROWS);
  rows = new Map(shown.map(name => [name, makeRow(name)]));
  body.replaceChildren(...[...rows.values()].map(row => row.element));
  if (names.length === shown.length) return;
  const rest = `The first ${whole(MOST_ROWS)} of ${whole(names.length)} inputs.`;
  body.append(html('tr', {}, html('td', { colspan: 4, class: 'note' }, rest)));
}

/**
 * @param {import('./pricing.js').Inputs} inputs
 * @param {Record<string, import('./figures.js').Estimate>} greeks
 */
export function showInputs(inputs, greeks) {
  listInputs(Object.keys(inputs));
  const estimates = new Map(Object.entries(greeks));
  for (const [name, { field, greek, error }] of rows) {
    const text = typed.get(name) || `${inputs[name]}`;
    if (field.value !== text) field.value = text;
    field.classList.toggle('changed', typed.has(name));
    const estimate = estimates.get(name);
    const figure = estimate ? withError(estimate) : { value: '', error: '' };
    greek.textContent = figure.value;
    error.textContent = figure.error;
  }
}

/** After a failure. The fields stay if what was typed in one may be the cause. */
export function clearGreeks() {
  if (!typed.size) listInputs([]);
  for (const { greek, error } of rows.values()) greek.textContent = error.textContent = '';
}

reset.onclick = () => {
  setSettings([]);
  notify();
};
