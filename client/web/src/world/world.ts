import { UsageError } from '../errors.js';
import type { EntityId } from '../generated/mayfly/standard.mayfly.js';
import { toInt64 } from '../protobuf/int64.js';
import type { Authority } from '../replica/messages.js';
import type { Value } from '../schema/fields.js';
import type { Schema } from '../schema/schema.js';
import type { CommandRef, CommandType, ComponentRef, ComponentType, ComponentValue } from '../schema/types.js';
import type { EventRef, EventType, Init, LocalType, Untyped } from '../schema/types.js';
import { assignMessage } from '../schema/values.js';
import type { Core } from './core.js';
import { Entity } from './entity.js';
import type { EmitOptions } from './outbox.js';
import type { CommandResponse, RequestOptions } from './outgoing_requests.js';
import { Query, type ValuesOf } from './query.js';
import { checksum, worldToJson, type WorldJson } from './snapshot.js';
import { nameOf, select, type QueryTerm, type Readable, type ValueOf } from './terms.js';

/** An entity's id, alone or as a field of a message has it. */
export type IdLike = bigint | number | Readonly<EntityId>;

/** A command that an entity's writer answers takes a target. One that the server answers does not. */
export interface Send<Returns extends 'id' | 'promise'> {
  <Request = Untyped, Response = Untyped>(
    command: CommandType<Request, Response, 'entity'> | string,
    target: Entity | IdLike,
    payload: Init<NoInfer<Request>>,
    options?: RequestOptions,
  ): Returns extends 'id' ? number : Promise<CommandResponse<Request, Response>>;
  <Request = Untyped, Response = Untyped>(
    command: CommandType<Request, Response, 'server'> | string,
    payload: Init<NoInfer<Request>>,
    options?: RequestOptions,
  ): Returns extends 'id' ? number : Promise<CommandResponse<Request, Response>>;
}

function toId(id: IdLike): bigint {
  const value = typeof id === 'object' ? id?.value : id;
  const integer = Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof integer === 'bigint' && integer === BigInt.asUintN(64, integer)) return integer;
  throw new UsageError(`${String(value)} is not an entity's id, which is a bigint of up to 64 bits`);
}

/** A client's entities: those that the server has sent, and its own local ones. */
export class World {
  /** The entity on which Connected, Synchronized and Disconnected appear. */
  readonly connection: Entity;
  /** @internal */
  readonly core: Core;

  /** @internal */
  constructor(core: Core) {
    this.core = core;
    this.connection = core.connection;
  }

  /** The client's own schema. Without one, that of its first server, from the frame with Connected on. */
  get schema(): Schema {
    return this.core.channels.schema;
  }

  /** Yields the entity, and then a value for each term that is not a filter. */
  query<const Terms extends readonly QueryTerm[]>(...terms: Terms): Query<ValuesOf<Terms>> {
    return new Query(this.core, terms);
  }

  has(entity: Entity | undefined, component: Readable): boolean {
    const pool = select(this.core, component)?.pool;
    return pool !== undefined && this.core.store.contains(entity) && pool.has(entity.index);
  }

  find<R extends Readable>(entity: Entity | undefined, component: R): ValueOf<R> | undefined {
    const selection = select(this.core, component);
    const isThere = selection && this.core.store.contains(entity) && selection.pool.has(entity.index);
    return isThere ? (selection.source.at(entity.index) as ValueOf<R>) : undefined;
  }

  /** Throws UsageError unless the entity has the component. */
  get<R extends Readable>(entity: Entity, component: R): ValueOf<R> {
    const selection = select(this.core, component);
    if (!selection) throw new UsageError(`${entity} has no ${nameOf(component)}: use world.find() or world.has()`);
    this.core.requireValue(entity, selection.pool, nameOf(component));
    return selection.source.at(entity.index) as ValueOf<R>;
  }

  /** Undefined unless this client has the entity, and it is alive. */
  entityWith(id: IdLike): Entity | undefined {
    const entity = this.core.entityWith(toInt64(toId(id)));
    return entity?.isAlive ? entity : undefined;
  }

