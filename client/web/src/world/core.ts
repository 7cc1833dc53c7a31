import { UsageError } from '../errors.js';
import type { Clock } from '../network/network.js';
import { ascending, type Int64 } from '../protobuf/int64.js';
import type { HeldRow } from '../replica/held_rows.js';
import type { Authority, RemovalReason } from '../replica/messages.js';
import type { ChangeSet } from '../replica/replica.js';
import type { EntityRecord } from '../replica/table.js';
import type { Schema } from '../schema/schema.js';
import type { LocalType } from '../schema/types.js';
import { Channels, type ComponentChannel } from './channels.js';
import type { Entity } from './entity.js';
import { IncomingRequests } from './incoming_requests.js';
import { Outbox } from './outbox.js';
import { OutgoingRequests } from './outgoing_requests.js';
import type { Projection } from './projection.js';
import { Pool, Queue, Store } from './store.js';

export interface Logger {
  warn(message: string): void;
  error(message: string): void;
}

/** Follows each tick as it is applied. Interpolation needs more than a frame's reactive components. */
export interface Observer {
  observe(changes: ChangeSet): void;
  observePredictedSpawn(entity: Entity): void;
  /** Ticks are being merged, so what was observed is out of date. */
  suspend(): void;
}

/** An item's share of a queue, beside what it holds. */
const queuedItemBytes = 32;
const warningPeriodMs = 1000;

/** The state behind a World: its entities, its reactive components, and what it has yet to send. */
export class Core {
  readonly store = new Store();
  readonly connection = this.store.create();
  readonly channels: Channels;
  readonly requests = new OutgoingRequests(this);
  /** These three belong to one connection. */
  projection: Projection | undefined;
  outbox = new Outbox(this);
  inbox = new IncomingRequests(this);
  phase: 'idle' | 'frame' | 'draw' = 'idle';
  /** The bit of the running system. The server sends a response no earlier than the writes that share its bit. */
  systemBit = 1;

  readonly entityAdded = new Pool<true>(this.store, 'reactive');
  readonly entityRemoved = new Queue<unknown>(this.store, false);
  readonly connected = new Queue<unknown>(this.store, false);
  readonly synchronized = new Queue<true>(this.store, false);
  readonly disconnected = new Queue<unknown>(this.store, false);
  /** The removed entities that stay readable for one more frame. */
  readonly kept = new Set<Entity>();
  /** The new entities of which the next frame has nothing to tell, should they be removed first. */
  readonly unseen = new Set<Entity>();
  readonly arriving = new Set<ComponentChannel>();
  readonly observers = new Set<Observer>();
  /** Estimates for the next frame: all that it holds, and the part of that which cannot be merged. */
  frameBytes = 0;
  queuedBytes = 0;

  readonly #byId = new Map<Int64, Entity>();
  readonly #locals = new Map<LocalType<unknown>, Pool>();
  /** Removed since the frame began, and before. */
  #retiring: Entity[] = [];
  #retired: Entity[] = [];
  #nextWarning = -Infinity;

  constructor(
    schema: Schema,
    awaitsSchema: boolean,
    readonly clock: Clock,
    readonly logger: Logger,
  ) {
    this.channels = new Channels(this.store, schema, awaitsSchema);
  }

