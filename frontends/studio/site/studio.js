// The page: its toolbar, and running the view that is shown whenever the script changes.
import { find } from './dom.js';
import { clearMarks, onEdit, script, setScript, showError } from './editor.js';
import { onSetting, setSettings, settings } from './inputs.js';
import * as inside from './inside.js';
import { activity, download, isBusy, stopAll } from './job.js';
import { fromHash, toHash } from './link.js';
import * as ops from './ops.js';
import * as price from './price.js';
import { currentView, onSwitch, showView } from './tabs.js';

const FIRST_SAMPLE = 'phoenix';
const PAUSE_IN_TYPING = 400; // milliseconds

/** @type {Record<string, {run: () => void, expire: () => void}>} */
const views = { price, ops, inside };
const sample = find('sample', HTMLSelectElement);
const status = find('status', HTMLElement);
const shareButton = find('share', HTMLButtonElement);

let timer = 0;

/** @param {string} text */
function say(text) {
  if (status.textContent !== text) status.textContent = text;
  status.classList.toggle('busy', text === 'Running');
}

async function updateLink() {
  const hash = await toHash({ script: script(), view: currentView(), settings: settings() });
  history.replaceState(null, '', hash);
}

function expire() {
  clearTimeout(timer);
  for (const view of Object.values(views)) view.expire();
}

function run() {
  expire();
  clearMarks();
  views[currentView()].run();
  updateLink();
}

function runSoon() {
  expire();
  say('Running');
  timer = setTimeout(run, PAUSE_IN_TYPING);
}

function stop() {
  if (!status.classList.contains('busy')) return;
  clearTimeout(timer);
  stopAll();
  say('Stopped');
}

/** @param {import('./link.js').State} state */
function open(state) {
  setScript(state.script);
  setSettings(state.settings);
  showView(state.view);
  run();
}

/** @param {string} name */
async function openSample(name) {
  say('Running');
  const text = await (await download(`samples/${name}.adj`)).text();
  sample.value = name;
  open({ script: text, view: currentView(), settings: [] });
}

async function openLink() {
  const state = await fromHash(location.hash).catch(() => {
    throw new Error('this link is damaged, or was cut short; ask for it again, or choose a sample');
  });
  sample.value = '';
  open(state);
}

async function share() {
  await updateLink();
  try {
    await navigator.clipboard.writeText(location.href);
    shareButton.textContent = 'Copied';
  } catch (refusal) {
    shareButton.textContent = 'Copy the address bar';
  }
}

/** @param {Error} error */
function report(error) {
  stopAll();
  say('');
  showError(error.message);
}

async function start() {
  showView('');
  const index = await (await download('samples/index.txt')).text();
  sample.append(...index.trim().split('\n').map(name => new Option(name)));
  await (location.hash ? openLink() : openSample(FIRST_SAMPLE));
}

onEdit(() => {
  sample.value = '';
  setSettings([]); // they may name inputs that are gone
  runSoon();
});
onSetting(runSoon);
onSwitch(run);
activity.addEventListener('change', () => say(isBusy() ? 'Running' : 'Ready'));
sample.onchange = () => {
  history.pushState(null, '', location.href); // so that Back returns to the script it replaces
  openSample(sample.value).catch(report);
};
find('run', HTMLButtonElement).onclick = run;
find('stop', HTMLButtonElement).onclick = stop;
shareButton.onclick = share;
shareButton.onblur = () => (shareButton.textContent = 'Copy link');
window.onhashchange = () => openLink().catch(report);
window.onkeydown = event => {
  if (event.key === 'Escape') stop();
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) run();
};
start().catch(report);
