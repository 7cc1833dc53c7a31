import { asker } from './api.js';
import { theme } from './colours.js';
import { button, byId, clipped, element, fill } from './dom.js';
import { summarize } from './fields.js';
import { formatCount } from './format.js';
import { LongList } from './long_list.js';

/** @param {string} kind */
function colourOf(kind) {
  if (kind.startsWith('Command')) return '#b9a0ff';
  if (kind.endsWith('Added') || kind === 'Connected') return theme('good');
  if (kind.endsWith('Removed') || kind === 'Disconnected') return theme('bad');
  return theme(kind === 'AuthorityChanges' ? 'changed' : kind === 'ReceivedUpdates' ? 'dim' : 'accent');
}

/** @param {string} kind @param {HTMLElement} shown */
function coloured(kind, shown) {
  shown.style.color = colourOf(kind);
  return shown;
}

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function feed(session) {
  const list = new LongList(byId('feed-list'), session.onChange);
  const onlySelected = byId('only-selected', HTMLInputElement);
  const ask = asker('feed');
  /** @type {Set<string>} */
  const hidden = new Set();
  onlySelected.onchange = session.onChange;

  /** @param {import('./api.js').FeedRow} row */
  function outcomeOf({ kind, status, milliseconds, pairedTick }) {
    if (!kind.startsWith('Command')) return [];
    if (!status)
      return [element('span', 'dim', session.status.read < session.status.last ? 'reading…' : 'no response')];
    const latency = milliseconds === undefined ? '' : ` in ${milliseconds.toFixed(1)} ms`;
    const outcome = element('span', status === 'Success' ? 'good' : 'bad', status + latency);
    if (pairedTick === undefined || pairedTick === session.tick) return [outcome];
    const text = kind === 'CommandRequests' ? `answered at ${pairedTick}` : `asked at ${pairedTick}`;
    return [outcome, button('link', () => session.seek(pairedTick), text)];
  }

  /** @param {import('./api.js').FeedRow} row */
  function rowOf(row) {
    const { kind, entity, type, peer, text } = row;
    return element(
      'div',
      'row',
      coloured(kind, element('span', 'kind', kind)),
      entity ? button('link id', () => session.set({ entity }), entity) : element('span', 'id'),
      type ? clipped('type', type) : '',
      peer === undefined ? '' : clipped('pill peer', peer),
      clipped('what dim', text ?? summarize(row)),
      ...outcomeOf(row),
    );
  }

  /** @param {[string, number]} kindAndCount */
  function switchOf([kind, count]) {
    const toggle = () => {
      if (!hidden.delete(kind)) hidden.add(kind);
      session.onChange();
    };
    const made = coloured(kind, button('', toggle, `${kind} ${formatCount(count)}`));
    made.ariaPressed = String(!hidden.has(kind));
    return made;
  }

  return {
    async refresh() {
      if (byId('feed').hidden) return;
      const entity = onlySelected.checked ? session.entity : '';
      const found = await ask({ tick: session.tick, entity, hide: [...hidden], ...list.window }, session.status.read);
      if (!found) return;
      const kinds = Object.entries(found.counts).filter(([kind, count]) => count > 0 || hidden.has(kind));
      fill(byId('feed-kinds'), kinds.map(switchOf));
      list.show(found.total, found.rows.map(rowOf), 'Nothing to show in this tick.');
    },
    clear() {
      byId('feed-kinds').replaceChildren();
      list.show(0, [], '');
    },
  };
}
