import { asker } from './api.js';
import { colourOfPeer, colourOfType } from './colours.js';
import { button, byId, clipped, element, swatch } from './dom.js';
import { formatCount } from './format.js';
import { LongList } from './long_list.js';

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function entityList(session) {
  const search = byId('search', HTMLInputElement);
  const list = new LongList(byId('entity-list'), session.onChange);
  const ask = asker('entities');

  search.oninput = () => {
    list.box.scrollTop = 0;
    session.onChange();
  };

  /** @param {import('./api.js').EntityRow} entity */
  function rowOf({ id, name, type, writer, server }) {
    const { colouring } = session;
    const colour = colouring === 'type' ? colourOfType(type) : colourOfPeer(colouring === 'server' ? server : writer);
    const row = button(
      'row',
      () => session.set({ entity: id }),
      swatch(colour),
      element('span', 'id', id),
      name && clipped('name', name),
      clipped('dim', type),
    );
    row.ariaCurrent = String(id === session.entity);
    return row;
  }

  return {
    async refresh() {
      const { tick, client, entity, colouring } = session;
      const found = await ask({ tick, client, search: search.value, ...list.window }, [entity, colouring]);
      if (!found) return;
      list.show(found.total, found.rows.map(rowOf), found.all === 0 ? 'The world is empty.' : 'No entity matches.');
      const part = found.total === found.all ? '' : `${formatCount(found.total)} of `;
      byId('entity-count').textContent = `${part}${formatCount(found.all)} ${found.all === 1 ? 'entity' : 'entities'}`;
    },
    clear() {
      list.show(0, [], '');
      byId('entity-count').textContent = '';
    },
  };
}
