// The editor is a plain text area, over a copy of its text that has colours, numbers and marks.
import { find, html } from './dom.js';
import { FILE } from './job.js';

const area = find('script', HTMLTextAreaElement);
const lines = find('lines', HTMLElement);
const problem = find('problem', HTMLElement);

const KEYWORDS =
  'input const output op derivative domain use require return for in if else break print solve ' +
  'match and or not';
const KINDS = {
  comment: '#.*',
  string: '"[^"]*"',
  keyword: `\\b(?:${KEYWORDS.replace(/ /g, '|')})\\b`,
  literal: '\\b\\d{4}-\\d\\d-\\d\\d|\\b\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+|[DWMY])?',
};
const TOKEN = new RegExp(Object.values(KINDS).map(pattern => `(${pattern})`).join('|'), 'g');

/** @param {string} text */
function colouredLine(text) {
  const line = html('div');
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const start = Number(match.index);
    const kind = Object.keys(KINDS)[match.slice(1).findIndex(Boolean)];
    line.append(text.slice(end, start), html('span', { class: kind }, match[0]));
    end = start + match[0].length;
  }
  line.append(text.slice(end));
  return line;
}

function redraw() {
  lines.replaceChildren();
  for (const text of area.value.split('\n')) lines.append(colouredLine(text));
  clearMarks();
}

export const script = () => area.value;

/** @param {string} text */
export function setScript(text) {
  area.value = text;
  redraw();
}

/** @param {() => void} listener */
export function onEdit(listener) {
  area.addEventListener('input', listener);
}

/**
 * Adds a first line, as if it were typed.
 * @param {string} text
 */
export function prepend(text) {
  area.value = `${text}\n${area.value}`;
  area.dispatchEvent(new Event('input'));
  lines.children[0].scrollIntoView({ block: 'nearest' });
}

export function clearMarks() {
  problem.textContent = '';
  area.removeAttribute('aria-invalid');
  for (const line of lines.querySelectorAll('.error, .warning')) line.className = '';
}

/**
 * Marks the line that a message of the engine's starts by naming, if it names one.
 * @param {string} message
 * @param {'error' | 'warning'} kind
 */
export function mark(message, kind) {
  const [file, number] = message.split(':');
  const line = file === FILE ? lines.children[Number(number) - 1] : undefined;
  if (line) line.classList.add(kind);
  return line;
}

/** @param {string} message */
export function showError(message) {
  problem.textContent = message;
  const line = mark(message, 'error');
  if (!line) return;
  area.setAttribute('aria-invalid', 'true');
  if (document.activeElement !== area) line.scrollIntoView({ block: 'nearest' });
}

area.addEventListener('input', redraw);
