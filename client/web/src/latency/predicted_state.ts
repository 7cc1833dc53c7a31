import { Position, Rotation } from '../generated/mayfly/standard.mayfly.js';
import { flattens, type Structure, type Value } from '../schema/fields.js';
import { sameValue } from '../schema/values.js';
import type { ComponentChannel } from '../world/channels.js';
import type { Entity } from '../world/entity.js';
import { inheritedPose, valuesOf } from '../world/parents.js';
import type { World } from '../world/world.js';
import { blenderOf, ErrorSmoother, sameState, type Blender, type State } from './blender.js';

/** Where the server's value is what rounding makes of the exact one, it takes the exact one. */
function refine(type: Structure, servers: Value, exact: Value, rounded: Value): void {
  for (const field of type.members) {
    const { property } = field;
    if (flattens(field))
      refine(field.message, servers[property] as Value, exact[property] as Value, rounded[property] as Value);
    else if (sameValue(servers[property], rounded[property])) servers[property] = exact[property];
  }
}

/** One predicted component of one entity. */
export class Part {
  readonly blender: Blender;
  readonly error: ErrorSmoother;
  /** What the server should have after the last input that it has applied. */
  expected: State;
  // Before and after the latest input.
  previous: State;
  current: State;
  /** The latest input that changes it. */
  lastInput = 0;
  /** It has snapped in this frame. */
  teleported = false;
  /** From InputsApplied: the fields that rounding changes, before rounding. */
  unrounded: Uint8Array | undefined;

  /** The entity must have the component. */
  constructor(
    readonly world: World,
    readonly entity: Entity,
    readonly channel: ComponentChannel,
  ) {
    this.blender = blenderOf(channel.type.structure);
    this.error = new ErrorSmoother(this.blender);
    this.expected = this.previous = this.current = this.readServers()!;
  }

  /** Throws UsageError for a value that the type cannot hold. Floats are narrowed as the server's are. */
  toState(value: Value): State {
    const { type } = this.channel;
    return this.blender.read(
      (this.blender.hasInnerFloats ? type.decode(type.encode(value)) : type.create(value)) as Value,
    );
  }

  /** Undefined if the component is gone. */
  readServers(): State | undefined {
    const { type, values } = this.channel;
    const servers = this.entity.isAlive ? values.find(this.entity.index) : undefined;
    if (!servers || !this.unrounded?.length) return servers && this.toState(servers);
    const value = type.create(servers) as Value;
    try {
      const exact = type.decode(this.unrounded) as Value;
      refine(type.structure, value, exact, this.world.round(type, type.create(exact)) as Value);
    } catch {
      // The rounded value serves.
    }
    return this.toState(value);
  }

  /** Whether a difference between the two counts as a correction. */
  isMisprediction(expected: State, servers: State): boolean {
    const { world, blender } = this;
    const { type } = this.channel;
    // A passenger's place depends on another player's inputs, and it is drawn from its parent.
    if ((type === Position || type === Rotation) && inheritedPose(world, valuesOf(world), this.entity)) return false;
    const rounded = (state: State): State => blender.read(world.round(type, blender.toValue(state)) as Value);
    return !sameState(rounded(expected), rounded(servers));
  }
}

export interface SentInput {
  readonly number: number;
  readonly value: Value;
  /** The parts that it changed, and their states after it. */
  results: [Part, State][];
}

/** The prediction of one controlled entity. */
export class Controlled {
  parts: Part[] = [];
  readonly unacknowledged: SentInput[] = [];
  lastInput = 0;
  // In seconds.
  withoutAuthority = 0;
  sinceSending = 0;
  /** Since the last input. */
  corrections = 0;
  /** The server has begun to step without inputs. */
  isServerIdle = false;
  isActive = true;

  constructor(readonly entity: Entity) {}

  find(entity: Entity, channel: ComponentChannel): Part | undefined {
    return this.parts.find((part) => part.entity === entity && part.channel === channel);
  }
}
