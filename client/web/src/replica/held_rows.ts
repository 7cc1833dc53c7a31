import { check } from '../errors.js';
import type { Int64 } from '../protobuf/int64.js';
import { applyChange, describeChange, type BlobChange } from './blob_change.js';
import type { EntityRecord, Row, Table } from './table.js';

/** A row over which this client has authority. Each grant has its own. */
export interface HeldRow {
  readonly table: Table;
  readonly place: number;
  readonly record: EntityRecord;
  readonly epoch: Int64;
  /** The server's value once it has accepted every trusted write. */
  sent: Row;
  /** For each column and then each blob, the last distrusted frame. */
  readonly distrustedUntil: Map<number, number>;
}

/** The leaves in which a value differs from a row, by index. */
export interface RowChange {
  readonly columns: Map<number, Int64>;
  readonly blobs: Map<number, Uint8Array>;
}

/** The part of a wire.Write that changes the row. */
export interface SentWrite {
  readonly row: HeldRow;
  readonly columns: number[];
  readonly values: Int64[];
  readonly blobChanges: BlobChange[];
}

interface SentFrame {
  readonly number: number;
  readonly size: number;
  readonly writes: readonly SentWrite[];
}

export const isHeld = (row: HeldRow): boolean => row.table.heldRows.get(row.place) === row;

/**
 * The rows that this client writes, and the frames that the server has not acknowledged.
 *
 * After a refusal the client cannot just take the server's value, since later writes may still be accepted. Nor can it
 * replay those on top: a player whose teleport was refused would keep walking from the destination. So the refused
 * leaves revert at once, and writes to them that are in flight are distrusted: they count only once they are accepted.
 */
export class HeldRows {
  count = 0;
  unacknowledgedBytes = 0;
  readonly #correcting = new Set<HeldRow>();
  readonly #inFlight: SentFrame[] = [];
  #sentFrame = 0;
  #appliedFrame = 0;

  get isCorrecting(): boolean {
    return this.#correcting.size !== 0;
  }

  grant(table: Table, place: number, epoch: Int64): HeldRow {
    const record = table.records[place]!;
    const row: HeldRow = { table, place, record, epoch, sent: table.row(place), distrustedUntil: new Map() };
    table.heldRows.set(place, row);
    this.count++;
    return row;
  }

  /** Does nothing for a row that is not held. */
  lose(table: Table, place: number): void {
    const row = table.heldRows.get(place);
    if (!row) return;
    table.heldRows.delete(place);
    this.count--;
    this.#correcting.delete(row);
  }

  /** Describes a change for the wire, and applies it to the row's `sent` value. */
  write(row: HeldRow, change: RowChange): SentWrite {
    const { sent } = row;
    const blobChanges: BlobChange[] = [];
    for (const [column, value] of change.columns) sent.columns[column] = value;
    for (const [index, bytes] of change.blobs) {
      const blob = row.table.layout.blobs[index]!;
      blobChanges.push(describeChange(blob, index, sent.blobs[index]!, bytes, !this.#correcting.has(row)));
      sent.blobs[index] = bytes;
    }
    return { row, columns: [...change.columns.keys()], values: [...change.columns.values()], blobChanges };
  }

  remember(writes: readonly SentWrite[], size: number): void {
    this.#inFlight.push({ number: ++this.#sentFrame, size: size + 8, writes });
    this.unacknowledgedBytes += size + 8;
  }

  /** Forgets the frames that a tick acknowledges. Returns the rows whose values must be reset to `sent`. */
  acknowledge(appliedFrame: number, refusals: readonly { row: HeldRow; frame: number }[]): HeldRow[] {
    check(appliedFrame <= this.#sentFrame);
    const frames = this.#inFlight;
    const firstFrame = this.#appliedFrame + 1;
    for (const { row, frame } of [...refusals].sort((left, right) => left.frame - right.frame)) {
      this.#correcting.add(row);
      const write = frames[frame - firstFrame]?.writes.find((each) => each.row === row);
      if (write) this.#distrust(write, frame);
    }
    if (appliedFrame >= firstFrame) {
      for (const { size } of frames.splice(0, appliedFrame - this.#appliedFrame)) this.unacknowledgedBytes -= size;
      this.#appliedFrame = appliedFrame;
    }
    return this.#correcting.size === 0 ? [] : this.#correct();
  }

  #distrust({ row, columns, blobChanges }: SentWrite, frame: number): void {
    for (const leaf of [...columns, ...blobChanges.map(({ blob }) => row.sent.columns.length + blob)]) {
      // Refusing a write that is already distrusted must not distrust later ones.
      if (frame > (row.distrustedUntil.get(leaf) ?? 0)) row.distrustedUntil.set(leaf, this.#sentFrame);
    }
  }

  #correct(): HeldRow[] {
    const rows = [...this.#correcting];
    const before = new Map(rows.map((row) => [row, row.sent]));
    for (const row of rows) row.sent = row.table.row(row.place);
    for (const { number, writes } of this.#inFlight) {
      for (const { row, columns, values, blobChanges } of writes) {
        if (!this.#correcting.has(row)) continue;
        const { sent, table } = row;
        const isTrusted = (leaf: number): boolean => number > (row.distrustedUntil.get(leaf) ?? 0);
        columns.forEach((column, index) => {
          if (isTrusted(column)) sent.columns[column] = values[index]!;
        });
        for (const change of blobChanges) {
          const { blob, splices } = change;
          if (!isTrusted(sent.columns.length + blob)) continue;
          // In a shared world the server's row may already have a splice that is not acknowledged.
          sent.blobs[blob] = splices.length
            ? before.get(row)!.blobs[blob]!
            : applyChange(table.layout.blobs[blob]!, change, sent.blobs[blob]!);
        }
      }
    }
    for (const row of rows) {
      if ([...row.distrustedUntil.values()].every((frame) => frame <= this.#appliedFrame)) this.#correcting.delete(row);
    }
    return rows;
  }
}