  authority(entity: Entity, component: ComponentRef): Authority {
    const pool = this.core.channels.components.find(component)?.authority;
    return (this.core.store.contains(entity) && pool?.find(entity.index)) || 'NotAuthoritative';
  }

  /** Also true during a handover. */
  hasAuthority(entity: Entity, component: ComponentRef): boolean {
    return this.authority(entity, component) !== 'NotAuthoritative';
  }

  /** The value to change. The fields that differ are sent at the end of the frame, so call it again in each frame. */
  write<T = Untyped>(entity: Entity, component: ComponentRef<T>): T {
    const channel = this.core.channels.component(component);
    this.core.requireAuthority(channel, entity);
    return this.core.outbox.write(channel, entity) as T;
  }

  /** Replaces each field that `fields` has. Unlike `write()`, it copies them, and throws at once for a bad value. */
  set<T = Untyped>(entity: Entity, component: ComponentRef<T>, fields: Init<NoInfer<T>>): void {
    const { type } = this.core.channels.component(component);
    const checked = type.create(fields) as Value;
    const value = this.write(entity, component) as Value;
    for (const [property, given] of Object.entries(fields as object)) {
      // Only a field that can be unset takes undefined as a value.
      if (given !== undefined || checked[property] === undefined) value[property] = checked[property];
    }
  }

  /** Sends an event. This client must have authority over the event's component. */
  emit<T = Untyped>(entity: Entity, event: EventRef<T>, payload: Init<NoInfer<T>>, options: EmitOptions = {}): void {
    const { core } = this;
    const { type } = core.channels.event(event);
    const channel = core.channels.componentWithId(type.componentId)!;
    core.requireAuthority(channel, entity);
    const row = core.heldRow(channel, entity);
    if (!row) throw new UsageError('a local entity cannot emit an event');
    core.outbox.emit(row, type, type.encode(payload), options);
  }

