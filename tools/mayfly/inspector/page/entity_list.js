import { asker, Refusal } from './api.js';
import { colourOfPeer, colourOfType } from './colours.js';
import { button, byId, clipped, element, swatch } from './dom.js';
import { formatCount } from './format.js';
import { LongList } from './long_list.js';

/** Their ids must fit in a URL. */
const mostCollapsed = 200;
const indentPixels = 12;
const deepestIndent = 8;

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function entityList(session) {
  const list = new LongList(byId('entity-list'), session.onChange);
  const count = byId('entity-count');
  const ask = asker('entities');
  /** The parents whose children are hidden, oldest first. @type {string[]} */
  let collapsed = [];
  byId('search').addEventListener('input', () => (list.box.scrollTop = 0));

  /** @param {string} id */
  function foldOf(id) {
    const isOpen = !collapsed.includes(id);
    const toggle = () => {
      collapsed = isOpen ? [...collapsed, id].slice(-mostCollapsed) : collapsed.filter((other) => other !== id);
      session.onChange();
    };
    return Object.assign(button('fold', toggle), { ariaExpanded: String(isOpen), ariaLabel: `Children of ${id}` });
  }

  /** @param {import('./api.js').EntityRow} entity @param {boolean} hasFamilies */
  function rowOf({ id, name, type, writer, server, depth = 0, childCount }, hasFamilies) {
    const { colouring } = session.settings;
    const colour = colouring === 'type' ? colourOfType(type) : colourOfPeer(colouring === 'server' ? server : writer);
    const row = button(
      'row',
      () => session.go({ entity: id, item: '' }),
      swatch(colour),
      element('span', 'id', id),
      name && clipped('name', name),
      clipped('dim', type),
    );
    row.ariaCurrent = String(id === session.entity);
    const indent = Math.min(depth, deepestIndent) * indentPixels;
    if (hasFamilies) row.style.paddingLeft = `${indent + 18}px`;
    const branch = element('div', 'branch', row);
    if (childCount) branch.appendChild(foldOf(id)).style.left = `${indent}px`;
    return branch;
  }

  return {
    async refresh() {
      const { tick, client, entity } = session;
      const { search, colouring } = session.settings;
      let found;
      try {
        found = await ask({ tick, client, search, collapsed, ...list.window }, [entity, colouring]);
      } catch (reason) {
        if (!(reason instanceof Refusal) || reason.status !== 400) throw reason;
        list.show(0, [], `Cannot search: ${reason.message}.`);
        count.textContent = '';
      }
      if (!found) return;
      const { all, total, rows, hasFamilies } = found;
      const ifEmpty = search.trim()
        ? 'No entity matches in this tick.'
        : client
          ? 'This client has no entity.'
          : 'The world is empty.';
      list.show(
        total,
        rows.map((row) => rowOf(row, hasFamilies)),
        ifEmpty,
      );
      const part = total === all ? '' : `${formatCount(total)} of `;
      count.textContent = `${part}${formatCount(all)} ${all === 1 ? 'entity' : 'entities'} in this tick`;
    },
    clear() {
      list.show(0, [], '');
      count.textContent = '';
    },
  };
}
