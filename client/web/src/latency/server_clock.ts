/** A client's estimate of the server's time. Ticks are fractional: 10.5 is halfway between ticks 10 and 11. */
export interface ServerClock {
  /** The length of a server tick, in seconds. */
  readonly tickDuration: number;
  /** The tick that the server is at now. */
  readonly presentTick: number;
  readonly newestTick: number;
  /** The tick at which remote entities were last drawn. Send it with a shot, for lag compensation. */
  readonly viewTick: number;
  /** The tick that the view reaches by the end of this frame. */
  readonly frameViewTick: number;
  /** How long a tick waits between arriving and being drawn, in seconds. It adapts to jitter. */
  readonly delay: number;
  /** In seconds, with the wait for a frame on each side. It is 0 until it has been measured. */
  readonly roundTrip: number;
}

/** The ticks that have arrived since the last frame. */
export interface ArrivedTicks {
  /** The first new tick, or 0 if there was none. */
  readonly first: number;
  readonly newest: number;
  readonly isNewConnection: boolean;
}

const rememberedLeads = 256;
/** Until this many ticks have measured the jitter, the view is delayed by up to `earlyMargin` more. */
const trustedLeadCount = 50;
const earlyMargin = 0.04;
const longestDelay = 0.5;
/** The view is reset if it gets this far past the newest tick, as when the server was paused. */
const maxAhead = 0.1;
const maxBehind = 2 * longestDelay;
/** The backlog after a hitch may arrive over several frames, and only its last part shows the server's tick. */
const settlingTime = 0.25;
// Running out of updates is more visible than extra delay, so the view slows down faster than it catches up.
const maxSlowdown = 0.1;
const secondsToSlow = 0.2;
const secondsToCatchUp = 2;

/**
 * Picks the time at which to draw remote entities: far enough in the past that the next tick has usually arrived.
 * Times are in seconds. Local time is the sum of dt, and server time is the tick times its duration.
 */
export class ClockEstimator implements ServerClock {
  tickDuration = 0.02;
  newestTick = 0;
  roundTrip = 0;
  /** Set it after local time has been paused. The estimate restarts from the next tick. */
  mustResynchronize = false;
  #roundTrips: number[] = [];
  #local = 0;
  #settlingUntil = 0;
  #newest = 0;
  /** For each recent tick, the largest offset of view time from local time at which it arrived early enough. */
  readonly #leads: number[] = [];
  #leadCount = 0;
  /** The average of server time minus local time when ticks arrive. */
  #arrivalOffset = 0;
  #wantedOffset = 0;
  // The view time at each end of the latest frame. After a jump back, drawing holds at the floor.
  #viewBefore = 0;
  #viewAfter = 0;
  #floor = 0;
  #drawn = 0;

