import { asker, Refusal } from './api.js';
import { button, byId, clipped, element } from './dom.js';
import { formatCount } from './format.js';
import { coloured, outcomeOf, shortName } from './items.js';
import { LongList } from './long_list.js';
import { Poller } from './poller.js';

/** @typedef {import('./api.js').Hit} Hit */

/**
 * What a search finds in the whole capture.
 * @param {import('./session.js').Session} session @returns {import('./session.js').View}
 */
export function hitList(session) {
  const list = new LongList(byId('hit-list'), session.onChange, 40);
  const poller = new Poller(session.onChange);
  const ask = asker('search');
  /** Showing the list to ask again would resize it, and so cause another refresh. */
  let refused = '';
  byId('search').addEventListener('input', () => (list.box.scrollTop = 0));

  /** @param {Hit} hit */
  function entityRowOf({ entity, name, type, tick, lastTick = tick }) {
    const go = () => session.go(session.tick < tick || session.tick > lastTick ? { tick, entity } : { entity });
    return button(
      'row hit',
      go,
      element('span', '', name ? clipped('name', name) : '', clipped(name ? 'dim' : '', type ?? '')),
      element('span', 'dim', clipped('', `entity ${entity} · ${tick === lastTick ? tick : `${tick} to ${lastTick}`}`)),
    );
  }

  /** @param {Hit} hit */
  function itemRowOf(hit) {
    const { kind, key, tick, type, peer, text } = hit;
    const what = kind.startsWith('Command') ? outcomeOf(hit) : text ? clipped('dim', text) : '';
    return button(
      'row hit',
      // A mark's place among those of its tick is not known here.
      () => session.go({ tick, item: kind === 'Mark' ? '' : key }),
      element('span', '', coloured(kind, clipped('', type ? shortName(type) : kind)), clipped('dim', peer ?? '')),
      element('span', '', element('span', 'dim when', what ? `${tick} ·` : String(tick)), what),
    );
  }

  return {
    async refresh() {
      const { client, status, settings } = session;
      byId('hits').hidden = !settings.search.trim() || settings.search === refused;
      if (byId('hits').hidden) return;
      let found;
      try {
        found = await ask({ search: settings.search, client, ...list.window }, [poller.count, status.last]);
      } catch (reason) {
        // The list of entities says what is wrong with the search.
        if (!(reason instanceof Refusal) || reason.status !== 400) throw reason;
        refused = settings.search;
        byId('hits').hidden = true;
      }
      if (!found) return;
      const { read, total, rows } = found;
      // A running server is always a little ahead.
      const isDone = read >= status.last - (status.growing ? status.ticksPerSecond : 0);
      poller.note(read >= status.last);
      list.show(
        total,
        rows.map((hit) => (hit.kind === 'Entity' ? entityRowOf(hit) : itemRowOf(hit))),
        isDone ? 'Nothing matches.' : '',
      );
      const count = `${formatCount(found.found)} found${total < found.found ? `, ${formatCount(total)} listed` : ''}`;
      const percent = Math.floor((100 * Math.max(read - status.first, 0)) / Math.max(status.last - status.first, 1));
      byId('hit-count').textContent = isDone ? count : `Searching: ${percent}% · ${count}`;
    },
  };
}
