import type { Blender, State, Teleports } from './blender.js';

/** What a client knows about the time that one update stands for. */
export interface UpdateTiming {
  /** The usual number of ticks between the row's updates. */
  readonly interval: number;
  /** The update is the sum of the changes of about that many ticks. */
  readonly isMerged: boolean;
  /** The longest distance in any one of those ticks, or 0 if the movement was even. */
  readonly longestStep: number;
  /** The value must snap, however little it has changed. */
  readonly snaps: boolean;
}

interface Sample {
  readonly at: number;
  /** It is not blended with the sample before it. */
  snaps: boolean;
  state: State;
}

/** When its interval shrinks, a value runs this much faster until its lag has shrunk too. */
const catchUpRate = 0.2;

/**
 * A value's drawn history. A value that is updated in every tick is drawn at its ticks. Blending across a longer
 * interval needs the update that ends it, so such a value is drawn later, by a lag of that interval less one tick.
 */
export class Track {
  readonly #samples: Sample[];
  #last: Sample;
  #lag = 0;
  #teleportedAt = 0;

  constructor(
    readonly blender: Blender,
    public latestTick: number,
    state: State,
  ) {
    this.#samples = [(this.#last = { at: latestTick, snaps: true, state })];
  }

  get latest(): State {
    return this.#last.state;
  }

  /** From this tick on, the value is `latest`. */
  get end(): number {
    return this.#last.at;
  }

  teleportsAfter(tick: number): boolean {
    return this.#teleportedAt > tick;
  }

  add(tick: number, state: State, timing: UpdateTiming, { fartherThan = Infinity, when }: Teleports<unknown>): void {
    const { blender, latest } = this;
    const gap = tick - this.latestTick;
    if (gap <= 0) return void (this.#last.state = state);
    this.latestTick = tick;
    this.#lag = Math.max(timing.interval - 1, this.#lag - catchUpRate * gap);
    if (!blender.hasMotion(latest, state)) {
      if (tick > this.end) this.#extend(tick, true, state);
      return void (this.#last.state = state);
    }
    const evenStep = blender.distance(latest, state) / (timing.isMerged ? timing.interval : 1);
    const isTeleport =
      (timing.longestStep > 0 ? timing.longestStep : evenStep) > fartherThan || blender.isRuled(when, latest, state);
    // Before its tick began, a client cannot have known that the value would move.
    if (tick - 1 > this.end) this.#extend(tick - 1, true, latest);
    this.#extend(Math.max(tick + this.#lag, this.end * (1 + Number.EPSILON)), isTeleport || timing.snaps, state);
    if (isTeleport) this.#teleportedAt = this.end;
  }

  /** Gives a new track an earlier value, from which it moves to its first. */
  precede(tick: number, state: State): void {
    this.#samples[0]!.snaps = false;
    this.#samples.unshift({ at: tick, snaps: true, state });
  }

  /** Extrapolates for up to `overrun` ticks past the end. */
  sample(tick: number, overrun: number): State {
    const samples = this.#samples;
    let next = this.#countUpTo(tick);
    if (next === 0) return samples[0]!.state;
    if (next === samples.length) {
      if (this.#last.snaps || overrun === 0) return this.latest;
      tick = Math.min(tick, this.end + overrun);
      next--;
    }
    const [from, to] = [samples[next - 1]!, samples[next]!];
    return to.snaps ? from.state : this.blender.blend(from.state, to.state, (tick - from.at) / (to.at - from.at));
  }

  /** It keeps the last two samples, for extrapolation. */
  forgetBefore(tick: number): void {
    const samples = this.#samples;
    let count = 0;
    while (count + 2 < samples.length && samples[count + 1]!.at <= tick) count++;
    if (count === 1) samples.shift();
    else if (count > 1) samples.splice(0, count);
  }

  #countUpTo(tick: number): number {
    let count = this.#samples.length;
    while (count > 0 && this.#samples[count - 1]!.at > tick) count--;
    return count;
  }

  #extend(at: number, snaps: boolean, state: State): void {
    this.#samples.push((this.#last = { at, snaps, state }));
  }
}
