import { Position } from '../generated/mayfly/standard.mayfly.js';
import type { Value } from '../schema/fields.js';
import { sameState, type State } from './blender.js';
import { teleportRules } from './interpolation.js';
import type { Controlled, Part, SentInput } from './predicted_state.js';
import type { ServerClock } from './server_clock.js';

/** What prediction asks of the game. */
export interface Game {
  /** Sends the player's input with this number, or an empty one, and returns it as the server will read it. */
  send(controlled: Controlled, number: number, isEmpty: boolean): Value;
  step(controlled: Controlled, input: SentInput, isReplayed: boolean): void;
}

/** Times are in seconds. */
export interface PredictionRules {
  readonly smoothing: number;
  readonly snapDistance: number;
  readonly maxLead: number;
}

/** Without slack, rounding would sometimes give no input to a frame that is exactly one tick long. */
const slack = 1e-6;
/** The server may have ignored the pending inputs. The acknowledgement of an empty one clears them. */
const reminderPeriod = 0.25;

/** Reconciles predicted states with the server's, and applies the inputs that are due. */
export class Predictor {
  corrections = 0;
  #dt = 0;
  #inputsDue = 0;
  /** How far the latest input reaches past the end of this frame. */
  #ahead = 0;
  #lastInput = 0;

  constructor(
    readonly clock: ServerClock,
    readonly rules: PredictionRules,
    readonly game: Game,
  ) {}

  beginFrame(dt: number): void {
    this.#dt = dt;
    this.#inputsDue = 0;
    for (this.#ahead -= dt; this.#ahead < -slack; this.#ahead += this.clock.tickDuration) this.#inputsDue++;
  }

  /** One entity's work in one frame. Returns false if this client should stop predicting it. */
  update(controlled: Controlled, hasAuthority: boolean): boolean {
    for (const part of controlled.parts) part.teleported = false;
    if (this.#reconcile(controlled)) this.#replay(controlled);
    for (let left = this.#inputsDue; left > 0; left--) {
      for (const part of controlled.parts) part.previous = part.current;
      if (hasAuthority) this.#takeInput(controlled);
    }
    for (const { error } of controlled.parts) error.fade(this.#dt, this.rules.smoothing);
    // After a handover it goes on until the server catches up. Otherwise the entity would visibly jump back.
    controlled.withoutAuthority = hasAuthority ? 0 : controlled.withoutAuthority + this.#dt;
    return hasAuthority || (controlled.unacknowledged.length !== 0 && controlled.withoutAuthority < this.rules.maxLead);
  }

  /** The state at the end of this frame, with corrections smoothed. */
  smoothed({ blender, current, previous, error }: Part): State {
    return error.apply(blender.shift(current, current, previous, this.#ahead / this.clock.tickDuration));
  }

  /** Returns true if the inputs must be replayed. */
  #reconcile(controlled: Controlled): boolean {
    const [waiting] = controlled.unacknowledged;
    const oldest = waiting?.number ?? controlled.lastInput;
    let differs = false;
    let isMisprediction = false;
    controlled.parts = controlled.parts.filter((part) => {
      const servers = part.lastInput >= oldest && part.readServers();
      if (!servers) return void part.channel.predicted.delete(part.entity.index);
      // The unacknowledged inputs will run on the state from before the server's idle steps.
      if (controlled.isServerIdle && waiting && part.channel.type !== Position) return true;
      const expected = waiting ? part.expected : part.current;
      if (!sameState(expected, servers)) {
        differs = true;
        isMisprediction ||= part.isMisprediction(expected, servers);
      }
      part.expected = servers;
      return true;
    });
    if (isMisprediction) {
      this.corrections++;
      controlled.corrections++;
    }
    return differs;
  }

  #replay(controlled: Controlled): void {
    const wrongStates = new Map(controlled.parts.map((part) => [part, part.current]));
    for (const part of controlled.parts) part.current = part.expected;
    for (const input of controlled.unacknowledged) this.game.step(controlled, input, true);
    for (const part of controlled.parts) {
      const { blender, current: right } = part;
      const wrong = wrongStates.get(part);
      if (wrong) {
        const rule = teleportRules.get(part.channel) ?? {};
        part.teleported =
          blender.distance(wrong, right) > this.rules.snapDistance || blender.isTeleport(rule, wrong, right);
        part.error.absorbUnless(part.teleported, wrong, right);
      }
      part.previous = wrong ? blender.shift(right, wrong, part.previous) : right;
    }
  }

  #takeInput(controlled: Controlled): void {
    const { tickDuration } = this.clock;
    const { unacknowledged } = controlled;
    controlled.sinceSending += tickDuration;
    const mayLead = unacknowledged.length * tickDuration < this.rules.maxLead;
    if (!mayLead && controlled.sinceSending < reminderPeriod) return;
    controlled.sinceSending = 0;
    const number = ++this.#lastInput;
    const input: SentInput = { number, value: this.game.send(controlled, number, !mayLead), results: [] };
    controlled.corrections = 0;
    if (!mayLead) return;
    controlled.lastInput = number;
    unacknowledged.push(input);
    this.game.step(controlled, input, false);
    for (const part of controlled.parts) {
      const rule = teleportRules.get(part.channel) ?? { fartherThan: this.rules.snapDistance };
      if (!part.blender.isTeleport(rule, part.previous, part.current)) continue;
      part.previous = part.current;
      part.error.weight = 0;
      part.teleported = true;
    }
  }
}