  /** Sends a command, and returns the id that its item of CommandResponses will have. */
  readonly request = ((command: CommandRef, ...rest: unknown[]) => this.#send(command, rest)) as Send<'id'>;

  /** Like `request()`. The promise resolves just after the frame that has the response, and never rejects. */
  readonly ask = ((command: CommandRef, ...rest: unknown[]) => {
    let onResponse!: (response: unknown) => void;
    const response = new Promise((resolve) => (onResponse = resolve));
    this.#send(command, rest, onResponse);
    return response;
  }) as Send<'promise'>;

  /**
   * Makes the writes, events, requests and responses of `changes` take effect together or not at all. If it throws, they
   * are undone. Name an entity if `changes` writes it through a reference that an earlier group took.
   */
  atomically(changes: () => void, entities: readonly Entity[] = []): void {
    const { outbox, channels, store } = this.core;
    outbox.atomically(() => {
      for (const entity of entities.filter((each) => store.contains(each))) {
        for (const channel of channels.components.opened.values())
          if (channel.authority.has(entity.index)) outbox.write(channel, entity);
      }
      return changes();
    });
  }

  /** Keeps authority past the frame with LossImminent, until `releaseAuthority()` or the server's time limit. */
  delayHandover(entity: Entity, component: ComponentRef): void {
    this.#setHandoverDelayed(entity, component, true);
  }

  releaseAuthority(entity: Entity, component: ComponentRef): void {
    this.#setHandoverDelayed(entity, component, false);
  }

  /** Creates an entity that no other peer knows about, as in `createLocal(Position.of({ x: 1 }))`. */
  createLocal(...components: readonly ComponentValue[]): Entity {
    const checked = components.map(({ type, value }) => ({
      type,
      value: type.kind === 'local' ? value : (type.create(value) as unknown),
    }));
    for (const { type } of checked) select(this.core, type);
    const entity = this.core.store.create();
    for (const { type, value } of checked) this.add(entity, type, value);
    return entity;
  }

  /** Adds or replaces a local component, or any component of a local entity. Returns the value. */
  add<T>(entity: Entity, component: LocalType<T>, value: T): T;
  add<T = Untyped>(entity: Entity, component: ComponentRef<T>, value: Init<NoInfer<T>>): T;
  add(entity: Entity, component: LocalType<unknown> | ComponentRef, value: unknown): unknown;
  add(entity: Entity, component: LocalType<unknown> | ComponentRef, value: unknown): unknown {
    const { core } = this;
    if (!core.store.contains(entity))
      throw new UsageError(
        `cannot add ${nameOf(component)} through a missing or stale entity handle: check entity.alive first`,
      );
    if (typeof component === 'object' && component.kind === 'local') {
      core.localPool(component).set(entity.index, value);
      return value;
    }
    const channel = core.channels.component(component);
    if (entity.record) throw onlyTheServer('add a schema component to a replicated entity');
    channel.values.set(entity.index, channel.type.create(value) as Value);
    channel.authority.set(entity.index, 'Authoritative');
    return channel.values.at(entity.index);
  }

  /** Removes a local component, or any component of a local entity. Does nothing if it is not there. */
  remove(entity: Entity, component: LocalType<Untyped> | ComponentRef): void {
    if (!this.has(entity, component)) return;
    if (typeof component === 'object' && component.kind === 'local')
      return this.core.localPool(component).delete(entity.index);
    if (entity.record) throw onlyTheServer('remove a replicated component');
    const { values, authority } = this.core.channels.component(component);
    for (const pool of [values, authority]) pool.delete(entity.index);
  }

  /** Destroys a local entity. Does nothing for one that is not alive. */
  destroy(entity: Entity): void {
    if (!this.core.store.contains(entity) || !entity.isAlive) return;
    if (entity.record) throw onlyTheServer('destroy a replicated entity');
    if (entity === this.connection) throw new UsageError('the connection entity cannot be destroyed');
    this.core.store.destroy(entity);
  }

  /** Stops building ReceivedUpdates for a component. `Changed()` still works. */
  pollOnly(component: ComponentRef): void {
    this.core.channels.component(component).updates.isPollOnly = true;
  }

  /** Rounds a value in place, as sending does. It does nothing until the server has sent such a component. */
  round<T = Untyped>(component: ComponentRef<T>, value: T): T {
    const { binding, type } = this.core.channels.component(component);
    const copy = type.create(value) as Value;
    binding?.round(copy);
    assignMessage(type.structure, value as Value, copy);
    return value;
  }

  // These give a type by its name, for its `create()`, `encode()`, `decode()` and `toJson()`.

  component(name: string): ComponentType {
    return this.core.channels.component(name).type;
  }

  event(name: string): EventType {
    return this.core.channels.event(name).type;
  }

  command(name: string): CommandType {
    return this.core.channels.command(name).type;
  }

  /** The replicated entities, by id, as a world file has them. Values are rounded, as other peers have them. */
  toJson(): WorldJson {
    return worldToJson(this.core);
  }

  /** Hashes the replicated state, so that you can compare peers. */
  checksum(): bigint {
    return checksum(this.core);
  }

  #send(command: CommandRef, rest: unknown[], onResponse?: (response: unknown) => void): number {
    const channel = this.core.channels.command(command);
    const target = channel.type.target === 'server' ? 0n : (rest.shift() as Entity | IdLike);
    // A target that was just removed is no mistake: the response is NotFound.
    if (target instanceof Entity && target.isAlive && !target.record)
      throw new UsageError('a local entity cannot be sent a command');
    const id = target instanceof Entity ? (this.core.store.contains(target) ? target.id : 0n) : toId(target);
    return this.core.requests.open(channel, id, rest[0], rest[1] ?? {}, onResponse);
  }

  #setHandoverDelayed(entity: Entity, component: ComponentRef, isDelayed: boolean): void {
    // The time limit may have ended the handover already, which the caller could not have prevented.
    if (this.authority(entity, component) !== 'LossImminent') return;
    const row = this.core.heldRow(this.core.channels.component(component), entity);
    const handover = row && this.core.outbox.handovers.get(row);
    if (handover) handover.isDelayed = isDelayed;
  }
}

function onlyTheServer(action: string): UsageError {
  return new UsageError(`only the server can ${action}: send it a command, or use a local entity or a local component`);
}
