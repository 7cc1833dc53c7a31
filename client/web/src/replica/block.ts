import { check } from '../errors.js';
import { Reader } from '../protobuf/reader.js';
import { batchSize, numbers, readGroup } from './group.js';
import { maxPlaces, type Table } from './table.js';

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
  const gaps = numbers;
  const { places, masks, count: first } = changes;
  let place = firstPlace;
  for (let row = 0; row < count; row++, place++) {
    const gap = gaps[row]!;
    check((!isWide || gaps[batchSize + row] === 0) && gap >= 0 && gap < maxPlaces);
    place += gap;
    check(place < occupied.length && occupied[place] !== 0);
    places[first + row] = place;
    masks[first + row] = 0;
  }
  return place;
}

/** The carry out of adding two 32-bit halves. */
const carry = (left: number, right: number, sum: number): number => ((left & right) | ((left | right) & ~sum)) >>> 31;

function addSteps(table: Table, column: number, isPredicted: boolean, count: number, isWide: boolean): void {
  const steps = numbers;
  const { cells, stride, changes } = table;
  const { places, masks, count: first } = changes;
  const bit = table.columnBits[column]!;
  const stepOffset = stride >> 1;
  for (let row = 0; row < count; row++) {
    const at = Math.imul(places[first + row]!, stride) + 2 * column;
    let low = steps[row]!;
    let high = isWide ? steps[batchSize + row]! : low >> 31;
    if (isPredicted) {
      const last = cells[at + stepOffset]!;
      const sum = (low + last) | 0;
      high = (high + cells[at + stepOffset + 1]! + carry(low, last, sum)) | 0;
      low = sum;
    }
    cells[at + stepOffset] = low;
    cells[at + stepOffset + 1] = high;
    const before = cells[at]!;
    const sum = (before + low) | 0;
    cells[at] = sum;
    cells[at + 1] = cells[at + 1]! + high + carry(before, low, sum);
    if ((low | high) !== 0) masks[first + row]! |= bit;
  }
}
