import { SpawnOrigin } from '../generated/mayfly/standard.mayfly.js';
import { ascending } from '../protobuf/int64.js';
import type { ChangeSet, Replica } from '../replica/replica.js';
import type { EntityRecord, Table } from '../replica/table.js';
import { sameValue } from '../schema/values.js';
import { Binding } from './binding.js';
import type { Core } from './core.js';
import type { Entity } from './entity.js';
import { applyUpdates, decodeRows, releaseRow, type DecodedRows } from './table_applier.js';
import { PredictedSpawn, type PredictedSpawnInfo } from './terms.js';
import { TickMessages, type DecodedEvent } from './tick_messages.js';

/** An update can take one bit on the wire and a hundred bytes in a list. */
const updateBytes = 128;
const entityBytes = 512;

/** Applies one connection's ticks to the world. Values change at once, and reactive components wait for a frame. */
export class Projection {
  readonly bindings = new Map<Table, Binding>();
  readonly #core: Core;
  /** The rows that the tick has removed. Observers may still read their values. */
  readonly #vacated: Binding[] = [];
  readonly #vacatedPlaces: number[] = [];

  constructor(
    core: Core,
    readonly replica: Replica,
  ) {
    this.#core = core;
    replica.onTable = (table) => {
      const channel = core.channels.componentWithId(table.layout.type.id);
      if (channel) this.bindings.set(table, (channel.binding = new Binding(table, channel)));
    };
  }

  entityOf(record: EntityRecord): Entity {
    return this.#core.store.entities[record.index]!;
  }

  /** Throws before the world has changed, if a value is malformed or too large. `merges` is as in UpdatePool. */
  apply(changes: ChangeSet, merges: boolean): void {
    const core = this.#core;
    const { decoder, tick, addedEntities, removedEntities } = changes;
    const envelopeBytes = decoder.bytes;
    const tables: DecodedRows[] = [];
    for (let index = 0; index < changes.tables.length; index++) {
      const table = changes.tables[index]!;
      const binding = this.bindings.get(table);
      if (binding) tables.push(decodeRows(binding, decoder, this.replica.budget));
      core.frameBytes += table.changes.count * updateBytes;
    }
    const messages = changes.hasMessages ? new TickMessages(core, this, changes) : undefined;
    core.frameBytes += decoder.bytes - envelopeBytes + addedEntities.length * entityBytes;

    if (addedEntities.length !== 0) this.#addEntities(addedEntities, messages?.events ?? []);
    for (let index = 0; index < tables.length; index++) this.#applyTable(tables[index]!, tick, merges);
    messages?.apply(merges);
    for (let index = 0; index < removedEntities.length; index++) this.#removeEntity(removedEntities[index]!);
    if (core.observers.size !== 0) for (const observer of core.observers) observer.observe(changes);
    while (this.#vacated.length !== 0) this.#vacated.pop()!.values[this.#vacatedPlaces.pop()!] = undefined;
  }

  #removeEntity({ record, reason }: ChangeSet['removedEntities'][number]): void {
    const core = this.#core;
    const entity = this.entityOf(record);
    let bytes = entityBytes;
    for (let row = 0; row < record.tables.length; row++)
      bytes += this.#removeRow(record.tables[row]!, record.places[row]!, entity);
    // One that no frame has shown is kept only for its events.
    if (core.entityAdded.has(entity.index) && !core.unseen.has(entity)) core.queuedBytes += bytes;
    core.retire(entity, reason);
  }

  /** Removes every replicated entity. It does not read the replica, which a rejected tick leaves partly updated. */
  removeAll(): void {
    const core = this.#core;
    const entities = core.replicatedEntities();
    for (const { channel } of [...this.bindings.values()].sort((a, b) => a.channel.type.id - b.channel.type.id)) {
      const owners = channel.values.entities().filter(({ record, isAlive }) => record && isAlive);
      for (const entity of owners.sort((a, b) => ascending(a.record!.id, b.record!.id)))
        core.postRemoval(channel, entity);
      channel.binding = undefined;
    }
    for (const entity of entities) core.retire(entity, 'Disconnected');
  }

  #addEntities(records: readonly EntityRecord[], events: readonly DecodedEvent[]): void {
    const core = this.#core;
    const spawns = core.localPool<PredictedSpawnInfo>(PredictedSpawn);
    if (spawns.size === 0) return records.forEach((record) => core.addReplicated(record));
    const predicted = new Map<EntityRecord, Entity>();
    for (const { record, channel, value } of events) {
      if (channel.type !== SpawnOrigin) continue;
      for (const entity of spawns.entities()) {
        const { origin, kind } = spawns.at(entity.index);
        const isAlike = kind === 0 || record.placeIn(this.replica.tables.get(kind)) >= 0;
        if (entity.isAlive && isAlike && sameValue(origin, value)) predicted.set(record, entity);
      }
    }
    for (const record of records) {
      const local = predicted.get(record);
      if (!local || !spawns.has(local.index)) {
        core.addReplicated(record);
        continue;
      }
      spawns.delete(local.index);
      for (const { values, authority } of core.channels.components.opened.values()) {
        values.delete(local.index);
        authority.delete(local.index);
      }
      core.addReplicated(record, local);
    }
  }

  #applyTable(rows: DecodedRows, tick: number, merges: boolean): void {
    const { binding } = rows;
    const { table, channel } = binding;
    applyUpdates(rows, tick, merges);
    if (table.changes.removed.length + table.changes.added.length === 0) return;
    for (const place of table.changes.removed) {
      const entity = this.entityOf(table.records[place]!);
      this.#removeRow(table, place, entity);
      for (const pool of [channel.values, channel.updates, channel.arrivals]) pool.delete(entity.index);
    }
    table.changes.added.forEach((place, position) => {
      const { index } = table.records[place]!;
      binding.handles[place] = index;
      channel.values.set(index, (binding.values[place] = rows.added[position]!));
      channel.arrivals.set(index, true);
    });
    if (channel.arrivals.size !== 0) this.#core.arriving.add(channel);
  }

  /** Returns the memory of the row's value. */
  #removeRow(table: Table, place: number, entity: Entity): number {
    const binding = this.bindings.get(table);
    if (!binding) return 0;
    this.#core.postRemoval(binding.channel, entity);
    this.#vacated.push(binding);
    this.#vacatedPlaces.push(place);
    return releaseRow(binding, place, this.replica.budget);
  }
}
