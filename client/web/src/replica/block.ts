import { check } from '../errors.js';
import { Reader } from '../protobuf/reader.js';
import { batchSize, numbers, readGroup } from './group.js';
import type { Table } from './table.js';

/** Applies a packed block to a table's cells, and lists its rows in the table's changes. */
export function decodeBlock(table: Table, block: Uint8Array): void {
  const reader = new Reader(block);
  const { changes } = table;
  const rowCount = reader.count();
  check(rowCount <= table.records.length);
  changes.reserve(rowCount);
  let nextPlace = 0;
  for (let left = rowCount; left > 0; left -= batchSize) {
    const count = Math.min(left, batchSize);
    nextPlace = readPlaces(table, nextPlace, count, readGroup(reader, count));
    let column = 0;
    for (let tag = reader.count(); tag !== 0; tag = reader.count(), column++) {
      check(tag <= 2 * (table.layout.columns.length - column));
      column += (tag - 1) >> 1;
      addSteps(table, column, tag % 2 === 0, count, readGroup(reader, count));
      changes.noteColumn(column);
    }
    changes.count += count;
  }
  check(reader.position === reader.end);
}

/** Returns the place after the batch's last. */
function readPlaces({ changes, occupied }: Table, firstPlace: number, count: number, isWide: boolean): number {
  const { places, masks, count: first } = changes;
  const gaps = numbers;
  let place = firstPlace;
  let faults = 0;
  for (let row = 0; row < count; row++) {
    const gap = gaps[row]!;
    place = (place + gap) | 0;
    // No valid gap or place has any of the top eight bits, so the sum cannot have wrapped.
    faults |= ((gap | place) >>> 24) | (occupied[place] === 1 ? 0 : 1) | (isWide ? gaps[batchSize + row]! : 0);
    places[first + row] = place++;
    masks[first + row] = 0;
  }
  check(faults === 0);
  return place;
}

function addSteps(table: Table, column: number, isPredicted: boolean, count: number, isWide: boolean): void {
  const { cells, stride, changes } = table;
  const { places, masks, count: first } = changes;
  const steps = numbers;
  const bit = table.columnBits[column]!;
  const offset = column << 1;
  const stepOffset = stride >> 1;
  for (let row = 0; row < count; row++) {
    // Each `| 0` saves a check for overflow.
    const index = (first + row) | 0;
    const at = (Math.imul(places[index]!, stride) + offset) | 0;
    const stepAt = (at + stepOffset) | 0;
    let low = steps[row]!;
    let high = isWide ? steps[batchSize + row]! : low >> 31;
    if (isPredicted) {
      const last = cells[stepAt]!;
      const sum = (low + last) | 0;
      high = (high + cells[stepAt | 1]! + (((low & last) | ((low | last) & ~sum)) >>> 31)) | 0;
      low = sum;
    }
    cells[stepAt] = low;
    cells[stepAt | 1] = high;
    const before = cells[at]!;
    const sum = (before + low) | 0;
    // The high half changes only when the value crosses a multiple of 2^32.
    const carried = (high + (((low & before) | ((low | before) & ~sum)) >>> 31)) | 0;
    cells[at] = sum;
    if (carried !== 0) cells[at | 1]! += carried;
    if ((low | high) !== 0) masks[index]! |= bit;
  }
}
