import { asker } from './api.js';
import { button, byId, clipped, element, fill } from './dom.js';
import { summarize } from './fields.js';
import { formatCount } from './format.js';
import { coloured, outcomeOf, shortName } from './items.js';
import { LongList } from './long_list.js';

/** For a narrow feed. @type {Record<string, string>} */
const shortKinds = {
  Connected: 'joined',
  Disconnected: 'left',
  Mark: 'mark',
  CommandRequests: 'request',
  CommandResponses: 'response',
  Corrections: 'corrected',
  AuthorityChanges: 'authority',
  ReceivedEvents: 'event',
  EntityAdded: 'added',
  EntityRemoved: 'removed',
  ComponentAdded: 'added',
  ComponentRemoved: 'removed',
  ReceivedUpdates: 'update',
};

/** @param {string} type */
function typeOf(type) {
  const name = shortName(type);
  const prefix = element('span', 'package', type.slice(0, -name.length));
  return Object.assign(element('span', 'clip type', prefix, name), { title: type });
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
  function pairedLinkOf({ kind, pairedTick }) {
    if (pairedTick === undefined || pairedTick === session.tick) return '';
    const text = kind === 'CommandRequests' ? `answered at ${pairedTick}` : `asked at ${pairedTick}`;
    return button('link paired', () => session.go({ tick: pairedTick }), text);
  }

  /** @param {import('./api.js').FeedRow} row @param {number} tick */
  function rowOf(row, tick) {
    const { kind, key, entity, type, peer, text } = row;
    const names = [element('span', 'long', kind), element('span', 'short', shortKinds[kind])];
    const made = element(
      'div',
      'row',
      coloured(kind, element('span', 'kind', ...names)),
      entity ? button('link id', () => session.go({ entity }), entity) : element('span', 'id'),
      button(
        'open',
        () => session.go({ tick, item: key === session.item ? '' : key }),
        type ? typeOf(type) : '',
        peer === undefined ? '' : clipped('pill peer', peer),
        clipped('what dim', text ?? summarize(row)),
        kind.startsWith('Command') ? outcomeOf(row) : '',
      ),
      pairedLinkOf(row),
    );
    made.ariaCurrent = String(key === session.item);
    return made;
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
      const { tick, client, item, status } = session;
      const found = await ask({ tick, client, entity, hide: [...hidden], ...list.window }, [status.read, item]);
      if (!found) return;
      const kinds = Object.entries(found.counts).filter(([kind, count]) => count > 0 || hidden.has(kind));
      fill(byId('feed-kinds'), kinds.map(switchOf));
      list.show(
        found.total,
        found.rows.map((row) => rowOf(row, tick)),
        'Nothing to show in this tick.',
      );
    },
    clear() {
      byId('feed-kinds').replaceChildren();
      list.show(0, [], '');
    },
  };
}
