import { asker } from './api.js';
import { colourOfPeer } from './colours.js';
import { button, byId, clipped, element, fill, oneLine, swatch } from './dom.js';
import { fieldsOf } from './fields.js';
import { formatCount } from './format.js';

const fieldsAtOnce = 200;

/** How a client's value may differ from the server's. @param {import('./api.js').Component} component */
function deliveryNotesOf({ asOf, substitute, unconfirmed }) {
  return [
    asOf === undefined ? '' : `As of tick ${asOf}. Later changes were held back.`,
    substitute ? "That is before the capture began, so this is the capture's first value instead." : '',
    unconfirmed ? 'Sent in a datagram, which may have been lost.' : '',
  ].filter(Boolean);
}

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function detail(session) {
  const pane = byId('detail');
  const ask = asker('entity');
  let fieldLimit = fieldsAtOnce;
  let isFieldNew = false;

  /** @param {import('./session.js').ChosenField} field */
  function openHistory(field) {
    session.set({ field });
    isFieldNew = true;
  }

  /** @param {string} component @param {import('./fields.js').Field} field */
  function rowOf(component, { path, label, text, before, servers, changed }) {
    const row = button(
      `row field ${changed ? 'changed' : ''}`,
      () => openHistory({ component, path, label }),
      clipped('path', label),
      clipped('before', before ?? ''),
      element('span', 'dim', before === undefined ? '' : ' →'),
      element('span', 'value', text ?? 'unset'),
      servers === undefined ? '' : clipped('servers', `server has ${servers}`),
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
      const name = element('span', 'pill clip end writer', swatch(colourOfPeer(writer)), ' ', oneLine(writer));
      heading.append(Object.assign(name, { title: `Written by ${writer}` }));
    }
    const fields = fieldsOf(component);
    const shown = fields.slice(0, fieldLimit).concat(
      fields
        .slice(fieldLimit)
        .filter((field) => field.changed || field.servers !== undefined)
        .slice(0, fieldLimit),
    );
    const article = element(
      'article',
      `${change ?? ''} ${unseen ? 'unseen' : ''}`,
      heading,
      ...deliveryNotesOf(component).map((note) => element('div', 'note', note)),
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
      element('h2', 'clip', oneLine(name || `Entity ${id}`)),
      element('div', 'dim clip', type === undefined ? fate : oneLine(name ? `Entity ${id} · ${type}` : type)),
      removed && type !== undefined ? element('div', 'dim clip', fate) : '',
    );
  }

  /** @param {import('./api.js').Entity} entity */
  function familyOf({ parent, children = [], childCount = 0 }) {
    /** @param {string} role @param {import('./api.js').EntityRow} relative */
    const relativeOf = (role, { id, name, type }) =>
      button(
        'row relative',
        () => session.go({ entity: id }),
        element('span', 'dim', role),
        element('span', 'link id', id),
        clipped('', name || type),
      );
    const rows = [
      ...(parent ? [relativeOf('Parent', parent)] : []),
      ...children.map((child) => relativeOf('Child', child)),
    ];
    if (childCount > children.length)
      rows.push(element('div', 'row dim', `${formatCount(childCount - children.length)} more in the list`));
    return element('nav', '', ...rows);
  }

  return {
    async refresh() {
      const { tick, entity, client, field } = session;
      const found = await ask({ tick, entity, client }, [field, fieldLimit]);
      if (!found) return;
      fill(
        pane,
        entity
          ? [titleOf(found), familyOf(found), ...found.components.map(articleOf)]
          : [element('p', 'empty', 'Select an entity on the map or in the list.')],
      );
      // The history takes the lower part of the pane, where the field may have been.
      if (isFieldNew) pane.querySelector('.field[aria-current="true"]')?.scrollIntoView({ block: 'nearest' });
      isFieldNew = false;
    },
    clear: () => pane.replaceChildren(),
  };
}
