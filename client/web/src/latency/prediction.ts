import type { Client } from '../client/client.js';
import type { Frame, System } from '../client/schedule.js';
import { UsageError } from '../errors.js';
import { InputsApplied, type InputStamp } from '../generated/mayfly/standard.mayfly.js';
import type { RemovalReason } from '../replica/messages.js';
import type { Value } from '../schema/fields.js';
import type { ComponentRef, ComponentType, EventRef, Immutable, Init, Untyped } from '../schema/types.js';
import type { ComponentChannel, EventChannel } from '../world/channels.js';
import type { Entity } from '../world/entity.js';
import {
  AuthorityChanges,
  Disconnected,
  PredictedSpawn,
  ReceivedEvents,
  type PredictedSpawnInfo,
} from '../world/terms.js';
import type { World } from '../world/world.js';
import { StepRun, type InputStep } from './input_step.js';
import { Controlled, Part } from './predicted_state.js';
import { Predictor } from './predictor.js';
import type { ServerClock } from './server_clock.js';

type StateValues<State> = {
  -readonly [Index in keyof State]: State[Index] extends ComponentType<infer T> ? T : Untyped;
};

export interface PredictionOptions<Input, State extends readonly ComponentRef[]> {
  /** An event with a field `mayfly.InputStamp stamp`. This client controls the entities whose component of it it writes. */
  readonly input: EventRef<Input>;
  /** The components that an input changes. */
  readonly state: State;
  /** Returns the player's input, once for each server tick. The stamp is filled in. */
  readonly read: (world: World, entity: Entity) => Init<NoInfer<Input>>;
  /** Advances the state by one input, as the server's step function does. */
  readonly step: (step: InputStep, input: Immutable<NoInfer<Input>>, ...state: StateValues<State>) => void;
  /** The time for an error to decay to about a third. The default is 100. */
  readonly smoothingMs?: number;
  /** A component whose error is larger than this snaps, without smoothing. */
  readonly snapDistance?: number;
  /** Prediction pauses when this much input is unacknowledged. The default is 1,000. */
  readonly maxLeadMs?: number;
  /** The default is -3, so that ordinary systems see this frame's prediction. */
  readonly priority?: number;
}

export interface PredictionSystem extends System {
  /** The number of mispredictions so far. */
  readonly corrections: number;
}

interface Types {
  readonly input: EventChannel;
  readonly controls: ComponentChannel;
  readonly state: readonly ComponentChannel[];
}

type Answer = Pick<Immutable<InputsApplied>, 'tick' | 'count' | 'late' | 'idle'>;

/** Ends every input as not run. */
const noMoreAnswers: Answer = { tick: 2n ** 64n - 1n, count: 0n, late: false, idle: false };

class WorldPredictor implements PredictionSystem {
  readonly priority: number;
  readonly runsInEngineLoop = true;
  readonly #predictor: Predictor;
  readonly #controlled = new Map<Entity, Controlled>();
  /** Undefined until the types are known. */
  #types: Types | undefined;

