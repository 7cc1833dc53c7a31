// The URL holds the place, so that it can be shared, and each move is an entry in the browser's history. The entry's
// state holds the settings, which therefore survive a reload or a visit to another page.

/** @typedef {import('./session.js').Session} Session */

/** Browsers ignore very frequent changes to the address. */
const pauseMilliseconds = 150;

/** @param {Session} session */
function hashOf({ motion, tick, entity, client, item }) {
  const parameters = new URLSearchParams();
  if (motion !== 'following') parameters.set('tick', String(tick));
  if (entity) parameters.set('entity', entity);
  if (client) parameters.set('client', String(client));
  if (item) parameters.set('item', item);
  return `#${parameters}`;
}

/** @param {Session} session */
function readPlace(session) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const digits = (/** @type {string} */ name) => parameters.get(name)?.match(/^0*(\d{1,20})$/)?.[1] ?? '';
  const entity = BigInt.asUintN(64, BigInt(digits('entity'))) === BigInt(digits('entity')) ? digits('entity') : '';
  const tick = digits('tick') ? Number(digits('tick')) : session.status.first;
  session.go({ tick, entity, client: Number(digits('client').slice(0, 15)), item: parameters.get('item') ?? '' });
  if (!digits('tick') && session.status.growing) session.goToEnd();
}

export class Address {
  #session;
  /** What the current entry of the history should hold, and the move that it belongs to. */
  #hash = '';
  #move = 0;
  #isReading = false;
  #isOverdue = false;
  #timer = 0;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    window.onpopstate = () => this.#read();
    window.onpagehide = () => this.#replace();
  }

  start() {
    Object.assign(this.#session.settings, history.state);
    this.#read();
  }

  /** Call it after each change to the session. */
  write() {
    if (this.#isReading) return;
    const hash = hashOf(this.#session);
    if (this.#move !== this.#session.move && hash !== this.#hash) {
      if (this.#isOverdue) this.#replace();
      history.pushState(this.#session.settings, '', hash);
      [this.#hash, this.#move] = [hash, this.#session.move];
      return;
    }
    this.#hash = hash;
    this.#isOverdue = true;
    if (!this.#timer) this.#replaceAndPause();
  }

  #read() {
    this.#isReading = true;
    readPlace(this.#session);
    this.#isReading = false;
    [this.#hash, this.#move] = [hashOf(this.#session), this.#session.move];
    this.#replace();
  }

  #replaceAndPause() {
    this.#replace();
    this.#timer = window.setTimeout(() => {
      this.#timer = 0;
      if (this.#isOverdue) this.#replaceAndPause();
    }, pauseMilliseconds);
  }

  #replace() {
    this.#isOverdue = false;
    history.replaceState(this.#session.settings, '', this.#hash);
  }
}
