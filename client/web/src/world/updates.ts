import { grown } from '../protobuf/bytes.js';
import { isScalar, type Field, type Structure, type Value } from '../schema/fields.js';
import type { Immutable } from '../schema/types.js';
import { copyField, copyItem, sameValue } from '../schema/values.js';
import type { Binding } from './binding.js';
import { Pool, type Store } from './store.js';

export interface MapUpdate<Key, Item> {
  readonly set: ReadonlyMap<Key, Immutable<Item>>;
  readonly erased: readonly Key[];
}

/** What another peer changed in a component in one tick. */
export interface Update<T> {
  readonly serverTick: number;
  /** Has a property for each field that changed. For a field that became unset, its value is undefined. */
  readonly changes: unknown extends T
    ? T
    : {
        readonly [Property in keyof T]?: T[Property] extends Map<infer Key, infer Item>
          ? MapUpdate<Key, Item>
          : Immutable<T[Property]>;
      };
}

/** The members from this one on share a bit of the mask, so the pool lists them. */
export const firstListedMember = 30;
export const bitOf = (member: number): number => 1 << Math.min(member, firstListedMember);

/**
 * The components that have been updated since the last frame. Its values are the components themselves.
 *
 * An update is only a mask and a tick until the game asks for it, or the value is about to change again. So a frame
 * with one tick allocates nothing.
 */
export class UpdatePool extends Pool<Value> {
  /** Keeps one update for each entity, with the net change. */
  isPollOnly = false;
  #masks = new Int32Array(0);
  #ticks = new Float64Array(0);
  /** By slot: the updates that have been built. */
  readonly #lists: (Update<unknown>[] | undefined)[] = [];
  #hasLists = false;
  /** The members that the type's picker copies. */
  #pickedMask = 0;
  /** By entity index, for the update that has not been built: each changed map or listed member's earlier value. */
  readonly #before = new Map<number, Map<number, unknown>>();

  constructor(
    store: Store,
    readonly type: Structure,
  ) {
    super(store, 'reactive');
    type.members.slice(0, firstListedMember).forEach((field, member) => {
      if (field.shape === 'plain' && isScalar(field)) this.#pickedMask |= 1 << member;
    });
  }

  /** Call it before changing the value. */
  post(index: number, value: Value, mask: number, tick: number, merges: boolean): void {
    let slot: number;
    if (this.has(index)) {
      slot = this.slots[index]! - 1;
      if (!merges && !this.isPollOnly && this.#ticks[slot] !== tick) this.build(index);
      this.#masks[slot]! |= mask;
    } else {
      slot = this.append(index);
      this.values[slot] = value;
      this.#masks[slot] = mask;
    }
    this.#ticks[slot] = tick;
  }

  /** Posts the rows that a table's tick has updated, except echoes. */
  postRows({ table, handles, values: rowValues, channel }: Binding, tick: number, merges: boolean): void {
    const { places, masks: rowMasks, count } = table.changes;
    if (count === 0) return;
    this.reserve(count);
    const { slots, members, values } = this;
    const masks = this.#masks;
    const ticks = this.#ticks;
    // A component that no frame has shown gets no updates: ComponentAdded shows its final value.
    const unseen = channel.arrivals.size === 0 ? undefined : channel.arrivals;
    let slot = this.slotCount;
    for (let row = 0; row < count; row++) {
      const place = places[row]!;
      const mask = rowMasks[row]!;
      const index = handles[place]!;
      if (index < 0 || mask === 0 || unseen?.has(index)) continue;
      if (slots[index] !== 0) {
        this.post(index, rowValues[place]!, mask, tick, merges);
        continue;
      }
      members[slot] = index;
      values[slot] = rowValues[place];
      masks[slot] = mask;
      ticks[slot] = tick;
      slots[index] = ++slot;
    }
    this.size += slot - this.slotCount;
    this.slotCount = slot;
  }

  /** Call it after post(), before changing a map or a listed member. */
  noteMember(index: number, member: number): void {
    const field = this.type.members[member]!;
    if (!this.has(index) || (!field.entry && member < firstListedMember)) return;
    const before = this.#before.get(index) ?? new Map<number, unknown>();
    this.#before.set(index, before);
    if (!before.has(member)) before.set(member, this.at(index)[field.property]);
  }

  /** Builds the entity's latest update, if it has not been built, and returns all of them. */
  build(index: number): readonly Update<unknown>[] {
    const slot = this.slots[index]! - 1;
    const mask = this.#masks[slot]!;
    const list = this.#lists[slot];
    if (list && mask === 0) return list;
    const { members, picker } = this.type;
    const value = this.values[slot]!;
    const before = this.#before.size === 0 ? undefined : this.#before.get(index);
    const changes: Value = {};
    picker?.(changes, value, mask);
    const rest = picker ? mask & ~this.#pickedMask : mask;
    for (let member = 0; rest !== 0 && member < members.length; member++) {
      if (member < firstListedMember ? (rest & (1 << member)) === 0 : !before?.has(member)) continue;
      const field = members[member]!;
      const now = value[field.property];
      changes[field.property] = typeof now === 'object' ? this.#describe(field, now, before?.get(member)) : now;
    }
    const update = { serverTick: this.#ticks[slot]!, changes };
    this.#masks[slot] = 0;
    this.#hasLists = true;
    if (before) this.#before.delete(index);
    list?.push(update);
    return list ?? (this.#lists[slot] = [update]);
  }

  override delete(index: number): void {
    if (!this.has(index)) return;
    this.#lists[this.slots[index]! - 1] = undefined;
    if (this.#before.size !== 0) this.#before.delete(index);
    super.delete(index);
  }

  override clear(): void {
    if (this.#hasLists) this.#lists.fill(undefined, 0, this.slotCount);
    if (this.#before.size !== 0) this.#before.clear();
    this.#hasLists = false;
    super.clear();
  }

  protected override reserve(count: number): void {
    super.reserve(count);
    const { length } = this.members;
    while (this.values.length < length) this.values.push(undefined);
    if (this.#masks.length >= length) return;
    while (this.#lists.length < length) this.#lists.push(undefined);
    this.#masks = grown(this.#masks, length);
    this.#ticks = grown(this.#ticks, length);
  }

  /** Each hole is a component that a frame has shown, so there cannot be many. */
  override tidy(): void {}

  #describe(field: Field, value: unknown, before: unknown): unknown {
    if (!field.entry) return copyField(this.type, field, value);
    const now = value as Map<unknown, unknown>;
    const old = before instanceof Map ? before : now;
    const set = new Map<unknown, unknown>();
    for (const [key, item] of now)
      if (!sameValue(old.get(key), item)) set.set(key, copyItem(this.type.name, field, item));
    return { set, erased: [...old.keys()].filter((key) => !now.has(key)) };
  }
}
