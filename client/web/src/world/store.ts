import { grown } from '../protobuf/bytes.js';
import { Entity } from './entity.js';

/** How long a pool's values last. */
export type Lifetime =
  | 'lasting'
  /** Until the end of the frame. */
  | 'temporary'
  /** The same, and they exist only while a frame runs. */
  | 'reactive';

const noSlots = new Int32Array(0);

/** A sparse set of one kind of value, by entity index. */
export class Pool<T = unknown> {
  size = 0;
  /** The entity index in each slot, or 0 for a hole. Holes keep a running query valid. */
  members = noSlots;
  slotCount = 0;
  /** By entity index: the slot, plus 1. */
  slots = noSlots;
  values: (T | undefined)[] = [];

  constructor(
    readonly store: Store,
    readonly lifetime: Lifetime = 'lasting',
    /** A query that needs this pool also matches removed entities. */
    readonly findsRemoved = lifetime === 'reactive',
  ) {}

  has(index: number): boolean {
    return index < this.slots.length && this.slots[index] !== 0;
  }

  /** The pool must have the entity. */
  at(index: number): T {
    return this.values[this.slots[index]! - 1]!;
  }

  find(index: number): T | undefined {
    return this.has(index) ? this.at(index) : undefined;
  }

  set(index: number, value: T): void {
    const slot = this.has(index) ? this.slots[index]! - 1 : this.append(index);
    this.values[slot] = value;
  }

  delete(index: number): void {
    if (!this.has(index)) return;
    const slot = this.slots[index]! - 1;
    this.slots[index] = this.members[slot] = 0;
    this.values[slot] = undefined;
    this.size--;
  }

  clear(): void {
    const { slots, members, values, slotCount } = this;
    for (let slot = 0; slot < slotCount; slot++) {
      slots[members[slot]!] = 0;
      values[slot] = undefined;
    }
    this.size = this.slotCount = 0;
  }

  /** Takes an empty pool out of the store's list, until it has a value again. */
  release(): void {
    if (this.slots.length !== 0) this.store.pools.splice(this.store.pools.indexOf(this), 1);
    this.slots = noSlots;
  }

  /** A copy, so the caller may change the pool. */
  entities(): Entity[] {
    const entities: Entity[] = [];
    for (let slot = 0; slot < this.slotCount; slot++) {
      if (this.members[slot] !== 0) entities.push(this.store.entities[this.members[slot]!]!);
    }
    return entities;
  }

  /** Closes the holes once there are many, and keeps the order. */
  tidy(): void {
    if (4 * this.size >= 3 * this.slotCount) return;
    const members = new Int32Array(this.size + 16);
    const values: (T | undefined)[] = [];
    for (let slot = 0; slot < this.slotCount; slot++) {
      const index = this.members[slot]!;
      if (index === 0) continue;
      members[values.length] = index;
      this.slots[index] = values.push(this.values[slot]);
    }
    this.members = members;
    this.values = values;
    this.slotCount = this.size;
  }

  /** Makes room for this many more values, of any of the entities that exist. */
  protected reserve(count: number): void {
    if (this.slots.length < this.store.entities.length) {
      if (this.slots.length === 0) this.store.pools.push(this);
      this.slots = grown(this.slots, Math.ceil(1.5 * this.store.entities.length));
    }
    if (this.slotCount + count > this.members.length)
      this.members = grown(this.members, 2 * this.slotCount + count + 16);
  }

  /** Returns the new slot, whose value the caller must set. */
  protected append(index: number): number {
    this.reserve(1);
    this.members[this.slotCount] = index;
    this.size++;
    return (this.slots[index] = ++this.slotCount) - 1;
  }
}

/** Holds reactive components until the next frame begins. */
export class Queue<Item> {
  readonly pool: Pool<Item | Item[]>;
  #owners: Entity[] = [];
  #items: Item[] = [];

  /** Unless the component is a list, an entity gets only its first item. */
  constructor(
    readonly store: Store,
    readonly isList: boolean,
  ) {
    this.pool = new Pool(store, 'reactive');
  }

  get length(): number {
    return this.#items.length;
  }

  post(entity: Entity, item: Item): void {
    if (this.#owners.push(entity) === 1) this.store.scheduled.add(this);
    this.#items.push(item);
  }

  publish(): void {
    const { pool } = this;
    this.#owners.forEach(({ index }, position) => {
      const item = this.#items[position]!;
      if (index === 0) return;
      if (!pool.has(index)) pool.set(index, this.isList ? [item] : item);
      else if (this.isList) (pool.at(index) as Item[]).push(item);
    });
    this.#owners = [];
    this.#items = [];
  }

  forgetDestroyed(): void {
    this.#items = this.#items.filter((_, position) => this.#owners[position]!.index !== 0);
    this.#owners = this.#owners.filter(({ index }) => index !== 0);
  }
}

/** A world's entities and pools. */
export class Store {
  /** By index. No entity has index 0. */
  readonly entities: (Entity | undefined)[] = [undefined];
  /** Those that have ever had a value. */
  readonly pools: Pool[] = [];
  readonly scheduled = new Set<Queue<unknown>>();
  readonly #free: number[] = [];

  create(): Entity {
    const entity = new Entity(this.#free.pop() ?? this.entities.length);
    return (this.entities[entity.index] = entity);
  }

  /** False for a stale handle, and for one of another world. */
  contains(entity: Entity | undefined): entity is Entity {
    return entity instanceof Entity && this.entities[entity.index] === entity;
  }

  destroy(entity: Entity): void {
    for (let pool = 0; pool < this.pools.length; pool++) this.pools[pool]!.delete(entity.index);
    this.entities[entity.index] = undefined;
    this.#free.push(entity.index);
    entity.index = 0;
    entity.isAlive = false;
  }

  publish(): void {
    if (this.scheduled.size === 0) return;
    for (const queue of this.scheduled) queue.publish();
    this.scheduled.clear();
  }

  /** Removes the reactive and temporary components. */
  clean(): void {
    const { pools } = this;
    for (let index = 0; index < pools.length; index++) {
      const pool = pools[index]!;
      if (pool.slotCount === 0) continue;
      if (pool.lifetime !== 'lasting') pool.clear();
      else if (pool.size !== pool.slotCount) pool.tidy();
    }
  }
}
