import { clamp } from './format.js';

/**
 * @typedef {{component: string, path: string[], label: string}} ChosenField
 * @typedef {{first: number, last: number}} Range
 * @typedef {{refresh: () => Promise<void>, clear?: () => void}} View
 * @typedef {Pick<Session, 'tick' | 'entity' | 'client' | 'item'>} Place
 * @typedef {{colouring: string, plane: string, speed: string, search: string}} Settings Each is a control's value.
 */

/** The current selection and playback state. Every view is refreshed when the session changes. */
export class Session {
  tick = 0;
  /** Empty if no entity is selected. */
  entity = '';
  /** The client whose view is shown; 0 is the whole world. */
  client = 0;
  /** The key of the feed's row that is open, or empty. */
  item = '';
  /** Counts the moves, each of which Back can undo. */
  move = 0;
  /** @type {ChosenField | null} */
  field = null;
  /** The plane is empty until the user or the map has chosen it. @type {Settings} */
  settings = { colouring: 'type', plane: '', speed: '1', search: '' };
  /** @type {'paused' | 'playing' | 'following'} */
  motion = 'paused';
  /** Why nothing else can be shown, or empty. */
  stoppage = '';
  /** The visible tick range while the timeline is zoomed in. @type {Range | null} */
  zoom = null;
  /** The fraction of the next tick that has been played. */
  #fraction = 0;
  /** Resume following when ticks arrive again, such as after a breakpoint in the server. */
  #awaitsGrowth = false;
  /** @type {unknown} */
  #gesture;

  /** @param {import('./api.js').Status} status @param {() => void} onChange */
  constructor(status, onChange) {
    this.status = status;
    this.onChange = onChange;
  }

  /** @returns {Range} */
  get range() {
    return this.zoom ?? { first: this.status.first, last: this.status.last };
  }

  /** Changes four times for each second of the capture that is read, and when all of it has been. */
  get readVersion() {
    const { read, last, growing, ticksPerSecond } = this.status;
    return growing || read < last ? Math.floor((4 * read) / ticksPerSecond) : 'all';
  }

  /** @returns {Place} */
  get place() {
    const { tick, entity, client, item } = this;
    return { tick, entity, client, item };
  }

  /** @param {Partial<Pick<Session, 'field' | 'zoom'>>} change */
  set(change) {
    if (this.stoppage) return;
    Object.assign(this, change);
    this.onChange();
  }

  /**
   * Makes a move. One that names a tick also pauses.
   * @param {Partial<Place>} place
   * @param {unknown} [gesture] Moves in a row that have the same gesture count as one.
   */
  go({ tick, entity = this.entity, client = this.client, item }, gesture = {}) {
    if (!this.#beginMove(gesture)) return;
    if (entity !== this.entity) this.field = null;
    if (client !== this.client) this.item = '';
    if (tick !== undefined) {
      this.motion = 'paused';
      this.#awaitsGrowth = false;
      this.#setTick(tick);
    }
    Object.assign(this, { entity, client, item: item ?? this.item });
    this.onChange();
  }

  /** @param {number} direction @param {boolean} bySecond */
  step(direction, bySecond) {
    this.go({ tick: this.tick + direction * (bySecond ? Math.ceil(this.status.ticksPerSecond) : 1) }, 'step');
  }

  togglePlay() {
    if (this.motion !== 'paused') {
      this.motion = 'paused';
    } else if (this.#beginMove({})) {
      if (this.tick === this.status.last && !this.status.growing) this.#setTick(this.status.first);
      this.motion = 'playing';
    }
    this.onChange();
  }

  goToEnd() {
    if (this.#beginMove({})) this.#followEnd();
  }

  /** Returns to the place that the page shows, and stays there. @param {string} why @param {Place} shown */
  stop(why, shown) {
    Object.assign(this, shown, { stoppage: why, motion: 'paused' });
  }

  /** Ticks are skipped if they come faster than they can be shown. @param {number} seconds */
  advance(seconds) {
    if (this.motion !== 'playing') return;
    this.#fraction += seconds * this.status.ticksPerSecond * Number(this.settings.speed);
    const ticks = Math.floor(this.#fraction);
    this.#fraction -= ticks;
    if (this.tick + ticks >= this.status.last) return this.#followEnd();
    if (ticks === 0) return;
    this.#setTick(this.tick + ticks);
    this.onChange();
  }

  /** @param {import('./api.js').Status} status */
  hear(status) {
    if (JSON.stringify(status) === JSON.stringify(this.status)) return;
    this.status = status;
    const follows = this.motion === 'following' || (this.motion === 'paused' && this.#awaitsGrowth);
    this.#awaitsGrowth = follows && !status.growing;
    if (follows) this.#followEnd();
    else this.onChange();
  }

  /** @param {unknown} gesture */
  #beginMove(gesture) {
    if (this.stoppage) return false;
    if (gesture !== this.#gesture) ++this.move;
    this.#gesture = gesture;
    return true;
  }

  #followEnd() {
    this.motion = this.status.growing ? 'following' : 'paused';
    this.#setTick(this.status.last);
    this.onChange();
  }

  /** @param {number} wanted */
  #setTick(wanted) {
    const { first, last } = this.status;
    const tick = clamp(Math.round(wanted), first, last);
    if (tick !== this.tick) this.item = '';
    this.tick = tick;
    if (this.zoom && (this.tick < this.zoom.first || this.tick > this.zoom.last)) {
      const length = this.zoom.last - this.zoom.first;
      const start = clamp(this.tick - Math.floor(length / 2), first, last - length);
      this.zoom = { first: start, last: start + length };
    }
  }
}