  constructor(
    readonly world: World,
    clock: ServerClock,
    readonly options: PredictionOptions<Untyped, readonly ComponentRef[]>,
  ) {
    const { smoothingMs = 100, snapDistance = Infinity, maxLeadMs = 1000, priority = -3, read, step } = options;
    this.priority = priority;
    this.#types = this.#findTypes();
    const rules = { smoothing: smoothingMs / 1000, snapDistance, maxLead: maxLeadMs / 1000 };
    this.#predictor = new Predictor(clock, rules, {
      send: ({ entity, corrections }, tick, isEmpty) => {
        const { type } = this.#types!.input;
        const stamp = { tick, viewTick: clock.viewTick, corrections };
        const input = { ...(isEmpty ? {} : (read(world, entity) as Value)), stamp };
        world.emit(entity, type, input, { audience: ['mayfly:server'] });
        return world.core.outbox.asReceived(type, input);
      },
      step: (controlled, input, isReplayed) => {
        const { controls, state } = this.#types!;
        const run = new StepRun(world, clock.tickDuration, isReplayed, controlled, input, controls.type.id);
        run.run(state, step as (...values: unknown[]) => void);
      },
    });
  }

  get corrections(): number {
    return this.#predictor.corrections;
  }

  /** Before any update, so that every system sees MissedInputs. */
  preupdate(): void {
    if (!(this.#types ??= this.#findTypes())) return;
    for (const controlled of this.#controlled.values()) {
      this.#acknowledge(controlled);
      if (!this.#hasState(controlled.entity) || !controlled.isActive) this.#forget(controlled);
    }
    this.#removeSpawns(({ by }) => (this.#controlled.has(by) ? undefined : 'InputDropped'));
  }

  update(world: World, { dt }: Frame): void {
    if (!this.#types) return;
    const { controls, state } = this.#types;
    for (const entity of controls.authority.entities()) {
      if (entity.record && this.#hasState(entity) && !this.#controlled.has(entity))
        this.#controlled.set(entity, new Controlled(entity));
    }
    this.#predictor.beginFrame(dt);
    for (const controlled of this.#controlled.values()) {
      const { entity, lastInput } = controlled;
      for (const channel of state) {
        if (!controlled.find(entity, channel))
          controlled.parts.push(Object.assign(new Part(world, entity, channel), { lastInput }));
      }
      controlled.isActive = this.#predictor.update(controlled, controls.authority.has(entity.index));
      for (const part of controlled.isActive ? controlled.parts : []) {
        const { blender, current, teleported } = part;
        const smoothed = blender.toValue(this.#predictor.smoothed(part));
        part.channel.predicted.set(part.entity.index, { value: blender.toValue(current), smoothed, teleported });
      }
    }
  }

  skip(): void {
    this.teardown();
  }

  /** The server may still run the inputs that are on their way, so neither they nor their spawns count as dropped. */
  teardown(): void {
    if (this.#controlled.size === 0) return;
    this.#removeSpawns(() => 'Deleted');
    for (const controlled of this.#controlled.values()) {
      controlled.unacknowledged.length = 0;
      this.#forget(controlled);
    }
  }

  #findTypes(): Types | undefined {
    const { channels } = this.world.core;
    const input = channels.events.find(this.options.input);
    const state = this.options.state.map((component) => channels.components.find(component));
    if (!input || !state.every((channel) => channel !== undefined)) return undefined;
    const stamp = input.type.structure.fields.find(({ property }) => property === 'stamp');
    if (stamp?.message?.name !== 'mayfly.InputStamp' || stamp.shape !== 'plain')
      throw new UsageError(`${input.type.name} is not an input: give it a field \`mayfly.InputStamp stamp\``);
    return { input, controls: channels.componentWithId(input.type.componentId)!, state };
  }

  #hasState({ isAlive, index }: Entity): boolean {
    return isAlive && this.#types!.state.every(({ values }) => values.has(index));
  }

  #acknowledge(controlled: Controlled): void {
    const { world } = this;
    const { type } = this.#types!.controls;
    const answersOn = (entity: Entity): readonly Immutable<InputsApplied>[] =>
      world.find(entity, ReceivedEvents(InputsApplied)) ?? [];
    for (const answer of answersOn(controlled.entity))
      if (answer.component === type.id) this.#finishInputs(controlled, answer);
    // Inputs from an earlier grant of authority may have been refused, and would never be acknowledged.
    if (world.find(controlled.entity, AuthorityChanges(type))?.at(-1) === 'Authoritative')
      this.#finishInputs(controlled, noMoreAnswers);
    for (const part of controlled.parts) {
      for (const { unrounded } of answersOn(part.entity))
        part.unrounded = unrounded.get(part.channel.type.id) ?? part.unrounded;
    }
  }

  #finishInputs(controlled: Controlled, { tick, count, late, idle }: Answer): void {
    const { entity, unacknowledged } = controlled;
    const { missedInputs } = this.#types!.input;
    const hasRun = (number: number | bigint): boolean => tick - BigInt(number) < count;
    if (tick !== 0n || idle) controlled.isServerIdle = idle;
    while (unacknowledged[0] && unacknowledged[0].number <= tick) {
      const { number, value, results } = unacknowledged.shift()!;
      for (const [part, state] of results) part.expected = state;
      if ((hasRun(number) && !late) || entity.index === 0) continue;
      const missed = { input: value, fate: hasRun(number) ? 'Late' : 'Dropped' };
      if (!missedInputs.find(entity.index)?.push(missed)) missedInputs.set(entity.index, [missed]);
    }
    // The server's entity comes in the same tick as the acknowledgement, so these have none.
    this.#removeSpawns(({ by, origin }) => {
      if (by !== entity || origin.tick > tick) return undefined;
      return hasRun(origin.tick) ? 'Mispredicted' : 'InputDropped';
    });
  }

  #removeSpawns(reasonFor: (spawn: PredictedSpawnInfo) => RemovalReason | undefined): void {
    const { world } = this;
    for (const [entity, spawn] of world.query(PredictedSpawn)) {
      const reason = spawn.origin.component === this.#types!.controls.type.id && reasonFor(spawn);
      if (reason) world.core.retire(entity, world.has(world.connection, Disconnected) ? 'Disconnected' : reason);
    }
  }

  #forget(controlled: Controlled): void {
    this.#finishInputs(controlled, noMoreAnswers);
    for (const { channel, entity } of controlled.parts) channel.predicted.delete(entity.index);
    this.#controlled.delete(controlled.entity);
  }
}

/**
 * Adds a system that predicts the entities that this client controls. Once for each server tick it reads an input,
 * sends it, and runs the step on `Predicted(component)`. If the server's result differs, it replays the later inputs.
 */
export function predict<const State extends readonly ComponentRef[], Input extends { stamp: InputStamp } = Untyped>(
  client: Client,
  options: PredictionOptions<Input, State>,
): PredictionSystem {
  const untyped = options as unknown as PredictionOptions<Untyped, readonly ComponentRef[]>;
  return client.addSystem(new WorldPredictor(client.world, client.serverClock, untyped));
}
