// The URL holds the tick, the entity and the client, so that a view can be shared.

/** @typedef {import('./session.js').Session} Session */

/** @param {Session} session */
export function readAddress(session) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const digits = (/** @type {string} */ name) => parameters.get(name)?.match(/^0*(\d{1,20})$/)?.[1] ?? '';
  const entity = BigInt.asUintN(64, BigInt(digits('entity'))) === BigInt(digits('entity')) ? digits('entity') : '';
  session.set({ entity, client: Number(digits('client').slice(0, 15)) });
  if (digits('tick')) session.seek(Number(digits('tick')));
  else if (session.status.growing) session.goToEnd();
  else session.seek(session.status.first);
}

let timer = 0;

/** @param {Session} session */
export function writeAddress(session) {
  // Throttled, since browsers ignore very frequent URL changes.
  timer ||= window.setTimeout(() => {
    timer = 0;
    const parameters = new URLSearchParams();
    if (session.motion !== 'following') parameters.set('tick', String(session.tick));
    if (session.entity) parameters.set('entity', session.entity);
    if (session.client) parameters.set('client', String(session.client));
    history.replaceState(null, '', `#${parameters}`);
  }, 150);
}
