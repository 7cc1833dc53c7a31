// How the feed, its opened row and the search show an item.
import { theme } from './colours.js';
import { element } from './dom.js';

/** @param {string} kind */
function colourOf(kind) {
  if (kind.startsWith('Command')) return '#b9a0ff';
  if (kind.endsWith('Added') || kind === 'Connected') return theme('good');
  if (kind.endsWith('Removed') || kind === 'Disconnected') return theme('bad');
  if (kind === 'AuthorityChanges' || kind === 'Corrections') return theme('changed');
  return theme(kind === 'ReceivedUpdates' ? 'dim' : 'accent');
}

/** @param {string} kind @param {HTMLElement} shown */
export function coloured(kind, shown) {
  shown.style.color = colourOf(kind);
  return shown;
}

/** Without its package. @param {string} type */
export const shortName = (type) => type.slice(type.lastIndexOf('.') + 1);

/** A command's status and latency. @param {import('./api.js').FeedRow} row */
export function outcomeOf({ status, milliseconds }) {
  if (!status) return element('span', 'clip outcome dim', 'no response');
  const latency = milliseconds === undefined ? '' : ` in ${milliseconds.toFixed(1)} ms`;
  const className = `clip outcome ${status === 'Success' ? 'good' : 'bad'}`;
  return Object.assign(element('span', className, status, element('span', 'latency', latency)), {
    title: status + latency,
  });
}
