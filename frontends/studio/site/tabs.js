// The tabs above the views, which the arrow keys move among.
import { find } from './dom.js';

const list = find('views', HTMLElement);
const tabs = [...list.querySelectorAll('button')];

/** @param {Element} tab */
const viewOf = tab => String(tab.getAttribute('aria-controls'));

let current = tabs[0];

export const currentView = () => viewOf(current);

/**
 * An unknown name shows the first.
 * @param {string} view
 */
export function showView(view) {
  current = tabs.find(tab => viewOf(tab) === view) || tabs[0];
  for (const tab of tabs) {
    tab.setAttribute('aria-selected', `${tab === current}`);
    tab.tabIndex = tab === current ? 0 : -1;
    find(viewOf(tab), HTMLElement).hidden = tab !== current;
  }
}

/** @param {() => void} listener */
export function onSwitch(listener) {
  for (const tab of tabs) {
    tab.onclick = () => {
      showView(viewOf(tab));
      listener();
    };
  }
}

list.addEventListener('keydown', event => {
  const at = tabs.indexOf(current);
  /** @type {Record<string, number>} */
  const places = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
  if (!(event.key in places)) return;
  event.preventDefault();
  const next = tabs[(places[event.key] + tabs.length) % tabs.length];
  next.focus();
  next.click();
});
