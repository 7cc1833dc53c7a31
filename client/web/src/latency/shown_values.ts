import type { ChangeSet } from '../replica/replica.js';
import type { Value } from '../schema/fields.js';
import { defaultMessage } from '../schema/values.js';
import type { Binding } from '../world/binding.js';
import type { ComponentChannel } from '../world/channels.js';
import type { Core } from '../world/core.js';
import type { Entity } from '../world/entity.js';
import { passes } from '../world/query.js';
import { Pool } from '../world/store.js';
import type { QueryTerm } from '../world/terms.js';
import type { State } from './blender.js';
import { Interpolator, type InterpolationRules } from './interpolator.js';
import type { Prediction } from './terms.js';

/** Whether an entity's change in a tick must snap. */
type MustSnap = (entity: Entity, tick: number) => boolean;

interface Entry {
  readonly entity: Entity;
  interpolator: Interpolator;
  /** The value is not shown in this interval of view ticks, nor from `removedAt` on. */
  hiddenFrom: number;
  hiddenUntil: number;
  removedAt: number;
  /** The tick of the latest addition, removal or teleport. */
  lastBreak: number;
  /** What Interpolated has, while it is shown. */
  shown: State | undefined;
}

/** Keeps Interpolated of one component up to date. */
export class ShownValues {
  readonly #core: Core;
  readonly #entries: Pool<Entry>;
  #frameDt = 0;

  constructor(
    core: Core,
    readonly channel: ComponentChannel,
    readonly rules: InterpolationRules,
    readonly filters: readonly QueryTerm[],
    readonly delaysLifetime: boolean,
  ) {
    this.#core = core;
    this.#entries = new Pool(core.store);
  }

  /** Adds Interpolated if it is missing, and returns its value. */
  show({ index }: Entity): Value {
    const { interpolated, type } = this.channel;
    if (!interpolated.has(index)) interpolated.set(index, defaultMessage(type.structure));
    return interpolated.at(index);
  }

  hide({ index }: Entity): void {
    this.channel.interpolated.delete(index);
  }

  isShown({ index }: Entity): boolean {
    return this.#entries.find(index)?.shown !== undefined;
  }

  lastBreak({ index }: Entity): number {
    return this.#entries.find(index)?.lastBreak ?? 0;
  }

  predictionOf({ index }: Entity): Prediction<Value> | undefined {
    return this.channel.predicted.find(index) as Prediction<Value> | undefined;
  }

  observe(changes: ChangeSet, mustSnap?: MustSnap): void {
    const { binding } = this.channel;
    if (!binding) return;
    const { table } = binding;
    const { count, places, removed, added, longestSteps } = table.changes;
    const entityAt = (place: number): Entity => this.#core.store.entities[table.records[place]!.index]!;
    for (const place of places.subarray(0, count))
      this.#observeValue(binding, place, changes.tick, longestSteps.get(place) ?? 0, mustSnap);
    for (const place of removed) this.#observeRemoval(entityAt(place).index, changes.tick);
    for (const place of added) this.#observeAddition(entityAt(place), binding.values[place]!, changes);
    // The server may have refused the last writes.
    for (const { row } of changes.authorityChanges)
      if (row.table === table) this.#observeValue(binding, row.place, changes.tick, 0, mustSnap);
    for (const { record } of changes.removedEntities) this.#observeRemoval(record.index, changes.tick);
  }

  /** Shows a new entity at once, from its present value. */
  startIfPicked(entity: Entity): void {
    if (this.channel.values.has(entity.index) && passes(this.#core, this.filters)(entity)) this.#start(entity);
  }

  beginFrame(dt: number): void {
    this.#frameDt = dt;
    this.#eachEntry((entry) => {
      if (entry.removedAt === -Infinity) this.#erase(entry);
      else if (entry.removedAt !== Infinity && !entry.entity.isAlive) this.#core.kept.add(entry.entity);
    });
    this.#startMissing();
  }

