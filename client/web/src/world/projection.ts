import { MalformedError, UsageError } from '../errors.js';
import { SpawnOrigin } from '../generated/mayfly/standard.mayfly.js';
import { printable } from '../protobuf/bytes.js';
import { ascending } from '../protobuf/int64.js';
import type { HeldRow } from '../replica/held_rows.js';
import type { ChangeSet, Replica } from '../replica/replica.js';
import type { EntityRecord, Row, Table } from '../replica/table.js';
import type { Value } from '../schema/fields.js';
import { expandFloats } from '../schema/rounded_floats.js';
import { memberKey } from '../schema/schema.js';
import { assignMessage, sameValue } from '../schema/values.js';
import { Binding, parentOf, type Leaf } from './binding.js';
import type { EventChannel } from './channels.js';
import type { Core } from './core.js';
import type { Entity } from './entity.js';
import { applyUpdates, decodeRows, releaseRow, type DecodedRows } from './table_applier.js';
import { PredictedSpawn, type PredictedSpawnInfo } from './terms.js';
import { bitOf } from './updates.js';

/** An update can take one bit on the wire and a hundred bytes in a list. */
const updateBytes = 128;
const entityBytes = 512;

interface DecodedEvent {
  readonly record: EntityRecord;
  readonly channel: EventChannel;
  readonly value: Value;
}

/** Applies one connection's ticks to the world. Values change at once, and reactive components wait for a frame. */
export class Projection {
  readonly bindings = new Map<Table, Binding>();
  readonly #core: Core;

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
    const { decoder, message, tick } = changes;
    const envelopeBytes = decoder.bytes;
    const tables: DecodedRows[] = [];
    for (const table of changes.tables) {
      const binding = this.bindings.get(table);
      if (binding) tables.push(decodeRows(binding, decoder, this.replica.budget));
      core.frameBytes += table.changes.count * updateBytes;
    }
    const load = (row: HeldRow, values: Row): Value | undefined => this.bindings.get(row.table)?.load(values, decoder);
    const losses = changes.authorityChanges.map(({ row, authority }) =>
      authority === 'NotAuthoritative' ? load(row, row.table.row(row.place)) : undefined,
    );
    const corrected = changes.corrections.map(({ row, values }) => load(row, values));
    const rowBytes = decoder.bytes;
    const events = this.#decodeEvents(changes);
    const requests = core.inbox.decode(message.requests, decoder);
    const responses = core.requests.decode(message.responses, decoder);
    core.queuedBytes += decoder.bytes - rowBytes;
    core.frameBytes += decoder.bytes - envelopeBytes + changes.addedEntities.length * entityBytes;

    this.#addEntities(changes.addedEntities, events);
    for (const rows of tables) this.#applyTable(rows, tick, merges);
    changes.authorityChanges.forEach(({ row, authority }, position) => {
      const binding = this.bindings.get(row.table);
      const { index } = row.record;
      if (authority === 'LossImminent') core.outbox.handovers.set(row, { isSeen: false, isDelayed: false });
      if (!binding) return;
      const servers = losses[position];
      if (servers) this.#converge(row, row.table.row(row.place), servers, tick, merges);
      if (servers) assignMessage(binding.channel.type.structure, binding.values[row.place]!, servers);
      binding.handles[row.place] = servers ? index : -index;
      core.setAuthority(binding.channel, this.entityOf(row.record), authority);
    });
    changes.corrections.forEach(({ row, values }, position) => {
      const servers = corrected[position];
      if (servers) this.#converge(row, values, servers, tick, merges);
    });
    this.#postRefusals(changes);
    for (const { record, channel, value } of events) {
      const entity = this.entityOf(record);
      channel.events.post(entity, value);
      channel.ticks.post(entity, tick);
      core.unseen.delete(entity);
    }
    core.inbox.add(requests);
    for (const response of responses) core.requests.resolve(response);
    for (const { record, reason } of changes.removedEntities) {
      const entity = this.entityOf(record);
      let bytes = entityBytes;
      record.tables.forEach((table, position) => (bytes += this.#removeRow(table, record.places[position]!, entity)));
      if (core.entityAdded.has(entity.index) && !core.unseen.has(entity)) core.queuedBytes += bytes;
      core.retire(entity, reason);
    }
    for (const observer of core.observers) observer.observe(changes);
    this.#forgetRemovedValues(changes);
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

  #decodeEvents({ message, decoder }: ChangeSet): DecodedEvent[] {
    const events: DecodedEvent[] = [];
    for (const { entity, component, event, payload } of message.events) {
      const servers = this.replica.schema.events.get(memberKey(component, event));
      const bytes = servers ? expandFloats({ type: servers.structure, isEvent: true }, payload) : payload;
      const channel = this.#core.channels.eventWithId(component, event);
      const value = channel && decoder.decode(channel.type.structure, bytes);
      if (value) events.push({ record: this.replica.entities.get(entity)!, channel, value });
    }
    return events;
  }

  #addEntities(records: readonly EntityRecord[], events: readonly DecodedEvent[]): void {
    if (records.length === 0) return;
    const core = this.#core;
    const spawns = core.localPool<PredictedSpawnInfo>(PredictedSpawn);
    const predicted = new Map<EntityRecord, Entity>();
    for (const { record, channel, value } of spawns.size === 0 ? [] : events) {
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
    return releaseRow(binding, place, this.replica.budget);
  }

  #forgetRemovedValues({ tables, removedEntities }: ChangeSet): void {
    const forget = (table: Table, place: number): void =>
      void this.bindings.get(table)?.values.fill(undefined, place, place + 1);
    for (const table of tables) for (const place of table.changes.removed) forget(table, place);
    for (const { record } of removedEntities) record.tables.forEach((table, at) => forget(table, record.places[at]!));
  }

  /** Updates the leaves in which the world's value differs from `values`, and leaves the others unrounded. */
  #converge({ table, place, record }: HeldRow, values: Row, servers: Value, tick: number, merges: boolean): void {
    const binding = this.bindings.get(table)!;
    const { updates, arrivals, type } = binding.channel;
    const value = binding.values[place]!;
    let leaves: Leaf[];
    try {
      const { columns, blobs } = binding.compare(value, values);
      leaves = [...columns.keys()].map((index) => binding.columns[index]!);
      for (const index of blobs.keys()) leaves.push(binding.blobs[index]!);
    } catch (error) {
      // A value that cannot be encoded cannot be compared either.
      if (!(error instanceof UsageError || error instanceof MalformedError)) throw error;
      return assignMessage(type.structure, value, servers);
    }
    for (const leaf of leaves) {
      if (!arrivals.has(record.index)) updates.post(record.index, value, bitOf(leaf.member), tick, merges);
      updates.noteMember(record.index, leaf.member);
      parentOf(value, leaf)[leaf.field.property] = parentOf(servers, leaf)[leaf.field.property];
    }
  }

  #postRefusals({ message }: ChangeSet): void {
    for (const refusal of message.refusals) {
      const record = this.replica.entities.get(refusal.entity);
      const channel = this.#core.channels.componentWithId(refusal.component);
      const reason = printable(refusal.reason);
      if (!record || !channel) continue;
      channel.refusals.post(this.entityOf(record), { reason });
      this.#core.queuedBytes += 2 * reason.length;
      if (reason)
        this.#core.warn(`the server refused a write to ${channel.type.name} of entity ${record.id}: ${reason}`);
    }
  }
}
