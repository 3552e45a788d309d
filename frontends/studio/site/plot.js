// A curve with a band of two standard errors, and a cursor that reads it.
import { html, note, svg } from './dom.js';
import { rounded, withError } from './figures.js';

/** @typedef {{x: number, value: number | null, error: number | null}} Point */
/** @typedef {{x: number, value: number, error: number | null}} FinitePoint */
/** @typedef {{ticks: number[], place: (number: number) => number}} Axis */

const TINY = 1e-300;
const WIDTH = 320;
const HEIGHT = 210;
const AREA = { left: 48, right: WIDTH - 12, top: 8, bottom: HEIGHT - 22 };
/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/** @param {Point} point @returns {point is FinitePoint} */
const isFinitePoint = point => point.value !== null;
/** @param {FinitePoint} point */
const lower = point => point.value - 2 * (point.error || 0);
/** @param {FinitePoint} point */
const upper = point => point.value + 2 * (point.error || 0);

/**
 * Three to seven round numbers.
 * @param {number} low
 * @param {number} high
 */
function ticksBetween(low, high) {
  const least = (high - low) / 7;
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * ([1, 2, 5].find(factor => factor * unit >= least) || 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * @param {number[]} numbers
 * @param {number} from the pixel of the least
 * @param {number} to that of the greatest
 * @returns {Axis}
 */
function axis(numbers, from, to) {
  const least = Math.min(...numbers);
  const most = Math.max(...numbers);
  const isFlat = most - least <= 1e-9 * Math.abs(most) + TINY;
  const margin = isFlat ? Math.max(Math.abs(most) / 10, 1) : 0;
  const [low, high] = [least - margin, most + margin];
  return {
    ticks: ticksBetween(low, high),
    place: number => from + ((number - low) / (high - low)) * (to - from),
  };
}

/** @param {Axis} x @param {Axis} y */
function grid(x, y) {
  const { left, right } = AREA;
  const across = y.ticks.flatMap(tick => [
    svg('path', { class: tick ? 'grid' : 'zero', d: `M${left},${y.place(tick)}H${right}` }),
    svg('text', { class: 'y', x: left - 6, y: y.place(tick) }, rounded(tick, 10)),
  ]);
  const along = x.ticks.map(tick =>
    svg('text', { class: 'x', x: x.place(tick), y: HEIGHT - 5 }, rounded(tick, 10)));
  return [...across, ...along];
}

/**
 * The stretches between the points that have no value.
 * @param {Point[]} points
 */
function stretches(points) {
  /** @type {FinitePoint[][]} */
  const all = [[]];
  for (const point of points) {
    if (isFinitePoint(point)) all[all.length - 1].push(point);
    else all.push([]);
  }
  return all.filter(stretch => stretch.length);
}

/** @param {FinitePoint[]} points @param {Axis} x @param {Axis} y */
function curve(points, x, y) {
  /** @param {(point: FinitePoint) => number} height */
  const trace = height => points.map(point => `${x.place(point.x)},${y.place(height(point))}`);
  const outline = [...trace(lower), ...trace(upper).reverse()];
  return [
    svg('polygon', { class: 'band', points: outline.join(' ') }),
    svg('polyline', { class: 'curve', points: trace(point => point.value).join(' ') }),
  ];
}

/** @param {FinitePoint} point */
function describe(point) {
  const { value, error } = withError(point);
  const figure = point.error ? `${value} ${error}` : rounded(point.value, 6);
  return `${figure} at ${rounded(point.x, 6)}`;
}

/**
 * The cursor rests at the point nearest `home`, and follows the pointer or the arrow keys.
 * @param {SVGSVGElement} picture
 * @param {FinitePoint[]} points
 * @param {{x: Axis, y: Axis, home: number}} frame
 * @returns {HTMLElement} its reading
 */
function addCursor(picture, points, { x, y, home }) {
  const reading = html('span', { class: 'reading' });
  const dot = picture.appendChild(svg('circle', { r: 4 }));
  let at = 0;
  /** @param {number} index */
  const moveTo = index => {
    at = Math.min(Math.max(index, 0), points.length - 1);
    dot.setAttribute('cx', `${x.place(points[at].x)}`);
    dot.setAttribute('cy', `${y.place(points[at].value)}`);
    reading.textContent = describe(points[at]);
  };
  /** @param {number} pixel */
  const moveNear = pixel => {
    const distances = points.map(point => Math.abs(x.place(point.x) - pixel));
    moveTo(distances.indexOf(Math.min(...distances)));
  };
  picture.onpointermove = event => {
    const box = picture.getBoundingClientRect();
    moveNear(((event.clientX - box.left) * WIDTH) / box.width);
  };
  picture.onpointerleave = () => moveNear(x.place(home));
  picture.onkeydown = ({ key }) => moveTo(at + (STEPS[key] || 0));
  moveNear(x.place(home));
  return reading;
}

/** @param {string} title @param {Point[]} points @param {number} home */
function plot(title, points, home) {
  const finite = points.filter(isFinitePoint);
  if (!finite.length) return note(`${title} has no finite value in this range.`);
  const x = axis(finite.map(point => point.x), AREA.left, AREA.right);
  const y = axis([...finite.map(lower), ...finite.map(upper)], AREA.bottom, AREA.top);
  const picture = svg('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', tabindex: 0 });
  picture.setAttribute('aria-label', title);
  picture.append(...grid(x, y), ...stretches(points).flatMap(stretch => curve(stretch, x, y)));
  const reading = addCursor(picture, finite, { x, y, home });
  return html('figure', {}, html('figcaption', {}, html('b', {}, title), reading), picture);
}

/**
 * A function and its slope, side by side.
 * @param {{of: string, by: string, values: Point[], slopes: Point[], home: number}} curves
 */
export function valueAndSlope({ of, by, values, slopes, home }) {
  const plots = [plot(of, values, home), plot(`∂ ${of} / ∂ ${by}`, slopes, home)];
  return html('div', { class: 'plots' }, ...plots);
}