  /** Follows the filters, and reads the values that this client writes or predicts. */
  takeLocalValues(): void {
    const isPicked = passes(this.#core, this.filters);
    const { values } = this.channel;
    this.#eachEntry((entry) => {
      const { entity, interpolator } = entry;
      if (entry.removedAt !== Infinity) return entry.shown || isPicked(entity) ? undefined : this.#erase(entry);
      if (!entity.isAlive || !values.has(entity.index) || !isPicked(entity)) return this.#erase(entry);
      const local = this.#localValue(entity);
      if (local) {
        interpolator.setLocal(this.#readLocal(local, interpolator), this.predictionOf(entity)?.teleported);
        entry.hiddenUntil = -Infinity;
      } else if (interpolator.isLocal) {
        interpolator.setRemote(this.#serverTick, this.rules.blender.read(values.at(entity.index)));
      }
    });
    this.#startMissing();
  }

  draw(dt: number, alpha: number): void {
    const view = this.rules.clock.viewTick;
    this.#eachEntry((entry) => {
      if (view + entry.interpolator.lead >= entry.removedAt) {
        this.#erase(entry);
      } else if (view < entry.hiddenFrom || view >= entry.hiddenUntil) {
        this.#showState(entry, entry.interpolator.draw(dt, alpha));
      } else if (entry.shown) {
        entry.shown = undefined;
        this.hide(entry.entity);
      }
    });
  }

  clear(): void {
    this.#eachEntry((entry) => this.#erase(entry));
    this.#entries.release();
  }

  get #serverTick(): number {
    return this.#core.projection?.replica.tick ?? 0;
  }

  #eachEntry(visit: (entry: Entry) => void): void {
    const { values, slotCount } = this.#entries;
    for (let slot = 0; slot < slotCount; slot++) {
      const entry = values[slot];
      if (entry) visit(entry);
    }
  }

  #localValue(entity: Entity): Value | undefined {
    const { authority, values } = this.channel;
    return this.predictionOf(entity)?.smoothed ?? (authority.has(entity.index) ? values.at(entity.index) : undefined);
  }

  /** A write that is not valid is undone at the end of the frame, with an error in the log. */
  #readLocal(value: Value, interpolator: Interpolator): State {
    try {
      return this.rules.blender.read(value);
    } catch {
      return interpolator.track.latest;
    }
  }

  #showState(entry: Entry, state: State): void {
    this.rules.blender.write(state, this.show(entry.entity), entry.shown);
    entry.shown = state;
  }

  #insert(entity: Entity, tick: number, value: Value, isLocal: boolean): Entry {
    const interpolator = new Interpolator(this.rules, tick, this.rules.blender.read(value), isLocal);
    const times = { hiddenFrom: -Infinity, hiddenUntil: -Infinity, removedAt: Infinity, lastBreak: 0 };
    const entry: Entry = { entity, interpolator, ...times, shown: undefined };
    this.#entries.set(entity.index, entry);
    return entry;
  }

  #erase({ entity, shown }: Entry): void {
    if (shown) this.hide(entity);
    this.#entries.delete(entity.index);
  }

  #start(entity: Entity): void {
    const local = this.#localValue(entity);
    const entry = this.#insert(
      entity,
      this.#serverTick,
      local ?? this.channel.values.at(entity.index),
      local !== undefined,
    );
    this.#showState(entry, entry.interpolator.track.latest);
  }

  #startMissing(): void {
    const isPicked = passes(this.#core, this.filters);
    const { members, slotCount } = this.channel.values;
    for (let slot = 0; slot < slotCount; slot++) {
      const entity = this.#entries.has(members[slot]!) ? undefined : this.#core.store.entities[members[slot]!];
      if (entity?.isAlive && isPicked(entity)) this.#start(entity);
    }
  }

  #observeValue(
    { table, values }: Binding,
    place: number,
    tick: number,
    longestStep: number,
    mustSnap?: MustSnap,
  ): void {
    const entry = this.#entries.find(table.records[place]!.index);
    // After this client has released a row, its own last writes are still on their way back.
    if (!entry || entry.interpolator.isLocal || table.heldRows.has(place)) return;
    const { interpolator, entity } = entry;
    const { end } = interpolator.track;
    const interval = table.intervals[place]!;
    const snaps = mustSnap?.(entity, tick) ?? false;
    const timing = { interval: interval >> 1, isMerged: (interval & 1) !== 0, longestStep, snaps };
    interpolator.receive(tick, this.rules.blender.read(values[place]!), timing);
    if (interpolator.track.teleportsAfter(end)) entry.lastBreak = tick;
  }

  #observeAddition(entity: Entity, value: Value, { tick, message }: ChangeSet): void {
    let entry = this.#entries.find(entity.index);
    const isInitial = !this.#core.projection!.replica.isSynchronized || message.synchronized;
    // The initial state is shown at once, when the frame begins.
    if (!entry && (!this.delaysLifetime || isInitial)) return;
    if (!entry) {
      entry = this.#insert(entity, tick, value, false);
      entry.hiddenUntil = tick;
    } else if (entry.removedAt === Infinity) {
      entry.interpolator.takeOver(tick, this.rules.blender.read(value), this.#frameDt);
    } else if (entry.removedAt === -Infinity) {
      entry.interpolator = new Interpolator(this.rules, tick, this.rules.blender.read(value), false);
    } else {
      const timing = { interval: 1, isMerged: false, longestStep: 0, snaps: true };
      entry.interpolator.receive(tick, this.rules.blender.read(value), timing);
      entry.hiddenFrom = entry.removedAt;
      entry.hiddenUntil = tick;
    }
    entry.removedAt = Infinity;
    entry.lastBreak = tick;
  }

  #observeRemoval(index: number, tick: number): void {
    const entry = this.#entries.find(index);
    if (entry?.removedAt !== Infinity) return;
    const { isLocal, track } = entry.interpolator;
    entry.removedAt = this.delaysLifetime && !isLocal ? Math.max(tick, track.end) : -Infinity;
    entry.lastBreak = tick;
  }
}