  get presentTick(): number {
    return (
      (this.#leadCount === 0 ? this.#newest : this.#local + this.#arrivalOffset + this.roundTrip / 2) /
      this.tickDuration
    );
  }

  get viewTick(): number {
    return this.#drawn / this.tickDuration;
  }

  get frameViewTick(): number {
    return Math.max(this.#viewAfter, this.#floor) / this.tickDuration;
  }

  get delay(): number {
    return this.#leadCount === 0 ? 0 : this.#local + this.#arrivalOffset - this.#viewAfter;
  }

  /** The rate is untrusted, and prediction runs a step for each tick. */
  startConnection(ticksPerSecond: number): void {
    if (ticksPerSecond > 0) this.tickDuration = 1000 / Math.min(Math.max(ticksPerSecond, 1e-3), 1e4) / 1000;
    this.#roundTrips = [];
    this.roundTrip = 0;
  }

  addRoundTrip(sample: number): void {
    if (this.#roundTrips.length === 0) this.#roundTrips = [0, sample, (this.roundTrip = sample)];
    this.#roundTrips = [...this.#roundTrips.slice(1), sample];
    // The median filters out an echo that a paused game has delayed.
    const median = [...this.#roundTrips].sort((left, right) => left - right)[1]!;
    this.roundTrip += (median - this.roundTrip) / 4;
  }

  beginFrame(dt: number, arrivals: ArrivedTicks): void {
    this.newestTick = arrivals.newest;
    this.#local += dt;
    if (arrivals.isNewConnection) this.#leadCount = 0;
    if (arrivals.first === 0 && this.#leadCount === 0) {
      this.#viewBefore = this.#viewAfter = this.#floor = this.#newest = arrivals.newest * this.tickDuration;
    } else {
      if (arrivals.isNewConnection) this.#newest = this.#viewAfter = 0;
      this.#viewBefore = this.#viewAfter;
      this.#viewAfter += dt;
      if (arrivals.first !== 0) this.#note(arrivals, dt);
      const error = this.#local + this.#wantedOffset - this.#viewAfter;
      const rate = Math.max(error / (error < 0 ? secondsToSlow : secondsToCatchUp), -maxSlowdown);
      this.#viewAfter += Math.min(Math.max(rate * dt, -Math.abs(error)), Math.abs(error));
    }
    if (arrivals.isNewConnection) this.draw(0);
  }

  /** Moves the view to a point in the latest frame, from 0 at its start to 1 at its end. */
  draw(alpha: number): void {
    const view = alpha === 1 ? this.#viewAfter : this.#viewBefore + alpha * (this.#viewAfter - this.#viewBefore);
    this.#drawn = Math.max(view, this.#floor);
  }

  #note({ first, newest }: ArrivedTicks, dt: number): void {
    const tick = this.tickDuration;
    const knownBefore = this.#newest;
    this.#newest = newest * tick;
    const isLost = this.#viewBefore > this.#newest + maxAhead || this.#viewAfter < this.#newest - maxBehind - 2 * tick;
    const startedFromBacklog =
      this.#local < this.#settlingUntil && this.#newest - this.#local > this.#arrivalOffset + tick;
    if (this.mustResynchronize || isLost) this.#settlingUntil = this.#local + settlingTime;
    if (this.mustResynchronize || isLost || startedFromBacklog) this.#leadCount = 0;
    this.mustResynchronize = false;

    const isFirst = this.#leadCount === 0;
    // When starting from a backlog, only its newest tick is meaningful.
    const lead = ((isFirst ? newest : first) - 1) * tick - (this.#local - dt);
    if (isFirst) this.#leads.length = 0;
    this.#leads[this.#leadCount++ % rememberedLeads] = lead;
    this.#arrivalOffset += (this.#newest - this.#local - this.#arrivalOffset) / Math.min(this.#leadCount, 32);
    this.#wantedOffset = this.#safeOffset();
    if (!isFirst) return;
    this.#floor = Math.min(this.#viewBefore, knownBefore);
    this.#viewAfter = this.#local + this.#wantedOffset;
    this.#viewBefore = this.#viewAfter - dt;
  }

  /** Ignores the worst sample and the late ones next to it, so that one stall does not add delay for seconds. */
  #safeOffset(): number {
    const leads = this.#leads;
    const count = leads.length;
    const worst = leads.indexOf(Math.min(...leads));
    const late = this.#arrivalOffset - 2 * this.tickDuration;
    const runFromWorst = (stride: number): number => {
      let length = 0;
      while (length < count >> 3 && leads[(worst + (length + 1) * stride) % count]! < late) length++;
      return length;
    };
    const before = runFromWorst(count - 1);
    let lead = Math.max(...leads);
    for (let next = runFromWorst(1) + 1; next + before < count; next++)
      lead = Math.min(lead, leads[(worst + next) % count]!);
    const doubt = Math.max(1 - this.#leadCount / trustedLeadCount, 0);
    const earliest = this.#arrivalOffset - longestDelay - this.tickDuration;
    return Math.max(lead - this.tickDuration / 2 - earlyMargin * doubt, earliest);
  }
}
