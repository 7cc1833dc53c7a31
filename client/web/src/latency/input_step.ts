import { Parent, Position, Rotation } from '../generated/mayfly/standard.mayfly.js';
import type { Value } from '../schema/fields.js';
import type { ComponentRef, ComponentType, ComponentValue, Immutable, Untyped } from '../schema/types.js';
import type { ComponentChannel } from '../world/channels.js';
import type { Entity } from '../world/entity.js';
import { inheritedPose, poseFrom, type FindValue, type Pose } from '../world/parents.js';
import { PredictedSpawn } from '../world/terms.js';
import type { World } from '../world/world.js';
import { Part, type Controlled, type SentInput } from './predicted_state.js';

/** The context of a step function. A step may run many times for one input, so it must only read the world. */
export interface InputStep {
  readonly world: World;
  readonly entity: Entity;
  /** The length of one server tick, in seconds. */
  readonly dt: number;
  /** False the first time that the input runs. */
  readonly isReplayed: boolean;
  /**
   * State that the input changes besides the step's own, such as that of the car that a player drives. Undefined unless
   * the entity is replicated and has the component, and this client does not write it.
   */
  write<T = Untyped>(entity: Entity | undefined, component: ComponentRef<T>): T | undefined;
  /** Like `world.find()`, but gives the predicted value if there is one. */
  find<T = Untyped>(entity: Entity | undefined, component: ComponentRef<T>): Immutable<T> | undefined;
  /** Like `worldPose()`, from the values that `find()` returns. */
  poseOf(entity: Entity): Pose | undefined;
  /** Runs a side effect, such as a sound, unless the step is replayed. */
  once(effect: (world: World) => void): void;
  /** Makes a local entity at once, which the server's takes over. Returns undefined if the step is replayed. */
  spawn(...components: readonly ComponentValue[]): Entity | undefined;
}

/** One run of a step function. It gives the function copies of the predicted states. */
export class StepRun implements InputStep {
  readonly entity: Entity;
  readonly #controlled: Controlled;
  readonly #input: SentInput;
  readonly #controlsId: number;
  readonly #copies = new Map<Part, Value>();
  readonly #written = new Set<Part>();
  #spawnCount = 0;

  constructor(
    readonly world: World,
    readonly dt: number,
    readonly isReplayed: boolean,
    controlled: Controlled,
    input: SentInput,
    controlsId: number,
  ) {
    this.entity = controlled.entity;
    this.#controlled = controlled;
    this.#input = input;
    this.#controlsId = controlsId;
  }

  /** Calls `step` with the entity's own state, and keeps what it has written. */
  run(state: readonly ComponentChannel[], step: (...values: unknown[]) => void): void {
    const types = state.map(({ type }) => type);
    this.#followParent(types);
    step(this, this.#input.value, ...types.map((type) => this.write(this.entity, type)));
    this.#followParent(types);
    for (const part of this.#written) {
      part.current = part.toState(this.#copies.get(part)!);
      part.lastInput = this.#input.number;
    }
    const changed = this.#controlled.parts.filter(({ lastInput }) => lastInput === this.#input.number);
    this.#input.results = changed.map((part) => [part, part.current]);
  }

  write<T>(entity: Entity | undefined, component: ComponentRef<T>): T | undefined {
    const { world } = this;
    const channel = world.core.channels.component(component);
    let part = entity && this.#controlled.find(entity, channel);
    if (!part) {
      if (!entity?.record || !entity.isAlive || !world.has(entity, component) || world.hasAuthority(entity, component))
        return undefined;
      this.#controlled.parts.push((part = new Part(world, entity, channel)));
    }
    this.#written.add(part);
    return this.#copyOf(part) as T;
  }

  readonly find = (<T>(entity: Entity | undefined, component: ComponentRef<T>) => {
    const part = entity && this.#controlled.find(entity, this.world.core.channels.component(component));
    return (part ? this.#copyOf(part) : this.world.find(entity, component)) as Immutable<T> | undefined;
  }) satisfies FindValue;

  poseOf(entity: Entity): Pose | undefined {
    return poseFrom(this.world, this.find, entity);
  }

  once(effect: (world: World) => void): void {
    if (!this.isReplayed) effect(this.world);
  }

  spawn(...components: readonly ComponentValue[]): Entity | undefined {
    if (this.isReplayed) return undefined;
    const { world } = this;
    const spawned = world.createLocal(...components);
    const kind = components.map(({ type }) => (type.kind === 'component' ? type.id : 0)).find(Boolean) ?? 0;
    const origin = { component: this.#controlsId, tick: BigInt(this.#input.number), index: this.#spawnCount++ };
    world.add(spawned, PredictedSpawn, { by: this.entity, origin, kind });
    for (const observer of world.core.observers) observer.observePredictedSpawn(spawned);
    return spawned;
  }

  #copyOf(part: Part): Value {
    let copy = this.#copies.get(part);
    if (!copy) this.#copies.set(part, (copy = part.blender.toValue(part.current)));
    return copy;
  }

  /** Moves the Position and Rotation among `types` to where the entity's parent holds it. */
  #followParent(types: readonly ComponentType[]): void {
    const { world, entity } = this;
    const pose = world.has(entity, Parent) ? inheritedPose(world, this.find, entity) : undefined;
    if (pose && types.includes(Position)) Object.assign(this.write(entity, Position)!, pose.position);
    if (pose && types.includes(Rotation)) Object.assign(this.write(entity, Rotation)!.value, pose.rotation);
  }
}
