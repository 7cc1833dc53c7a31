import { clamp } from './format.js';

/**
 * @typedef {{component: string, path: string[], label: string}} ChosenField
 * @typedef {{first: number, last: number}} Range
 * @typedef {{refresh: () => Promise<void>, clear?: () => void}} View
 */

/** The current selection and playback state. Every view is refreshed when the session changes. */
export class Session {
  tick = 0;
  /** Empty if no entity is selected. */
  entity = '';
  /** The client whose view is shown; 0 is the whole world. */
  client = 0;
  /** @type {ChosenField | null} */
  field = null;
  /** @type {'type' | 'authority' | 'server'} */
  colouring = 'type';
  /** @type {'paused' | 'playing' | 'following'} */
  motion = 'paused';
  speed = 1;
  /** The inspector process has stopped, so no other tick can be shown. */
  isDisconnected = false;
  /** The visible tick range while the timeline is zoomed in. @type {Range | null} */
  zoom = null;
  /** The fraction of the next tick that has been played. */
  #fraction = 0;
  /** Resume following when ticks arrive again, such as after a breakpoint in the server. */
  #awaitsGrowth = false;

  /** @param {import('./api.js').Status} status @param {() => void} onChange */
  constructor(status, onChange) {
    this.status = status;
    this.onChange = onChange;
  }

  /** @returns {Range} */
  get range() {
    return this.zoom ?? { first: this.status.first, last: this.status.last };
  }

  /** @param {Partial<Pick<Session, 'entity' | 'client' | 'field' | 'colouring' | 'motion' | 'speed' | 'zoom'>>} change */
  set(change) {
    if (change.entity !== undefined && change.entity !== this.entity) this.field = null;
    Object.assign(this, change);
    this.onChange();
  }

  /** Goes to `tick` and pauses. @param {number} tick */
  seek(tick) {
    this.motion = 'paused';
    this.#awaitsGrowth = false;
    this.#moveTo(tick);
  }

  /** @param {number} direction @param {boolean} bySecond */
  step(direction, bySecond) {
    this.seek(this.tick + direction * (bySecond ? Math.ceil(this.status.ticksPerSecond) : 1));
  }

  togglePlay() {
    const isAtEnd = this.tick === this.status.last && !this.status.growing;
    if (this.motion === 'paused' && isAtEnd) this.#moveTo(this.status.first);
    this.set({ motion: this.motion === 'paused' ? 'playing' : 'paused' });
  }

  goToEnd() {
    this.motion = this.status.growing ? 'following' : 'paused';
    this.#moveTo(this.status.last);
  }

  /** Ticks are skipped if they come faster than they can be shown. @param {number} seconds */
  advance(seconds) {
    if (this.motion !== 'playing') return;
    this.#fraction += seconds * this.status.ticksPerSecond * this.speed;
    const ticks = Math.floor(this.#fraction);
    this.#fraction -= ticks;
    if (this.tick + ticks >= this.status.last) this.goToEnd();
    else if (ticks > 0) this.#moveTo(this.tick + ticks);
  }

  /** @param {import('./api.js').Status} status */
  hear(status) {
    if (JSON.stringify(status) === JSON.stringify(this.status)) return;
    this.status = status;
    const follows = this.motion === 'following' || (this.motion === 'paused' && this.#awaitsGrowth);
    this.#awaitsGrowth = follows && !status.growing;
    if (follows) this.goToEnd();
    else this.onChange();
  }

  /** @param {number} tick */
  #moveTo(tick) {
    if (this.isDisconnected) return;
    const { first, last } = this.status;
    this.tick = clamp(Math.round(tick), first, last);
    if (this.zoom && (this.tick < this.zoom.first || this.tick > this.zoom.last)) {
      const length = this.zoom.last - this.zoom.first;
      const start = clamp(this.tick - Math.floor(length / 2), first, last - length);
      this.zoom = { first: start, last: start + length };
    }
    this.onChange();
  }
}
