// Numbers as text. The engine's JSON has null for one that is not finite.

/** @typedef {{value: number | null, error: number | null}} Estimate */

/** @param {number} count */
export const whole = count => count.toLocaleString('en-US');

/** @param {number | null} number @param {number} digits at most */
export function rounded(number, digits) {
  if (number === null) return 'not finite';
  const short = Number(number.toPrecision(digits));
  const isPlain = short === 0 || (Math.abs(short) >= 1e-4 && Math.abs(short) < 1e12);
  return isPlain ? `${short}` : short.toExponential();
}

/**
 * Two digits of the error, and the value to the same place.
 * @param {Estimate} estimate
 */
export function withError({ value, error }) {
  if (value === null) return { value: rounded(value, 1), error: '' };
  if (error === null) return { value: rounded(value, 6), error: '± unknown' };
  if (error <= 1e-12 * Math.abs(value)) {
    return { value: rounded(value, 12), error: `± ${rounded(error, 2)}` };
  }
  const places = Math.max(1 - Math.floor(Math.log10(error)), 0);
  if (places <= 9) return { value: value.toFixed(places), error: `± ${error.toFixed(places)}` };
  const digits = Math.max(Math.ceil(Math.log10(Math.abs(value))) + places, 1);
  return { value: rounded(value, digits), error: `± ${rounded(error, 2)}` };
}
