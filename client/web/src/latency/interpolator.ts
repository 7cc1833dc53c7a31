import { ErrorSmoother, sameState, type Blender, type State, type Teleports } from './blender.js';
import type { ServerClock } from './server_clock.js';
import { Track, type UpdateTiming } from './track.js';

/** What all of one component's interpolators share. Times are in seconds. */
export interface InterpolationRules {
  readonly clock: ServerClock;
  readonly blender: Blender;
  readonly teleports: Teleports<unknown>;
  readonly maxExtrapolation: number;
  readonly smoothing: number;
}

/** After a takeover, this part of the movement goes to make up the predicted entity's lead. */
const leadShareWhileMoving = 1 / 3;

/**
 * Works out what to draw for one value. A remote value is drawn at the clock's view tick. A local one, which this
 * client writes or predicts, is blended between its last two frames.
 */
export class Interpolator {
  track: Track;
  /** What is left of a predicted entity's lead, in ticks. */
  lead = 0;
  readonly #rules: InterpolationRules;
  readonly #error: ErrorSmoother;
  // A local value at each end of the latest frame.
  #before: State;
  #after: State;
  #snaps = false;
  /** The last value that was drawn, before smoothing, if it was local or past the end of the track. */
  #guess: State | undefined;
  /** The view tick and the end of the track, then. */
  #guessedAt = 0;
  #guessedFrom = 0;
  #leadDistance = 0;
  #leadShare = 0;
  /** The view tick at which the lead was last measured. */
  #leadView = 0;

  constructor(
    rules: InterpolationRules,
    tick: number,
    state: State,
    public isLocal: boolean,
  ) {
    this.#rules = rules;
    this.#error = new ErrorSmoother(rules.blender);
    this.track = new Track(rules.blender, tick, state);
    this.#before = this.#after = state;
  }

  receive(tick: number, state: State, timing: UpdateTiming): void {
    if (this.isLocal) return;
    this.track.add(tick, state, timing, this.#rules.teleports);
    this.track.forgetBefore(this.#rules.clock.viewTick);
  }

  /**
   * Switches a predicted entity to the server's first value. The server's is drawn in the past, and the predicted one
   * was drawn in the future. It slows down until the two meet, which unlike a fading offset never moves it backwards.
   */
  takeOver(tick: number, state: State, frameDt: number): void {
    const { blender, clock } = this.#rules;
    const view = clock.viewTick;
    this.isLocal = false;
    this.track = new Track(blender, tick, state);
    if (tick > view && frameDt > 0)
      this.track.precede(
        view,
        blender.shift(state, this.#after, this.#before, (tick - view) * (clock.tickDuration / frameDt)),
      );
    const drawn = this.#guess ?? this.#after;
    this.#guess = undefined;
    this.#leadShare = blender.distance(this.#before, this.#after) > 0 ? leadShareWhileMoving : 1;
    this.#before = this.track.sample(view, 0);
    this.#leadDistance = blender.distance(drawn, this.#before);
    this.#leadView = view;
    this.#error.absorb(drawn, this.#before);
  }

  /** Without `hasTeleported`, the change is judged by the teleport rule. */
  setLocal(state: State, hasTeleported: boolean | undefined): void {
    const { blender, clock, teleports } = this.#rules;
    if (!this.isLocal) {
      const snaps =
        this.track.teleportsAfter(clock.viewTick) || blender.isTeleport(teleports, this.track.latest, state);
      this.#error.absorbUnless(snaps, this.#sample(clock.viewTick), state);
      this.isLocal = true;
      this.#after = state;
      this.#leadDistance = this.lead = 0;
    }
    this.#before = this.#after;
    this.#after = state;
    this.#snaps = hasTeleported ?? blender.isTeleport(teleports, this.#before, state);
    if (this.#snaps) this.#error.weight = 0;
  }

  /** `state` is the server's, as of `tick`. The track restarts, since it is older than what has been drawn. */
  setRemote(tick: number, state: State): void {
    const { blender, teleports } = this.#rules;
    this.isLocal = false;
    this.#guess = undefined;
    this.track = new Track(blender, tick, state);
    this.#error.absorbUnless(blender.isTeleport(teleports, this.#after, state), this.#after, state);
  }

  /** `dt` is the time since the last call. */
  draw(dt: number, alpha: number): State {
    const { blender, clock, smoothing } = this.#rules;
    const view = clock.viewTick;
    if (!this.isLocal && this.#guess) this.#correctGuess(this.#guess);
    if (!this.isLocal && this.#leadDistance > 0) this.#keepPlaceAfterStall(dt);
    const state = this.isLocal ? blender.blend(this.#before, this.#after, this.#snaps ? 1 : alpha) : this.#sample(view);
    this.#guess = this.isLocal || (view > this.track.end && this.#mayBeMoving) ? state : undefined;
    this.#guessedAt = view;
    this.#guessedFrom = this.track.end;
    if (this.#leadDistance > 0) this.#shortenLead(state, dt);
    else this.#error.fade(dt, smoothing);
    return this.#error.apply(state);
  }

  /** If a later tick did not change the value, it is at rest. */
  get #mayBeMoving(): boolean {
    return this.track.latestTick === this.#rules.clock.newestTick;
  }

  #sample(tick: number): State {
    const { maxExtrapolation, clock } = this.#rules;
    return this.track.sample(tick, this.#mayBeMoving ? maxExtrapolation / clock.tickDuration : 0);
  }

  #correctGuess(guess: State): void {
    const actual = this.#sample(this.#guessedAt);
    if (sameState(actual, guess)) return;
    this.#leadDistance *= this.#error.weight;
    this.#error.absorbUnless(this.track.teleportsAfter(this.#guessedFrom), guess, actual);
    this.#before = actual;
  }

  /** The predicted entity flew on during a stall. Afterwards a backlog extends the track, and the view may skip. */
  #keepPlaceAfterStall(dt: number): void {
    const { blender, clock } = this.#rules;
    const view = clock.viewTick;
    const usualStep = dt / clock.tickDuration;
    const lastView = this.#leadView;
    this.#leadView = view;
    if (sameState(this.#sample(lastView), this.#before) && view - lastView <= usualStep * 1.5) return;
    const state = this.#sample(view - usualStep);
    this.#error.absorb(this.#before, state);
    this.#before = state;
    this.#leadDistance = blender.distance(this.#error.apply(state), state);
  }

  #shortenLead(state: State, dt: number): void {
    const { blender, clock, smoothing } = this.#rules;
    const error = this.#error;
    const moved = blender.distance(this.#before, state);
    this.#before = state;
    if (moved > 0) {
      error.weight = Math.max(error.weight - (this.#leadShare * moved) / this.#leadDistance, 0);
      this.lead = ((error.weight * this.#leadDistance) / moved) * (dt / clock.tickDuration);
    } else if (clock.viewTick > this.track.end) {
      error.fade(dt, smoothing);
    }
    if (error.weight === 0) this.#leadDistance = this.lead = 0;
  }
}
