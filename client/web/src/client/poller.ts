import type { Clock } from '../network/network.js';
import type { Moment } from '../session/deadline.js';

/** Several heartbeats must fit in the shortest timeout. */
const periodMs = 100;
/** A longer gap between polls means that the page was throttled or frozen, or that the game held the thread. */
const lateAfterMs = 500;

/**
 * Keeps connections going while the game runs no frames. It polls from a timer, and whenever a link has news: a hidden
 * page's timers may fire once a minute, but its messages still arrive.
 */
export class Poller {
  readonly #clock: Clock;
  readonly #work: (moment: Moment) => void;
  readonly #isNeeded: () => boolean;
  #cancelTimer: (() => void) | undefined;
  #lastPoll: number | undefined;
  #holds = 0;
  #isDue = false;

  constructor(clock: Clock, work: (moment: Moment) => void, isNeeded: () => boolean) {
    this.#clock = clock;
    this.#work = work;
    this.#isNeeded = isNeeded;
  }

  /** Polls now, or else when the running poll or hold ends. */
  wake(): void {
    this.#isDue = true;
    this.hold();
    this.release();
  }

  /** Puts off polls until `release()`. A link may report news from inside `send()`. */
  hold(): void {
    this.#holds++;
  }

  release(): void {
    try {
      while (this.#holds === 1 && this.#isDue) {
        this.#isDue = false;
        this.#work(this.takeMoment());
      }
    } finally {
      if (--this.#holds === 0) this.#setTimer();
    }
  }

  /** For a poll that the caller makes itself. */
  takeMoment(): Moment {
    const now = this.#clock.now();
    const isLate = now - (this.#lastPoll ?? now) > lateAfterMs;
    this.#lastPoll = now;
    return { now, isLate };
  }

  /** An idle client has no timer, so that a program can exit. */
  #setTimer(): void {
    if (!this.#isNeeded()) {
      this.#cancelTimer?.();
      this.#cancelTimer = this.#lastPoll = undefined;
      return;
    }
    this.#cancelTimer ??= this.#clock.setTimer(() => {
      this.#cancelTimer = undefined;
      this.wake();
    }, periodMs);
  }
}
