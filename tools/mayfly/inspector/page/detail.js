import { asker } from './api.js';
import { colourOfPeer } from './colours.js';
import { button, byId, clipped, element, fill, swatch } from './dom.js';
import { fieldsOf } from './fields.js';
import { formatCount } from './format.js';

const fieldsAtOnce = 200;

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function detail(session) {
  const pane = byId('detail');
  const ask = asker('entity');
  let fieldLimit = fieldsAtOnce;

  /** @param {string} component @param {import('./fields.js').Field} field */
  function rowOf(component, { path, label, text, before, changed }) {
    const row = button(
      `row field ${changed ? 'changed' : ''}`,
      () => session.set({ field: { component, path, label } }),
      clipped('path', label),
      clipped('before', before ?? ''),
      element('span', 'dim', before === undefined ? '' : ' →'),
      element('span', 'value', text ?? 'unset'),
    );
    row.ariaCurrent = String(session.field?.component === component && session.field.label === label);
    return row;
  }

  /** @param {import('./api.js').Component} component */
  function articleOf(component) {
    const { type, writer, change, unseen, error } = component;
    const heading = element('h3', '', clipped('type', type));
    if (change) heading.append(element('span', `pill ${change === 'added' ? 'good' : 'bad'}`, change));
    if (unseen) heading.append(element('span', 'pill', 'not in view'));
    if (writer !== undefined) {
      const name = element('span', 'pill clip end writer', swatch(colourOfPeer(writer)), ' ', writer);
      heading.append(Object.assign(name, { title: `Written by ${writer}` }));
    }
    const fields = fieldsOf(component);
    const shown = fields.slice(0, fieldLimit).concat(
      fields
        .slice(fieldLimit)
        .filter((field) => field.changed)
        .slice(0, fieldLimit),
    );
    const article = element(
      'article',
      `${change ?? ''} ${unseen ? 'unseen' : ''}`,
      heading,
      ...shown.map((field) => rowOf(type, field)),
    );
    if (error) article.append(element('div', 'foot bad', error));
    if (shown.length < fields.length) {
      const showMore = () => {
        fieldLimit *= 4;
        session.onChange();
      };
      article.append(button('row link', showMore, `${formatCount(fields.length - shown.length)} more`));
    }
    return article;
  }

  /** @param {import('./api.js').Entity} entity */
  function titleOf({ id, name, type, removed }) {
    const fate = removed ? `Removed in this tick: ${removed}` : 'It is not there in this tick.';
    return element(
      'div',
      'title',
      element('h2', 'clip', name || `Entity ${id}`),
      element('div', 'dim clip', type === undefined ? fate : name ? `Entity ${id} · ${type}` : type),
    );
  }

  return {
    async refresh() {
      const { tick, entity, client, field } = session;
      const found = await ask({ tick, entity, client }, [field, fieldLimit]);
      if (!found) return;
      fill(
        pane,
        entity
          ? [titleOf(found), ...found.components.map(articleOf)]
          : [element('p', 'empty', 'Select an entity on the map or in the list.')],
      );
    },
    clear: () => pane.replaceChildren(),
  };
}
