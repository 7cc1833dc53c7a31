/** The time of one poll. */
export interface Moment {
  readonly now: number;
  /** The client has not been running, as in a throttled or frozen page. What arrived meanwhile may still be queued. */
  readonly isLate: boolean;
}

/** Long enough for a page to be given what has arrived, and for one attempt to resume. */
const graceMs = 2000;

/** A time limit that a late timer does not trip. It is extended once, so a dead server is still noticed. */
export class Deadline {
  #at = Infinity;
  #isExtended = false;

  set(at: number): this {
    this.#at = at;
    this.#isExtended = false;
    return this;
  }

  hasPassed({ now, isLate }: Moment): boolean {
    if (now < this.#at) return false;
    if (!isLate || this.#isExtended) return true;
    this.#at = now + graceMs;
    this.#isExtended = true;
    return false;
  }
}