  /** For what a server can repeat. */
  warn(message: string): void {
    if (this.clock.now() < this.#nextWarning) return;
    this.#nextWarning = this.clock.now() + warningPeriodMs;
    this.logger.warn(message);
  }

  localPool<T>(type: LocalType<T>): Pool<T> {
    let pool = this.#locals.get(type);
    if (!pool) this.#locals.set(type, (pool = new Pool(this.store, type.isTemporary ? 'temporary' : 'lasting')));
    return pool as Pool<T>;
  }

  /** Also finds a removed entity that is still readable. */
  entityWith(id: Int64): Entity | undefined {
    return this.#byId.get(id);
  }

  /** Those that are alive, by id. */
  replicatedEntities(): Entity[] {
    const alive = [...this.#byId.values()].filter((entity) => entity.isAlive);
    return alive.sort((left, right) => ascending(left.record!.id, right.record!.id));
  }

  /** `local` is a predicted entity that the new one takes over. */
  addReplicated(record: EntityRecord, local?: Entity): void {
    const entity = local ?? this.store.create();
    entity.record = record;
    record.index = entity.index;
    this.#byId.set(record.id, entity);
    this.entityAdded.set(entity.index, true);
    if (!local) this.unseen.add(entity);
  }

  /** Keeps an entity readable through the next frame, and then destroys it. */
  retire(entity: Entity, reason: RemovalReason): void {
    if (!entity.isAlive) return;
    entity.isAlive = false;
    this.entityRemoved.post(entity, { reason });
    this.#retiring.push(entity);
  }

  heldRow(channel: ComponentChannel, entity: Entity): HeldRow | undefined {
    const table = channel.binding?.table;
    return table?.heldRows.get(entity.record?.placeIn(table) ?? -1);
  }

  setAuthority(channel: ComponentChannel, entity: Entity, authority: Authority): void {
    if ((channel.authority.find(entity.index) ?? 'NotAuthoritative') === authority) return;
    if (authority === 'NotAuthoritative') channel.authority.delete(entity.index);
    else channel.authority.set(entity.index, authority);
    channel.authorityChanges.post(entity, authority);
  }

  postRemoval(channel: ComponentChannel, entity: Entity): void {
    this.setAuthority(channel, entity, 'NotAuthoritative');
    if (!channel.arrivals.has(entity.index)) channel.removed.post(entity, channel.values.at(entity.index));
  }

  /** Throws unless this client may write the entity's component. */
  requireAuthority(channel: ComponentChannel, entity: Entity): void {
    const { name } = channel.type;
    this.requireValue(entity, channel.values, name);
    if (channel.authority.has(entity.index)) return;
    throw new UsageError(
      `this client has no authority over ${name} of ${entity}${entity.isAlive ? '' : ', which has been removed'}: ` +
        'check world.hasAuthority(), query with Write(), or send a command',
    );
  }

  requireValue(entity: Entity, pool: Pool, name: string): void {
    if (!this.store.contains(entity))
      throw new UsageError(`cannot use ${name} through an id or a stale entity handle: see entityWith() and alive`);
    if (!pool.has(entity.index)) throw new UsageError(`${entity} has no ${name}: use world.find() or world.has()`);
  }

  /** Begins a frame by attaching the queued reactive components. */
  publish(): void {
    this.requests.publish();
    this.inbox.publish();
    const { handovers } = this.outbox;
    if (handovers.size !== 0) for (const handover of handovers.values()) handover.isSeen = true;
    if (this.arriving.size !== 0) this.#announce();
    if (this.unseen.size !== 0) this.unseen.clear();
    if (this.#retiring.length !== 0) this.#retired = this.#retiring.splice(0);
    this.frameBytes = this.queuedBytes = 0;
    this.store.publish();
  }

  /** Ends a frame by removing the reactive and temporary components, and the entities whose removal it reported. */
  clean(): void {
    const retired = this.#retired;
    for (let index = 0; index < retired.length; index++) {
      if (this.kept.has(retired[index]!)) this.#retiring.push(retired[index]!);
      else this.#destroy(retired[index]!);
    }
    if (retired.length !== 0) this.#retired = [];
    if (this.kept.size !== 0) this.kept.clear();
    this.store.clean();
  }

  /**
   * Forgets the entities that came and went, with no event, while the game ran no frame. Returns the memory of what is
   * queued and cannot be merged.
   */
  compact(): number {
    for (const entity of this.#retiring) if (this.unseen.delete(entity)) this.#destroy(entity);
    this.#retiring = this.#retiring.filter(({ index }) => index !== 0);
    this.inbox.forgetStale();
    this.outbox.forgetEndedHandovers();
    for (const pool of this.store.pools) pool.tidy();
    let bytes = this.queuedBytes;
    for (const queue of this.store.scheduled) {
      queue.forgetDestroyed();
      if (queue.isList) bytes += queue.length * queuedItemBytes;
    }
    return bytes;
  }

  /** Attaches ComponentAdded for the new values whose entities are still alive. */
  #announce(): void {
    for (const { arrivals, added } of this.arriving) {
      for (let slot = 0; slot < arrivals.slotCount; slot++) {
        const index = arrivals.members[slot]!;
        if (this.store.entities[index]?.isAlive) added.set(index, true);
      }
      arrivals.clear();
    }
    this.arriving.clear();
  }

  #destroy(entity: Entity): void {
    if (entity.record && this.#byId.get(entity.record.id) === entity) this.#byId.delete(entity.record.id);
    // A stale handle must not keep the replica in memory.
    entity.record?.tables.splice(0);
    this.store.destroy(entity);
  }
}
