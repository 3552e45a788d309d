// Finding and making elements. A string only ever becomes a text node, never markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {string} id
 * @param {new () => E} type
 * @returns {E}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${type.name} '${id}'`);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * One of a group of radio buttons, which the arrow keys move among.
 * @param {{group: string, value: string, isChosen: boolean, onChoose: () => void}} option
 * @param {(Node | string)[]} children
 */
export function choice({ group, value, isChosen, onChoose }, ...children) {
  const radio = html('input', { type: 'radio', name: group, value });
  radio.checked = isChosen;
  radio.onchange = onChoose;
  return html('label', { class: 'choice' }, radio, ...children);
}

/**
 * Replaces the children, and leaves the focus on the radio button that stands for the same choice.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function replaceChoices(parent, children) {
  const hadFocus = parent.contains(document.activeElement);
  parent.replaceChildren(...children);
  const chosen = parent.querySelector(':checked');
  if (hadFocus && chosen instanceof HTMLElement) chosen.focus({ preventScroll: true });
}

/** @param {string} text */
export const note = text => html('p', { class: 'note' }, text);

/** @param {string} message */
export const failure = message => html('pre', { class: 'failure' }, message);

/** @param {string} text @param {string} label */
export const listing = (text, label) =>
  html('pre', { class: 'listing', tabindex: 0, 'aria-label': label }, text);
