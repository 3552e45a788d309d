// A call of one op, made from the point at which the checks tried it.

/**
 * @typedef {object} Argument
 * @property {string} name
 * @property {string[]} items
 * @property {'number' | 'array' | 'known'} form where a known one, such as a count, has no slope
 */

const KNOWN_COUNT = '3'; // the first that the checks try

/**
 * From a point such as "x = 0.7, xs[0] = 1, xs[1] = 2".
 * @param {string} point
 */
function argumentsAt(point) {
  /** @type {Map<string, Argument>} */
  const found = new Map();
  for (const [, name, index, number] of point.matchAll(/(\w+)(\[\d+\])? = ([^,]+)/g)) {
    const argument = found.get(name) || { name, items: [], form: index ? 'array' : 'number' };
    argument.items.push(number);
    found.set(name, argument);
  }
  return found;
}

/**
 * Null if the script does not define the op.
 * @param {string} op
 * @param {string} script
 */
function parametersOf(op, script) {
  const definition = new RegExp(`^\\s*op\\s+${op}\\s*\\(([^)]*)\\)`, 'm');
  const match = script.replace(/#.*/g, '').match(definition);
  return match && match[1].match(/\w+/g);
}

export class Call {
  /**
   * @param {string} op
   * @param {string} point which has no known argument
   * @param {string} script
   */
  constructor(op, point, script) {
    const found = argumentsAt(point);
    const names = parametersOf(op, script) || [...found.keys()];
    this.op = op;
    this.script = script;
    /** @type {Argument[]} */
    this.all = names.map(name => found.get(name) || { name, items: [KNOWN_COUNT], form: 'known' });
  }

  /** The call as a script. Its names are numbered, since a parameter's may be that of an op. */
  text() {
    const declarations = this.all.map(({ items, form }, i) => {
      const value = form === 'array' ? `[${items}]` : items;
      return `${form === 'known' ? 'const' : 'input'} argument${i} = ${value}\n`;
    });
    const list = this.all.map((_, i) => `argument${i}`);
    return `${declarations.join('')}output value = ${this.op}(${list})\n`;
  }

  /** That script's inputs in order, each with its name there and as the op has it. */
  inputs() {
    return this.all.flatMap(({ name, items, form }, i) =>
      (form === 'known' ? [] : items).map((item, k) => {
        const index = form === 'array' ? `[${k}]` : '';
        return { name: `argument${i}${index}`, title: `${name}${index}`, value: Number(item) };
      }));
  }
}
