// The Inside view: what `adjoin emit` prints for each stage of the compiler, and each language.
import { choice, find, html, listing, note } from './dom.js';
import { clearMarks, script, showError } from './editor.js';
import { whole } from './figures.js';
import { FILE, Job } from './job.js';

const MOST_LINES = 3000;

const STAGES = {
  tape: 'The program as recorded, with its loops unrolled and its ops expanded.',
  simplify: 'Constants are folded, equal nodes shared and dead ones dropped.',
  hoist: 'Work that depends on no draw moves to the host, and reaches the kernel as a table.',
  differentiate: 'The derivatives are appended, in reverse or tangent mode, whichever is cheaper.',
  recompute: 'The reverse sweep remakes cheap values in place of storing them.',
  checkpoint: 'A very long forward sweep is cut into segments, each computed again when needed.',
  lower: 'Look-ups become accesses to the table.',
  fuse: 'Multiply-adds are made, except where they could break a tie.',
  host: "The program that fills the table, and takes the kernel's means to the Greeks.",
  roll: 'The loops are found again, and each distinct body is kept once.',
  jumps: 'A second tape, whose arcs find what each jump adds to the Greeks.',
};

const stages = Object.entries(STAGES).map(([title, about]) =>
  ({ title, flag: `--stage=${title}`, about }));

const languages = [
  { title: 'bytecode', flag: '--backend=bytecode', about: 'The register code that runs here.' },
  { title: 'vector C', flag: '--backend=simd', about: 'What simd compiles, for 128-bit vectors.' },
  { title: 'CUDA-C', flag: '--backend=cuda', about: 'What cuda compiles, through NVRTC.' },
  { title: 'GLSL', flag: '--backend=vulkan', about: 'What vulkan compiles, through glslang.' },
];

const region = find('listing', HTMLElement);
const job = new Job(region, message => {
  region.replaceChildren();
  showError(message);
});

let chosen = stages[0];
const save = html('a', {}, 'Save the listing');

/** @param {string} text */
function show(text) {
  const lines = text.trimEnd().split('\n');
  const shown = lines.length > MOST_LINES ? `The first ${whole(MOST_LINES)} of ` : '';
  URL.revokeObjectURL(save.href);
  save.href = URL.createObjectURL(new Blob([text], { type: 'text/plain' }));
  save.download = `${chosen.title}.txt`;
  const about = note(`${chosen.about} ${shown}${whole(lines.length)} lines. `);
  about.append(save);
  region.replaceChildren(about, listing(lines.slice(0, MOST_LINES).join('\n'), chosen.title));
  clearMarks();
}

export const expire = () => job.expire();

export function run() {
  job.start(async adjoin => show((await adjoin(['emit', FILE, chosen.flag], script())).out));
}

/** @param {typeof chosen} option */
function button(option) {
  const onChoose = () => {
    chosen = option;
    run();
  };
  const { title } = option;
  return choice({ group: 'stage', value: title, isChosen: option === chosen, onChoose }, title);
}

find('stages', HTMLElement).append(
  html('div', { class: 'bar' }, html('h2', {}, 'Stages'), ...stages.map(button)),
  html('div', { class: 'bar' }, html('h2', {}, 'Code'), ...languages.map(button)),
);
