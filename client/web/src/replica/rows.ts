// Applies one tick's ComponentChanges to a table. Each function throws MalformedError.
import { check } from '../errors.js';
import type * as wire from '../generated/mayfly/wire.mayfly.js';
import { sameBytes } from '../protobuf/bytes.js';
import { addWrapping, type Int64 } from '../protobuf/int64.js';
import { scalarOf } from '../schema/decode.js';
import { expandFloats } from '../schema/rounded_floats.js';
import { applyChange } from './blob_change.js';
import { decodeBlock } from './block.js';
import type { Received } from './messages.js';
import { maxPlaces, type EntityRecord, type Table } from './table.js';

type Changes = Received<wire.ComponentChanges>;
type Rows = Received<wire.Rows>;

/** Longer intervals count as this one, which bounds how far in the past a value is drawn. */
const maxIntervalTicks = 31;

export function applyComponentChanges(
  table: Table,
  changes: Changes,
  entities: ReadonlyMap<Int64, EntityRecord>,
): void {
  if (changes.block.length !== 0) decodeBlock(table, changes.block);
  const { blobChanges, refreshed, removedPlaces, added, intervals, longestSteps } = changes;
  if (blobChanges.length !== 0) applyBlobChanges(table, blobChanges);
  for (let index = 0; index < refreshed.length; index++) refreshRows(table, refreshed[index]!);
  for (let index = 0; index < removedPlaces.length; index++) removeRow(table, removedPlaces[index]!);
  for (let index = 0; index < added.length; index++) addRows(table, added[index]!, entities);
  if (intervals.length + longestSteps.length !== 0) applyTiming(table, changes);
}

/** Each row is also in the block, and a blob changes at most once. */
function applyBlobChanges(table: Table, blobChanges: Changes['blobChanges']): void {
  const { changes } = table;
  let row = 0;
  let leastBlob = 0;
  for (const change of blobChanges) {
    const { place, blob } = change;
    for (; row < changes.count && changes.places[row] !== place; row++) leastBlob = 0;
    check(row < changes.count && blob >= leastBlob && blob < table.layout.blobs.length);
    leastBlob = blob + 1;
    table.setBlob(place, blob, applyChange(table.layout.blobs[blob]!, change, table.blob(place, blob)));
    changes.masks[row]! |= table.blobBits[blob]!;
    changes.blobs.push({ place, blob });
  }
}

/** Stores the rows at `places`. Those that are not new are listed in the table's changes, if they have changed. */
function storeRows(table: Table, rows: Rows, places: readonly number[], areNew: boolean): void {
  const { changes, layout } = table;
  const columnCount = layout.columns.length;
  const { columns, steps, blobSizes } = rows;
  check(columns.length === places.length * columnCount && blobSizes.length === places.length * layout.blobs.length);
  check(steps.length === 0 || steps.length === columns.length);
  let cell = 0;
  let sizeIndex = 0;
  let blobStart = 0;
  for (const place of places) {
    let mask = 0;
    let hasChanged = false;
    for (let column = 0; column < columnCount; column++, cell++) {
      table.setCell(place, columnCount + column, steps.length === 0 ? 0 : steps[cell]!);
      if (!table.setCell(place, column, columns[cell]!) || areNew) continue;
      changes.noteColumn(column);
      mask |= table.columnBits[column]!;
      hasChanged = true;
    }
    for (let blob = 0; blob < layout.blobs.length; blob++) {
      const size = blobSizes[sizeIndex++]! - 1;
      if (size < 0) continue;
      check(blobStart + size <= rows.blobs.length);
      const bytes = expandFloats(layout.blobs[blob]!, rows.blobs.subarray(blobStart, (blobStart += size)));
      if (sameBytes(bytes, table.blob(place, blob))) continue;
      table.setBlob(place, blob, bytes);
      if (areNew) continue;
      changes.blobs.push({ place, blob });
      mask |= table.blobBits[blob]!;
      hasChanged = true;
    }
    if (!hasChanged) continue;
    changes.reserve(1);
    changes.places[changes.count] = place;
    changes.masks[changes.count++] = mask;
  }
  check(blobStart === rows.blobs.length);
}

function refreshRows(table: Table, rows: Rows): void {
  let sum: Int64 = 0;
  const places = rows.places.map((difference) => (sum = addWrapping(sum, difference)));
  check(rows.entities.length === 0 && places.every((place) => table.has(place)));
  storeRows(table, rows, places, false);
}

/** The row stays readable until the tick is finished. */
function removeRow(table: Table, place: number): void {
  const record = table.has(place) ? table.records[place] : undefined;
  check(record?.placeIn(table) === place);
  const position = record.tables.indexOf(table);
  record.tables.splice(position, 1);
  record.places.splice(position, 1);
  table.changes.removed.push(place);
}

function addRows(table: Table, rows: Rows, entities: ReadonlyMap<Int64, EntityRecord>): void {
  check(rows.entities.length === rows.places.length);
  const places: number[] = [];
  let place: Int64 = 0;
  let placeCount = 0;
  for (let row = 0; row < rows.places.length; row++) {
    place = addWrapping(place, rows.places[row]!);
    check(typeof place === 'number' && place < maxPlaces);
    places.push(place);
    placeCount = Math.max(placeCount, place + 1);
  }
  table.grow(placeCount);
  let id: Int64 = 0;
  for (let row = 0; row < places.length; row++) {
    const record = entities.get((id = addWrapping(id, rows.entities[row]!)));
    check(record && table.occupied[places[row]!] === 0 && record.placeIn(table) < 0);
    table.occupy(places[row]!, record);
    table.changes.added.push(places[row]!);
  }
  storeRows(table, rows, places, true);
}

function applyTiming(table: Table, { intervals, longestSteps }: Changes): void {
  check(intervals.length % 2 === 0 && longestSteps.length % 2 === 0);
  for (let index = 0; index < intervals.length; index += 2) {
    const place = intervals[index]!;
    const interval = intervals[index + 1]!;
    check(table.has(place));
    table.intervals[place] = 2 * Math.min(Math.max(interval >>> 1, 1), maxIntervalTicks) + (interval & 1);
  }
  for (let index = 0; index < longestSteps.length; index += 2)
    table.changes.longestSteps.set(longestSteps[index]!, scalarOf('float', longestSteps[index + 1]!, 0) as number);
}
