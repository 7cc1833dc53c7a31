const shortestPeriodMs = 250;
const longestPeriodMs = 8000;

const toWhole = (milliseconds: number): number => Math.max(1, Math.floor(milliseconds + 1e-6));

/**
 * This end's session clock, and an estimate of the server's. Every reading is delayed in transit, so the estimate is
 * never ahead, and a deadline on it is never late.
 */
export class SessionClocks {
  readonly #zero: number;
  #lastReading = -Infinity;
  #nextReading = -Infinity;
  #best: { remote: number; heard: number } | undefined;

  constructor(now: number) {
    this.#zero = now - 1;
  }

  ownMs(time: number): number {
    return toWhole(time - this.#zero);
  }

  /** 0 until a reading has arrived. */
  remoteMs(time: number): number {
    return this.#best ? toWhole(this.#estimate(time)) : 0;
  }

  receiveReading(remote: number, now: number): void {
    if (remote !== 0 && remote <= 2 ** 42 && remote >= this.#estimate(now)) this.#best = { remote, heard: now };
  }

  isReadingDue(now: number): boolean {
    return now >= this.#nextReading;
  }

  /** Readings are sent more often at first, since the first ones may have been delayed. */
  takeReading(now: number): number {
    this.#lastReading = now;
    this.#nextReading = now + Math.min(Math.max(now - this.#zero, shortestPeriodMs), longestPeriodMs);
    return this.ownMs(now);
  }

  sendReadingSoon(): void {
    this.#nextReading = Math.min(this.#nextReading, this.#lastReading + shortestPeriodMs);
  }

  /** Allows for the other clock running 200 parts in a million slower. */
  #estimate(time: number): number {
    if (!this.#best) return 0;
    const age = time - this.#best.heard;
    return this.#best.remote + age - age / 5000;
  }
}
