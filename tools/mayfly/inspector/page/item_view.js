import { asker } from './api.js';
import { button, byId, clipped, element, fill } from './dom.js';
import { describeField, fieldsOf } from './fields.js';
import { coloured, outcomeOf } from './items.js';

/** @typedef {import('./api.js').FeedRow} FeedRow */

/** All of an item's text, or a line for each of its fields. @param {FeedRow} row */
function contentOf(row) {
  const text = row.error ?? row.text ?? fieldsOf(row).map(describeField).join('\n');
  return element('pre', text ? '' : 'dim', text || 'empty');
}

/**
 * The feed's row that is open, in full.
 * @param {import('./session.js').Session} session @returns {import('./session.js').View}
 */
export function itemView(session) {
  const ask = asker('item');
  byId('close-item').onclick = () => session.go({ item: '' });

  /** @param {string} title @param {FeedRow | undefined} row @param {number} tick @param {string} ifAbsent */
  function partOf(title, row, tick, ifAbsent) {
    if (!row) return element('div', '', element('h3', '', title), element('pre', 'dim', ifAbsent));
    const go = () => session.go({ tick, item: row.key });
    const when = tick === session.tick ? element('span', 'dim', `tick ${tick}`) : button('link', go, `tick ${tick}`);
    return element('div', title.toLowerCase(), element('h3', '', title, when), contentOf(row));
  }

  /** @param {FeedRow} item @param {FeedRow | undefined} counterpart @param {number} tick */
  function commandOf(item, counterpart, tick) {
    const ends = [
      { row: item, tick },
      { row: counterpart, tick: item.pairedTick ?? tick },
    ];
    const [request, response] = item.kind === 'CommandRequests' ? ends : ends.reverse();
    return element(
      'div',
      'parts',
      partOf('Request', request.row, request.tick, 'It was made before the capture began.'),
      partOf('Response', response.row, response.tick, 'The capture has none.'),
    );
  }

  /** @param {FeedRow} item */
  function factsOf(item) {
    const { kind, entity, peer } = item;
    return element(
      'div',
      'facts',
      coloured(kind, element('span', '', kind)),
      entity ? button('link', () => session.go({ entity }), `Entity ${entity}`) : '',
      peer === undefined ? '' : clipped('pill', peer),
      kind.startsWith('Command') ? outcomeOf(item) : '',
    );
  }

  return {
    async refresh() {
      const { tick, client, item: key, status } = session;
      byId('item').hidden = !key;
      if (!key) return;
      const found = await ask({ tick, client, key }, status.read);
      if (!found) return;
      const { item, counterpart } = found;
      byId('item-name').textContent = item?.type ?? item?.kind ?? '';
      fill(
        byId('item-body'),
        item
          ? [factsOf(item), item.kind.startsWith('Command') ? commandOf(item, counterpart, tick) : contentOf(item)]
          : [element('p', 'empty', 'This tick has no such row.')],
      );
    },
    clear: () => byId('item-body').replaceChildren(),
  };
}
