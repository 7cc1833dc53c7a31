import { Actor, Entity as SceneEntity, type Scene, type Subscription, type Vector } from 'excalibur';
import type { Client } from '../client/client.js';
import type { System } from '../client/schedule.js';
import { Position } from '../generated/mayfly/standard.mayfly.js';
import { interpolate, type InterpolationOptions } from '../latency/interpolation.js';
import type { Entity } from '../world/entity.js';
import { Authoritative, EntityAdded, PredictedSpawn, type Readable, type ValueOf } from '../world/terms.js';
import { Mirror, Replicated, type MirroredType } from './components.js';
import { Placement, type PlacementOptions } from './placement.js';

export interface SceneAdapterOptions extends PlacementOptions {
  /** Makes the actor of a new entity, whose components can be read. The default is an Actor with no graphics. */
  readonly createActor?: (entity: Entity) => SceneEntity | undefined;
  /** How Position is interpolated. With false, actors are at their latest positions. */
  readonly interpolation?: InterpolationOptions<Position> | false;
}

/** Runs one of the client's frames in each of a scene's updates, and gives each of its entities an actor there. */
export class SceneAdapter {
  readonly #createActor: SceneAdapterOptions['createActor'];
  readonly #placement: Placement;
  readonly #interpolation: System | undefined;
  readonly #subscriptions: Subscription[];
  readonly #actors = new Map<Entity, SceneEntity>();
  /** A term is made anew by each call, so it is known by its name. */
  readonly #mirrors = new Map<unknown, Mirror>();
  #nextFrame = -1;
  #isInFrame = false;

  constructor(
    readonly client: Client,
    readonly scene: Scene,
    options: SceneAdapterOptions = {},
  ) {
    const { interpolation = {} } = options;
    this.#createActor = options.createActor;
    this.#placement = new Placement(client.world, interpolation !== false, options);
    this.#interpolation = interpolation ? interpolate(client, Position, interpolation) : undefined;
    this.#subscriptions = [
      scene.on('preupdate', () => this.#beginFrame()),
      scene.on('postupdate', () => this.#endFrame()),
    ];
  }

  /**
   * The Excalibur component that stands for a component or a term, such as `ReceivedEvents(Damaged)`. From the next
   * update on, an actor has it whenever its entity has the term.
   */
  component<R extends Readable>(term: R): MirroredType<ValueOf<R>> {
    const key = typeof term === 'string' ? term : term.kind === 'local' ? term : term.name;
    if (!this.#mirrors.has(key)) this.#mirrors.set(key, new Mirror(this.client.world, term));
    return this.#mirrors.get(key)!.type as MirroredType<ValueOf<R>>;
  }

  actorOf(entity: Entity | undefined): SceneEntity | undefined {
    return entity && this.#actors.get(entity);
  }

  toScene(position: Readonly<Position>): Vector {
    return this.#placement.toScene(position);
  }

  toPosition(point: Vector): Position {
    return this.#placement.toPosition(point);
  }

  /** Kills the actors, and stops running frames. The client stays connected. */
  dispose(): void {
    this.#endFrame();
    for (const subscription of this.#subscriptions) subscription.close();
    if (this.#interpolation) this.client.removeSystem(this.#interpolation);
    for (const actor of this.#actors.values()) actor.kill();
    this.#actors.clear();
  }

  #beginFrame(): void {
    const { world } = this.client;
    // A system may have thrown in the last update.
    this.#endFrame();
    // It measures real time, since Excalibur's is scaled and clamped.
    const { number } = this.client.beginFrame();
    this.#isInFrame = true;
    // Entities may have arrived in frames that another scene has run.
    if (number !== this.#nextFrame)
      for (const [entity] of world.query()) if (entity.id !== 0n) this.#requireActor(entity);
    this.#nextFrame = number + 1;
    for (const term of [EntityAdded, PredictedSpawn])
      for (const [entity] of world.query(term)) this.#requireActor(entity);
    for (const mirror of this.#mirrors.values()) mirror.attach((entity) => this.#requireActor(entity));
    for (const [entity, actor] of this.#actors) this.#placement.place(entity, actor);
  }

  #endFrame(): void {
    if (!this.#isInFrame) return;
    this.#isInFrame = false;
    this.client.endFrame();
    for (const mirror of this.#mirrors.values()) mirror.detachStale();
    for (const [entity, actor] of this.#actors) {
      if (entity.index !== 0) continue;
      actor.kill();
      this.#actors.delete(entity);
    }
    // The scene's systems may have moved these.
    for (const [entity] of this.client.world.query(Authoritative(Position))) {
      const actor = this.#actors.get(entity);
      if (actor) this.#placement.place(entity, actor);
    }
  }

  #requireActor(entity: Entity): SceneEntity {
    let actor = this.#actors.get(entity);
    if (actor) return actor;
    actor = entity === this.client.world.connection ? new SceneEntity() : (this.#createActor?.(entity) ?? new Actor());
    this.#actors.set(entity, actor.addComponent(new Replicated(entity)));
    this.scene.add(actor);
    return actor;
  }
}
