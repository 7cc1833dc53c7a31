import { grown, noBytes } from '../protobuf/bytes.js';
import { halves, joinSigned, split, type Int64 } from '../protobuf/int64.js';
import { bufferBytes, worldTooLarge } from '../schema/decode.js';
import type { Layout } from '../schema/layout.js';
import type { MemoryBudget } from './budget.js';
import type { HeldRow } from './held_rows.js';

/** The highest place sets the size of a table, so larger ones are refused. */
export const maxPlaces = 1 << 24;

/** A replicated entity. */
export class EntityRecord {
  /** In the order added. */
  readonly tables: Table[] = [];
  readonly places: number[] = [];
  isRemoved = false;
  /** The index of the world's entity. */
  index = 0;

  constructor(readonly id: Int64) {}

  /** -1 if the entity has no such row. */
  placeIn(table: Table | undefined): number {
    const position = table ? this.tables.indexOf(table) : -1;
    return position < 0 ? -1 : this.places[position]!;
  }
}

export interface Row {
  readonly columns: Int64[];
  readonly blobs: Uint8Array[];
}

/** What the current tick has done to a table. */
class TableChanges {
  /** The updated rows. Each mask is the union of the `columnBits` or `blobBits` of the leaves that changed. */
  count = 0;
  places = new Int32Array(0);
  masks = new Int32Array(0);
  /** Those that have changed in any row. */
  readonly columns: number[] = [];
  readonly blobs: { readonly place: number; readonly blob: number }[] = [];
  readonly removed: number[] = [];
  readonly added: number[] = [];
  /** By place: the longest distance that a merged update moved in one tick. */
  readonly longestSteps = new Map<number, number>();

  readonly #hasColumn: Uint8Array;

  constructor(columnCount: number) {
    this.#hasColumn = new Uint8Array(columnCount);
  }

  noteColumn(column: number): void {
    if (this.#hasColumn[column] === 0) this.columns.push(column);
    this.#hasColumn[column] = 1;
  }

  reserve(more: number): void {
    if (this.count + more <= this.places.length) return;
    this.places = grown(this.places, 2 * (this.count + more));
    this.masks = grown(this.masks, this.places.length);
  }

  clear(): void {
    this.count = 0;
    while (this.columns.length !== 0) this.#hasColumn[this.columns.pop()!] = 0;
    if (this.blobs.length !== 0) this.blobs.length = 0;
    if (this.removed.length !== 0) this.removed.length = 0;
    if (this.added.length !== 0) this.added.length = 0;
    if (this.longestSteps.size !== 0) this.longestSteps.clear();
  }
}

/** The rows of one component, as the server has sent them. */
export class Table {
  /** A row starts at `place * stride`. It has the two halves of each column, and then those of each column's step. */
  cells = new Int32Array(0);
  readonly stride: number;
  occupied = new Uint8Array(0);
  /** As on the wire: twice the ticks between updates, plus 1 if the server merges them. */
  intervals = new Uint8Array(0);
  readonly records: (EntityRecord | undefined)[] = [];
  readonly heldRows = new Map<number, HeldRow>();
  readonly changes: TableChanges;
  /** The number of the last ChangeSet that had this table. */
  changedIn = 0;
  /** What a change of each leaf adds to its row's mask. The world sets these. */
  readonly columnBits: Int32Array;
  readonly blobBits: Int32Array;
  readonly #blobs: Uint8Array[] = [];
  readonly #budget: MemoryBudget;

  constructor(
    readonly layout: Layout,
    budget: MemoryBudget,
  ) {
    this.changes = new TableChanges(layout.columns.length);
    this.stride = 4 * layout.columns.length;
    this.columnBits = new Int32Array(layout.columns.length);
    this.blobBits = new Int32Array(layout.blobs.length);
    this.#budget = budget;
  }

  has(place: Int64): place is number {
    return typeof place === 'number' && place < this.records.length && this.occupied[place] !== 0;
  }

  /** Adds vacant places until there are this many. */
  grow(placeCount: number): void {
    const { length } = this.records;
    if (placeCount <= length) return;
    const blobCount = this.layout.blobs.length;
    // This covers the spare capacity, and the world's own arrays by place.
    this.#budget.take((placeCount - length) * (96 + 6 * this.stride + 32 * blobCount));
    // Offsets are 32-bit numbers.
    if (placeCount * this.stride >= 2 ** 30) throw worldTooLarge();
    if (placeCount > this.occupied.length) {
      const capacity = Math.max(placeCount, Math.ceil(1.5 * length));
      this.cells = grown(this.cells, capacity * this.stride);
      this.occupied = grown(this.occupied, capacity);
      this.intervals = grown(this.intervals, capacity);
    }
    while (this.records.length < placeCount) this.records.push(undefined);
    while (this.#blobs.length < placeCount * blobCount) this.#blobs.push(noBytes);
  }

  occupy(place: number, record: EntityRecord): void {
    this.occupied[place] = 1;
    this.intervals[place] = 2;
    this.records[place] = record;
    record.tables.push(this);
    record.places.push(place);
  }

  vacate(place: number): void {
    this.occupied[place] = 0;
    this.records[place] = undefined;
    for (let blob = 0; blob < this.layout.blobs.length; blob++) this.setBlob(place, blob, noBytes);
  }

  /** An index past the columns is that of a step. Returns whether the cell has changed. */
  setCell(place: number, index: number, value: Int64): boolean {
    const at = place * this.stride + 2 * index;
    split(value);
    const differs = this.cells[at] !== halves[0] || this.cells[at + 1] !== halves[1];
    this.cells[at] = halves[0]!;
    this.cells[at + 1] = halves[1]!;
    return differs;
  }

  blob(place: number, blob: number): Uint8Array {
    return this.#blobs[place * this.layout.blobs.length + blob]!;
  }

  /** Keeps a copy, since `bytes` may be a view of the input. */
  setBlob(place: number, blob: number, bytes: Uint8Array): void {
    const sizeOf = ({ length }: Uint8Array): number => (length === 0 ? 0 : bufferBytes + length);
    this.#budget.take(sizeOf(bytes) - sizeOf(this.blob(place, blob)));
    this.#blobs[place * this.layout.blobs.length + blob] = bytes.length === 0 ? noBytes : new Uint8Array(bytes);
  }

  row(place: number): Row {
    const { cells, layout } = this;
    const start = place * this.stride;
    return {
      columns: layout.columns.map((_, index) => joinSigned(cells[start + 2 * index]!, cells[start + 2 * index + 1]!)),
      blobs: layout.blobs.map((_, index) => this.blob(place, index)),
    };
  }
}
