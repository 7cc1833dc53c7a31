import { check } from '../errors.js';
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
import { parseTick } from './tick_parser.js';

const none: readonly never[] = [];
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
  /** Whether it has authority changes, corrections, refusals, events, requests or responses. */
  readonly hasMessages: boolean;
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
  #changeSetCount = 0;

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
    const message = parseTick(bytes, decoder);
    decoder.isEnvelope = false;
    const tick = Number(message.number);
    check(tick > (message.fromDatagram ? 0 : this.tick));
    if (!message.fromDatagram) this.tick = tick;

    // Most ticks have only blocks, and pay for nothing else.
    const addedEntities = message.addedEntities.length === 0 ? none : this.#addEntities(message.addedEntities);
    const tables = this.#applyComponents(message);
    if (addedEntities !== none) this.#chargeForIndices();
    const hasRemovals = message.deletedEntities.length + message.departedEntities.length !== 0;
    const removedEntities = hasRemovals ? this.#removeEntities(message) : none;
    const { authorityChanges: grants, refusals, events, requests, responses } = message;
    const authorityChanges = grants.length === 0 ? none : grants.map((change) => this.#changeAuthority(change));
    const hasAnswers = message.appliedFrame !== 0 || refusals.length !== 0 || this.heldRows.isCorrecting;
    const corrections = hasAnswers ? this.#acknowledge(message) : none;
    const hasMessages =
      grants.length + refusals.length + events.length + requests.length + responses.length !== 0 ||
      corrections.length !== 0;
    if (hasMessages) this.#checkMessages(message);
    return {
      tick,
      message,
      addedEntities,
      tables,
      authorityChanges,
      corrections,
      removedEntities,
      hasMessages,
      decoder,
    };
  }

  /** Frees what the tick has removed. */
  finish({ tables, removedEntities, message }: ChangeSet): void {
    this.isSynchronized ||= message.synchronized;
    for (let index = 0; index < tables.length; index++) {
      const table = tables[index]!;
      if (table.changes.removed.length !== 0) for (const place of table.changes.removed) table.vacate(place);
      table.changes.clear();
    }
    for (let index = 0; index < removedEntities.length; index++) {
      const { id, tables, places } = removedEntities[index]!.record;
      for (let row = 0; row < tables.length; row++) {
        this.heldRows.lose(tables[row]!, places[row]!);
        tables[row]!.vacate(places[row]!);
      }
      this.entities.delete(id);
      this.budget.take(-entityBytes);
    }
  }

  #acknowledge(message: Tick): ChangeSet['corrections'] {
    const refusals = message.refusals.flatMap(({ entity, component, frame }) => {
      const row = this.findHeld(entity, component);
      return row ? [{ row, frame: Number(frame) }] : [];
    });
    return this.heldRows.acknowledge(Number(message.appliedFrame), refusals).map((row) => ({ row, values: row.sent }));
  }

  #checkMessages({ events, requests, responses }: Tick): void {
    for (const { entity } of events) check(this.entities.has(entity));
    for (const { component } of requests) check(component !== 0);
    for (const { status } of responses) check(status < commandStatuses.length);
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
    const tables: Table[] = [];
    this.#changeSetCount++;
    for (let index = 0; index < components.length; index++) {
      const changes = components[index]!;
      const table = this.tables.get(changes.component) ?? this.#addTable(changes.component);
      // A second entry could update a row that the first has removed.
      check(table.changedIn !== this.#changeSetCount);
      table.changedIn = this.#changeSetCount;
      tables.push(table);
      applyComponentChanges(table, changes, this.entities);
      if (changes.removedPlaces.length !== 0)
        for (const place of changes.removedPlaces) this.heldRows.lose(table, place);
    }
    return tables;
  }

  #addTable(componentId: number): Table {
    const layout = this.layouts.get(componentId);
    check(layout);
    const table = new Table(layout, this.budget);
    this.tables.set(componentId, table);
    this.#chargeForIndices();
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
