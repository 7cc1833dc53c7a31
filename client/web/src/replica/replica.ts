import { check } from '../errors.js';
import * as wire from '../generated/mayfly/wire.mayfly.js';
import { addWrapping, type Int64 } from '../protobuf/int64.js';
import type { Decoder } from '../schema/decode.js';
import type { Layout } from '../schema/layout.js';
import type { Schema } from '../schema/schema.js';
import { MemoryBudget } from './budget.js';
import { HeldRows, type HeldRow } from './held_rows.js';
import { authorities, commandStatuses, envelopeDecoder } from './messages.js';
import type { Authority, RemovalReason, Tick } from './messages.js';
import { applyComponentChanges } from './rows.js';
import { EntityRecord, Table, type Row } from './table.js';

/** An entity's record, handle and map entries. */
const entityBytes = 512;
/** Each table makes the world index every entity a few times more. */
const bytesPerEntityAndTable = 24;

/** What one tick did. The replica is already up to date, and removed rows stay readable until `finish()`. */
export interface ChangeSet {
  readonly tick: number;
  readonly message: Tick;
  readonly addedEntities: readonly EntityRecord[];
  /** Each has its own `changes`. */
  readonly tables: readonly Table[];
  readonly authorityChanges: readonly { readonly row: HeldRow; readonly authority: Authority }[];
  /** The values to which rows that this client writes must be reset, because the server refused a write. */
  readonly corrections: readonly { readonly row: HeldRow; readonly values: Row }[];
  readonly removedEntities: readonly { readonly record: EntityRecord; readonly reason: RemovalReason }[];
  /** For the game's values in this tick. It has counted the message itself. */
  readonly decoder: Decoder;
}

export interface ReplicaLimits {
  readonly maxWorldBytes: number;
  readonly maxListEntries: number;
}

/** One connection's copy of the server's world, as rows. After an error it is partly updated, and unusable. */
export class Replica {
  tick = 0;
  isSynchronized = false;
  readonly entities = new Map<Int64, EntityRecord>();
  /** By component id. */
  readonly tables = new Map<number, Table>();
  readonly heldRows = new HeldRows();
  readonly budget: MemoryBudget;
  /** Called when a component is first used, before any row is stored. */
  onTable: (table: Table) => void = () => {};
  #indexBytes = 0;

  constructor(
    readonly schema: Schema,
    readonly layouts: ReadonlyMap<number, Layout>,
    readonly limits: ReplicaLimits,
  ) {
    this.budget = new MemoryBudget(limits.maxWorldBytes);
  }

  findHeld(entity: Int64, componentId: number): HeldRow | undefined {
    const table = this.tables.get(componentId);
    return table?.heldRows.get(this.entities.get(entity)?.placeIn(table) ?? -1);
  }

  /** Throws MalformedError, or ConnectionError at a limit. */
  apply(bytes: Uint8Array): ChangeSet {
    const decoder = envelopeDecoder(this.budget.left);
    decoder.maxEntries = this.limits.maxListEntries;
    const message = decoder.decode(wire.Tick.structure, bytes) as Tick;
    decoder.isEnvelope = false;
    const tick = Number(message.number);
    check(tick > (message.fromDatagram ? 0 : this.tick));
    if (!message.fromDatagram) this.tick = tick;

    const addedEntities = this.#addEntities(message.addedEntities);
    const tables = this.#applyComponents(message);
    this.#chargeForIndices();
    const removedEntities = this.#removeEntities(message);
    const authorityChanges = message.authorityChanges.map((change) => this.#changeAuthority(change));
    const refusals = message.refusals.flatMap(({ entity, component, frame }) => {
      const row = this.findHeld(entity, component);
      return row ? [{ row, frame: Number(frame) }] : [];
    });
    const corrected = this.heldRows.acknowledge(Number(message.appliedFrame), refusals);
    for (const { entity } of message.events) check(this.entities.has(entity));
    for (const { component } of message.requests) check(component !== 0);
    for (const { status } of message.responses) check(status < commandStatuses.length);
    const corrections = corrected.map((row) => ({ row, values: row.sent }));
    return { tick, message, addedEntities, tables, authorityChanges, corrections, removedEntities, decoder };
  }

  /** Frees what the tick has removed. */
  finish({ tables, removedEntities, message }: ChangeSet): void {
    this.isSynchronized ||= message.synchronized;
    for (const table of tables) {
      for (const place of table.changes.removed) table.vacate(place);
      table.changes.clear();
    }
    for (const { record } of removedEntities) {
      record.tables.forEach((table, index) => {
        this.heldRows.lose(table, record.places[index]!);
        table.vacate(record.places[index]!);
      });
      this.entities.delete(record.id);
      this.budget.take(-entityBytes);
    }
  }

  #addEntities(differences: readonly Int64[]): EntityRecord[] {
    this.budget.take(differences.length * entityBytes);
    let id: Int64 = 0;
    return differences.map((difference) => {
      id = addWrapping(id, difference);
      check(id !== 0 && !this.entities.has(id));
      const record = new EntityRecord(id);
      this.entities.set(id, record);
      return record;
    });
  }

  #applyComponents({ components }: Tick): Table[] {
    const tables = new Set<Table>();
    for (const changes of components) {
      const table = this.tables.get(changes.component) ?? this.#addTable(changes.component);
      // A second entry could update a row that the first has removed.
      check(!tables.has(table));
      tables.add(table);
      applyComponentChanges(table, changes, this.entities);
      for (const place of table.changes.removed) this.heldRows.lose(table, place);
    }
    return [...tables];
  }

  #addTable(componentId: number): Table {
    const layout = this.layouts.get(componentId);
    check(layout);
    const table = new Table(layout, this.budget);
    this.tables.set(componentId, table);
    this.onTable(table);
    return table;
  }

  #chargeForIndices(): void {
    const bytes = Math.max(this.entities.size * this.tables.size * bytesPerEntityAndTable, this.#indexBytes);
    this.budget.take(bytes - this.#indexBytes);
    this.#indexBytes = bytes;
  }

  #removeEntities({ deletedEntities, unloadedEntities, departedEntities }: Tick): ChangeSet['removedEntities'] {
    const remove = (id: Int64, reason: RemovalReason): ChangeSet['removedEntities'][number] => {
      const record = this.entities.get(id);
      check(record && !record.isRemoved);
      record.isRemoved = true;
      return { record, reason };
    };
    let unloaded = 0;
    const deleted = deletedEntities.map((id) => {
      const isUnloaded = unloadedEntities[unloaded] === id;
      if (isUnloaded) unloaded++;
      return remove(id, isUnloaded ? 'Unloaded' : 'Deleted');
    });
    return deleted.concat(departedEntities.map((id) => remove(id, 'OutOfView')));
  }

  #changeAuthority({
    entity,
    component,
    state,
    epoch,
  }: Tick['authorityChanges'][number]): ChangeSet['authorityChanges'][number] {
    const authority = authorities[state];
    const table = this.tables.get(component);
    const place = this.entities.get(entity)?.placeIn(table) ?? -1;
    check(authority && table && place >= 0);
    const row = table.heldRows.get(place);
    check((row === undefined) === (authority === 'Authoritative'));
    if (authority === 'NotAuthoritative') this.heldRows.lose(table, place);
    return { row: row ?? this.heldRows.grant(table, place, epoch), authority };
  }
}
