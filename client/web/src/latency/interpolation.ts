import type { Client } from '../client/client.js';
import type { Frame, System } from '../client/schedule.js';
import { UsageError } from '../errors.js';
import { Parent, Position, Rotation } from '../generated/mayfly/standard.mayfly.js';
import type { ChangeSet } from '../replica/replica.js';
import type { ComponentRef, Untyped } from '../schema/types.js';
import type { ComponentChannel } from '../world/channels.js';
import type { Observer } from '../world/core.js';
import type { Entity } from '../world/entity.js';
import { Disconnected, type QueryTerm } from '../world/terms.js';
import type { World } from '../world/world.js';
import { blenderOf, type Teleports } from './blender.js';
import type { ServerClock } from './server_clock.js';
import { ShownChildren } from './shown_children.js';
import { ShownValues } from './shown_values.js';

export interface InterpolationOptions<T> {
  /** Terms that select the entities, such as `With(Ship)`. */
  readonly filters?: readonly QueryTerm[];
  /** Prediction follows the same rule. */
  readonly teleports?: Teleports<T>;
  /** How long to keep extrapolating when ticks are late. The default is 100. */
  readonly maxExtrapolationMs?: number;
  /** The time for a wrong guess, or the jump at a handover, to decay to about a third. The default is 100. */
  readonly smoothingMs?: number;
  /** By default a value appears and vanishes when the view reaches the tick of the change. If false, it does at once. */
  readonly delaysLifetime?: boolean;
}

/** @internal The rule of each component's interpolation. */
export const teleportRules = new WeakMap<ComponentChannel, Teleports<unknown>>();

const linkTeleports: Teleports<Parent> = {
  when: (from, to) => from.entity.value !== to.entity.value || from.ownPosition !== to.ownPosition,
};

class InterpolationSystem implements System, Observer {
  readonly priority = Infinity;
  readonly runsInEngineLoop = true;
  /** Empty until the component's type is known. For Position, it also has Rotation and Parent. */
  #all: ShownValues[] = [];
  #children: ShownChildren | undefined;
  #nextFrame = 0;
  #isSuspended = true;

  constructor(
    readonly world: World,
    readonly clock: ServerClock,
    readonly component: ComponentRef,
    readonly options: InterpolationOptions<unknown>,
  ) {
    this.#open();
  }

  initialize(): void {
    this.world.core.observers.add(this);
  }

  preupdate(world: World, { number, dt }: Frame): void {
    if (this.#all.length === 0) this.#open();
    // Skipped frames have lost their updates, and the end of a connection takes the view elsewhere.
    if (this.#isSuspended || this.#nextFrame !== number || world.has(world.connection, Disconnected)) this.#clear();
    this.#isSuspended = false;
    this.#nextFrame = number + 1;
    for (const values of this.#all) values.beginFrame(dt);
  }

  /** An engine's loop has no drawing, and may read the values before or after its own writes. */
  update(_: World, { inEngineLoop, dt }: Frame): void {
    if (!inEngineLoop) return;
    for (const values of this.#all) values.takeLocalValues();
    this.#draw(dt, 1);
  }

  postupdate(_: World, { inEngineLoop }: Frame): void {
    for (const values of this.#all) values.takeLocalValues();
    if (inEngineLoop) this.#draw(0, 1);
  }

  predraw(_: World, { dt, alpha }: Frame): void {
    this.#draw(dt, alpha);
  }

  skip(): void {
    this.suspend();
  }

  teardown(): void {
    this.#clear();
    this.suspend();
    this.world.core.observers.delete(this);
    if (this.#all[0]) teleportRules.delete(this.#all[0].channel);
  }

  suspend(): void {
    this.#isSuspended = true;
  }

  observe(changes: ChangeSet): void {
    if (this.#isSuspended) return;
    const children = this.#children;
    if (!children) return this.#all[0]?.observe(changes);
    children.links.observe(changes);
    // The move to or from a seat is drawn as a glide, from the tick of the change.
    const mustSnap = (entity: Entity, tick: number): boolean => children.links.lastBreak(entity) === tick;
    children.positions.observe(changes, mustSnap);
    children.rotations.observe(changes, mustSnap);
  }

  observePredictedSpawn(entity: Entity): void {
    if (!this.#isSuspended) for (const values of this.#all) values.startIfPicked(entity);
  }

  #open(): void {
    const { core } = this.world;
    const channel = core.channels.components.find(this.component);
    if (!channel) return;
    if (channel.type === Rotation || channel.type === Parent)
      throw new UsageError('interpolate(client, Position) also gives Interpolated(Rotation) and Interpolated(Parent)');
    const {
      filters = [],
      teleports,
      maxExtrapolationMs = 100,
      smoothingMs = 100,
      delaysLifetime = true,
    } = this.options;
    const times = { clock: this.clock, maxExtrapolation: maxExtrapolationMs / 1000, smoothing: smoothingMs / 1000 };
    const open = (shown: ComponentChannel, rule: Teleports<Untyped> = {}): ShownValues => {
      const rules = { ...times, blender: blenderOf(shown.type.structure), teleports: rule };
      return new ShownValues(core, shown, rules, filters, delaysLifetime);
    };
    if (teleports && (teleports.when ?? teleports.fartherThan !== undefined)) teleportRules.set(channel, teleports);
    const values = open(channel, teleports);
    this.#all = [values];
    if (channel.type !== Position) return;
    const rotations = open(core.channels.component(Rotation));
    const links = open(core.channels.component(Parent), linkTeleports);
    this.#all.push(rotations, links);
    this.#children = new ShownChildren(this.world, values, rotations, links, 2 * times.smoothing);
  }

  #draw(dt: number, alpha: number): void {
    const children = this.#children;
    if (!children) return this.#all[0]?.draw(dt, alpha);
    children.links.draw(dt, alpha);
    children.followLinks();
    children.positions.draw(dt, alpha);
    children.rotations.draw(dt, alpha);
    children.draw(dt);
  }

  #clear(): void {
    for (const values of this.#all) values.clear();
    this.#children?.clear();
  }
}

/**
 * Adds a system that gives each entity with the component an `Interpolated(component)` to draw. Remote values are drawn
 * slightly in the past, and those that this client writes or predicts are not. For Position it also shows Rotation and
 * Parent, and draws each child in its place on its parent.
 */
export function interpolate<T = Untyped>(
  client: Client,
  component: ComponentRef<T>,
  options: InterpolationOptions<NoInfer<T>> = {},
): System {
  const untyped = options as InterpolationOptions<unknown>;
  return client.addSystem(new InterpolationSystem(client.world, client.serverClock, component, untyped));
}
